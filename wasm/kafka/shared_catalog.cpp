#include "wasm/kafka/shared_catalog.hpp"

namespace keyroute::filter {
namespace {

// Not tied to a configuration, so that a reload forgets nothing.
constexpr std::string_view kCatalogKey = "keyroute/kafka/topics/1";
/// Written after the catalog. Only its version matters.
constexpr std::string_view kStampKey = "keyroute/kafka/stamp/1";
/// An attempt fails only because another worker's succeeded.
constexpr int kShareAttempts = 64;

}  // namespace

void SharedCatalog::pull() {
  if (const auto stamp = host_.getShared(kStampKey); stamp && stamp->version != stampVersion_) {
    stampVersion_ = stamp->version;
    inspector_.catalog = kafka::TopicCatalog::unpack(host_.getShared(kCatalogKey).value_or(Shared{}).value);
  }
}

bool SharedCatalog::push() {
  const std::vector<kafka::Sighting> lessons = inspector_.takeLessons();
  if (lessons.empty()) {
    return false;
  }
  for (int attempt = 0; attempt < kShareAttempts; ++attempt) {
    const Shared shared = host_.getShared(kCatalogKey).value_or(Shared{"", Shared::kNoSuchVersion});
    inspector_.catalog = kafka::TopicCatalog::unpack(shared.value);
    for (const kafka::Sighting& lesson : lessons) {
      inspector_.catalog.learn(lesson, inspector_.nowMs);
    }
    if (host_.setShared(kCatalogKey, inspector_.catalog.pack(), shared.version)) {
      break;
    }
  }
  host_.setShared(kStampKey, "-", 0);
  return true;
}

}  // namespace keyroute::filter
