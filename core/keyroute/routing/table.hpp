#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/routing/config/routing_file.hpp>
#include <keyroute/routing/segment_range.hpp>

namespace keyroute::routing {

struct Message {
  std::optional<std::string_view> topic;      ///< Wins over markers.
  std::span<const std::string_view> markers;  ///< See `TopicMapping::match`.
  Key key;
  std::optional<std::int64_t> partition;  ///< Wins over the key.
};

/// A topic that messages can go to, with all that routing needs in one place.
struct Destination {
  std::string_view name;                    ///< The shortest name that means it.
  const config::Topic* declared = nullptr;  ///< Null for a mapped topic that no namespace declares.
  std::optional<mapping::TopicClass> topicClass;
  config::Partitioning partitioning;
  groupid::GroupId firstGroup{};           ///< The group id of partition 0, if declared.
  std::uint32_t initialSegments = 0;       ///< 0 unless scalable.
  std::vector<SegmentRange> liveSegments;  ///< Empty while the initial layout holds.
  std::uint32_t initialBuckets = 0;        ///< Of each initial segment. 0 unless the rules have entry buckets.

  [[nodiscard]] bool scalable() const { return initialSegments != 0; }
  /// How many partitions, or active segments, there are to choose from.
  [[nodiscard]] std::uint32_t slotCount() const;
  /// The partition number or segment id of each of them.
  [[nodiscard]] std::uint64_t slotId(std::uint32_t slot) const;
  /// The active segment at that position, in hash order. For a scalable topic.
  [[nodiscard]] SegmentRange segmentAt(std::uint32_t slot) const;
};

enum class Status : std::uint8_t {
  Placed,
  Keyless,        ///< The client picks from its own state: see `Table::choose`.
  Unpredictable,  ///< The client hashes this key in a way that we cannot reproduce.
  KeyLost,        ///< A dump did not keep the key's bytes.
  // The rest are refusals.
  NoTopic,
  UnknownTopic,
  AmbiguousTopic,
  PartitionOutOfRange,
  PartitionOnScalableTopic,
  KeyRefused,
};

enum class DecidedBy : std::uint8_t { Key, ExplicitPartition, Strategy };

/// Where a message goes, with the values that decided it. It points into the table and the message.
struct Route {
  Route() : Route(Status::NoTopic, nullptr) {}
  // No aggregate, because GCC would clear all of one with a string instruction that costs more than hashing a key.
  Route(Status status, const Destination* destination) : status(status), destination(destination) {}

  Status status;
  DecidedBy decidedBy = DecidedBy::Key;
  bool byMapping = false;  ///< The topic came from `match`, not from the message.
  const Destination* destination;
  mapping::Match match;
  partition::Placement placement;  ///< For a scalable topic, `reduced` is the segment hash.
  std::optional<std::uint32_t> partition;
  std::optional<SegmentRange> segment;
  std::optional<groupid::GroupId> groupId;
  std::optional<std::uint32_t> shard;

  [[nodiscard]] bool refused() const { return status >= Status::NoTopic; }
  /// The key's entry bucket within its segment, if the rules have buckets and the segment's are known.
  [[nodiscard]] std::optional<std::uint32_t> entryBucket() const;
  /// The partition number or the segment id.
  [[nodiscard]] std::optional<std::uint64_t> slotId() const {
    return segment ? std::optional(segment->id) : std::optional<std::uint64_t>(partition);
  }
};

/// A routing file compiled for routing. Immutable, cheap to copy, and safe to share between threads.
class Table {
 public:
  /// Live segments of topics that are not declared scalable are left unused. Fails if a live layout does not tile
  /// the hash space, or holds an id that the group-id layout cannot.
  [[nodiscard]] static Result<Table> compile(config::RoutingFile file, const LiveSegments& live = {});
  /// The same, sharing a file that another table holds.
  [[nodiscard]] static Result<Table> compile(std::shared_ptr<const config::RoutingFile> file,
                                             const LiveSegments& live = {});

  /// Allocates nothing.
  [[nodiscard]] Route route(const Message& message) const;
  /// Finds only the topic, for a record whose key is not the bytes that were hashed.
  [[nodiscard]] Route routeLostKey(const Message& message) const;
  /// Completes a keyless route with the slot, below `slotCount()`, that a strategy picked.
  void choose(Route& route, std::uint32_t slot) const;

  [[nodiscard]] const config::RoutingFile& file() const { return *compiled_->file; }
  [[nodiscard]] const std::shared_ptr<const config::RoutingFile>& sharedFile() const { return compiled_->file; }
  /// The declared topics in the order of `file().topics`, then the mapped ones that are not declared.
  [[nodiscard]] std::span<const Destination> destinations() const { return compiled_->destinations; }

 private:
  struct Compiled {
    std::shared_ptr<const config::RoutingFile> file;
    std::vector<Destination> destinations;
    NameIndex undeclaredByName;
    std::vector<std::uint32_t> destinationOfRule;
    std::uint32_t defaultDestination = 0;

    std::uint32_t addMapped(const mapping::Target& target);
  };

  explicit Table(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}
  void findDestination(const Message& message, Route& route) const;
  void assignGroup(Route& route, std::uint64_t slotId) const;

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace keyroute::routing
