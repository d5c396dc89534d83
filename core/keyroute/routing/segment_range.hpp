#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace keyroute::routing {

/// An active segment of a scalable topic. Both ends of the hash range belong to it.
struct SegmentRange {
  std::uint64_t id = 0;
  std::uint16_t start = 0;
  std::uint16_t end = 0;
  /// How many consumers of one subscription can share it under Pulsar 5.0. 0 where that is not known.
  std::uint32_t entryBuckets = 0;

  /// A segment keeps its buckets for life, so whether they are known makes it no other segment.
  friend bool operator==(const SegmentRange& one, const SegmentRange& other) {
    return one.id == other.id && one.start == other.start && one.end == other.end;
  }
};

/// The active segments, ordered by `start`, of each topic that has left its initial layout. By full topic name.
using LiveSegments = std::map<std::string, std::vector<SegmentRange>, std::less<>>;

/// Segment `index` of a topic created with `count` segments (1 to 65,536). The last one takes the remainder.
[[nodiscard]] SegmentRange initialSegment(std::uint32_t index, std::uint32_t count);

/// The one of `count` initial segments that holds the hash.
[[nodiscard]] SegmentRange initialSegmentFor(std::uint16_t hash, std::uint32_t count);

/// True if the ranges, in this order, cover 0 to 65535 with no gap or overlap.
[[nodiscard]] bool tilesHashSpace(std::span<const SegmentRange> ranges);

/// The position of the range that holds the hash. The ranges must tile the hash space.
[[nodiscard]] std::size_t findSegment(std::span<const SegmentRange> ranges, std::uint16_t hash);

}  // namespace keyroute::routing
