#include <keyroute/base/layered.hpp>

#include <array>

namespace keyroute {

std::string_view layerName(Layer layer) {
  constexpr std::array<std::string_view, 8> kNames{"defaults",      "defaults", "namespace", "topic",
                                                   "class-default", "user",     "mandatory", "cap"};
  return kNames[static_cast<std::size_t>(layer)];
}

std::string_view describeLayer(Layer layer) {
  constexpr std::array<std::string_view, 8> kPhrases{"the built-in default",
                                                     "the defaults",
                                                     "the namespace",
                                                     "the topic",
                                                     "the class default",
                                                     "the producer settings",
                                                     "the class's mandatory value",
                                                     "the class's cap"};
  return kPhrases[static_cast<std::size_t>(layer)];
}

}  // namespace keyroute
