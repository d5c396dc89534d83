#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keyroute/clients/wire/codecs.hpp>
#include <keyroute/clients/wire/messages.hpp>
#include <keyroute/hosts/kafka/counts.hpp>
#include <keyroute/hosts/kafka/strays.hpp>
#include <keyroute/hosts/kafka/topics.hpp>
#include <keyroute/hosts/limits.hpp>
#include <keyroute/routing/config/routing_file.hpp>

/// The rules of the filter for Kafka's own protocol.
namespace keyroute::kafka {

/// Judges the records that go through one worker of a proxy, and keeps what its connections have in common.
class Inspector {
 public:
  /// Counts the request's records. If `canRefuse`, returns the partitions that must not reach the broker.
  [[nodiscard]] std::vector<wire::Refusal> judge(const wire::ProduceRequest& request, const config::RoutingFile& file,
                                                 bool canRefuse);
  void learn(Sighting sighting);

  /// The sightings that have changed `catalog` since the last call, which the other workers need at once.
  [[nodiscard]] std::vector<Sighting> takeLessons() { return std::exchange(lessons_, {}); }
  /// Topics that the broker has described since they were last taken, for the server.
  [[nodiscard]] std::vector<Sighting> takeDescribed(std::size_t most);

  std::uint64_t nowMs = 0;
  TopicCatalog catalog;
  Counts counts;
  Strays strays;
  std::size_t heldBytes = 0;  ///< Of unfinished frames.

 private:
  class TopicJudge;

  wire::Decompressor decompressor_{limits::kKafkaInflatedBytes};
  std::vector<Sighting> lessons_;
  std::set<std::string> described_;
};

}  // namespace keyroute::kafka
