#include <keyroute/changes/diff/movement.hpp>

#include <algorithm>
#include <numeric>
#include <string>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/random.hpp>

namespace keyroute::diff {
namespace {

using partition::Formula;
using partition::KeyHash;

constexpr std::uint32_t kSampledKeys = 20'000;

Formula formulaOf(const routing::Destination& topic) { return topic.partitioning.partitioner.value->formula; }

double shareOfSegments(std::uint32_t before, std::uint32_t after) {
  std::uint32_t staying = 0;
  for (std::uint32_t index = 0; index < std::min(before, after); ++index) {
    const routing::SegmentRange one = routing::initialSegment(index, before);
    const routing::SegmentRange other = routing::initialSegment(index, after);
    staying +=
        static_cast<std::uint32_t>(std::max(0, std::min(one.end, other.end) + 1 - std::max(one.start, other.start)));
  }
  return 1 - static_cast<double>(staying) / limits::kActiveSegments;
}

double shareOfSample(const routing::Destination& before, const routing::Destination& after) {
  const auto partitionOf = [](const routing::Destination& topic, std::string_view key) {
    return partition::place(*topic.partitioning.partitioner.value, key, topic.slotCount()).partition();
  };
  Random random(1);
  std::string key;
  std::uint32_t moved = 0;
  for (std::uint32_t drawn = 0; drawn < kSampledKeys; ++drawn) {
    key.resize(static_cast<std::size_t>(8 + random.below(16)));
    std::ranges::generate(key, [&] { return static_cast<char>('a' + random.below(26)); });
    moved += partitionOf(before, key) != partitionOf(after, key) ? 1U : 0U;
  }
  return static_cast<double>(moved) / kSampledKeys;
}

}  // namespace

bool keysCanMove(const routing::Destination& before, const routing::Destination& after) {
  if (before.scalable() != after.scalable()) {
    return true;
  }
  if (after.scalable()) {
    return after.liveSegments.empty() && before.initialSegments != after.initialSegments;
  }
  if (formulaOf(before).hash == KeyHash::None && formulaOf(after).hash == KeyHash::None) {
    return after.slotCount() < before.slotCount();
  }
  return before.slotCount() != after.slotCount() ||
         !formulasAgree(formulaOf(before), formulaOf(after), after.slotCount());
}

std::optional<double> shareMoved(const routing::Destination& before, const routing::Destination& after) {
  if (!keysCanMove(before, after)) {
    return 0;
  }
  if (before.scalable() || after.scalable()) {
    return before.scalable() == after.scalable() ? shareOfSegments(before.initialSegments, after.initialSegments) : 1;
  }
  if (!formulaOf(before).computable() || !formulaOf(after).computable()) {
    return std::nullopt;
  }
  if (formulaOf(before) == formulaOf(after) && formulaOf(after).firstPartition() == 0) {
    // Of each lcm(n, m) consecutive hashes, the first min(n, m) leave the same remainder.
    return 1 - static_cast<double>(std::gcd(before.slotCount(), after.slotCount())) /
                   std::max(before.slotCount(), after.slotCount());
  }
  return shareOfSample(before, after);
}

}  // namespace keyroute::diff
