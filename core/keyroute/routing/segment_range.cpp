#include <keyroute/routing/segment_range.hpp>

#include <algorithm>

namespace keyroute::routing {
namespace {

constexpr std::uint32_t kHashValues = 65'536;

}  // namespace

SegmentRange initialSegment(std::uint32_t index, std::uint32_t count) {
  const std::uint32_t width = kHashValues / count;
  const std::uint32_t pastEnd = index + 1 == count ? kHashValues : (index + 1) * width;
  return {index, static_cast<std::uint16_t>(index * width), static_cast<std::uint16_t>(pastEnd - 1)};
}

SegmentRange initialSegmentFor(std::uint16_t hash, std::uint32_t count) {
  return initialSegment(std::min(hash / (kHashValues / count), count - 1), count);
}

bool tilesHashSpace(std::span<const SegmentRange> ranges) {
  std::uint32_t next = 0;
  for (const SegmentRange& range : ranges) {
    if (range.start != next || range.end < range.start) {
      return false;
    }
    next = range.end + 1U;
  }
  return next == kHashValues;
}

std::size_t findSegment(std::span<const SegmentRange> ranges, std::uint16_t hash) {
  return static_cast<std::size_t>(std::ranges::lower_bound(ranges, hash, {}, &SegmentRange::end) - ranges.begin());
}

}  // namespace keyroute::routing
