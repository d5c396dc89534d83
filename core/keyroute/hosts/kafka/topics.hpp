#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace keyroute::kafka {

/// News of a topic.
struct Sighting {
  enum class Kind : std::uint8_t {
    Metadata,  ///< From the broker, through this proxy.
    Hearsay,   ///< From a broker, through another proxy and the server.
    Declared,  ///< From the routing file, for want of either.
    Outgrown,  ///< Producers have shown that there are more partitions than this.
  };

  Kind kind = Kind::Metadata;
  std::string name;
  std::string id;  ///< 16 bytes, or empty.
  std::uint32_t partitions = 0;
};

struct KnownTopic {
  struct EarlierCount {
    std::uint32_t partitions = 0;
    std::uint64_t untilMs = 0;
  };

  std::string id;
  std::uint32_t partitions = 0;
  bool declaredOnly = false;
  bool outgrown = false;
  std::vector<EarlierCount> earlier;  ///< The last few, oldest first.
};

/// The ids and partition counts of a cluster's topics.
class TopicCatalog {
 public:
  using Topics = std::map<std::string, KnownTopic, std::less<>>;

  /// True if that changed anything. A full catalog takes no more topics.
  bool learn(const Sighting& sighting, std::uint64_t nowMs);

  [[nodiscard]] const KnownTopic* find(std::string_view name) const;
  /// Empty if it is unknown.
  [[nodiscard]] std::string_view nameOf(std::string_view id) const;
  [[nodiscard]] const Topics& topics() const { return topics_; }

  /// The form in which a proxy's workers share it.
  [[nodiscard]] std::string pack() const;
  [[nodiscard]] static TopicCatalog unpack(std::string_view packed);

 private:
  void setId(Topics::value_type& topic, const std::string& id);

  Topics topics_;
  std::map<std::string, std::string, std::less<>> nameById_;
};

}  // namespace keyroute::kafka
