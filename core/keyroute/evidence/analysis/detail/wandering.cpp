#include <algorithm>
#include <array>

#include <keyroute/base/elementary.hpp>
#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// More steps than this are a sticky producer's way through the partitions.
constexpr std::size_t kMostResizes = 3;

/// A resize shows as a wait before the higher partitions get their first record. It must be longer than the lower ones
/// took to get theirs, and so long that the higher ones, at their later pace, missed a good many records.
std::vector<Growth> resizesOf(const Tally& tally) {
  constexpr double kMissedRecords = 7;  // By chance, once in a thousand.
  const auto count = static_cast<std::uint32_t>(tally.partitions.size());
  std::vector<PartitionTally> fromHereUp(count + 1);
  for (std::uint32_t at = count; at-- > 0;) {
    fromHereUp[at] = fromHereUp[at + 1];
    fromHereUp[at].period.cover(tally.partitions[at].period);
    fromHereUp[at].load += tally.partitions[at].load;
  }
  std::vector<Growth> resizes;
  Period firstRecords;  // Of the lower partitions, since the last resize.
  Period lower;
  for (std::uint32_t at = 0; at < count && fromHereUp[at].period.range(); ++at) {
    const Period own = tally.partitions[at].period;
    const Period higher = fromHereUp[at].period;
    if (!own.range()) {
      continue;
    }
    const double pace = static_cast<double>(fromHereUp[at].load.records - 1) / (higher.length() + 1);
    if (at >= 2 && lower.lastMs >= higher.firstMs &&
        elapsed(firstRecords.lastMs, higher.firstMs) > firstRecords.length() &&
        pace * elapsed(firstRecords.firstMs, higher.firstMs) >= kMissedRecords) {
      if (!resizes.empty()) {
        resizes.back().to = at;
      }
      resizes.push_back({.from = at, .to = count, .firstNewMs = higher.firstMs});
      firstRecords = {};
    }
    firstRecords.cover({own.firstMs, own.firstMs});
    lower.cover(own);
  }
  return resizes.size() > kMostResizes ? std::vector<Growth>{} : resizes;
}

/// The key's partitions beyond the first in each stretch between resizes.
std::size_t movesOf(const KeyView& key, std::span<const Growth> resizes) {
  const auto stretchOf = [&](std::int64_t timeMs) {
    return static_cast<std::size_t>(std::ranges::upper_bound(resizes, std::optional(timeMs), {}, &Growth::firstNewMs) -
                                    resizes.begin());
  };
  std::array<std::size_t, kMostResizes + 1> copies{};
  key.forEachCopy([&](const Copy& copy) {
    const TimeRange time = copy.period.range().value_or(TimeRange{});
    for (std::size_t stretch = stretchOf(time.firstMs); stretch <= stretchOf(time.lastMs); ++stretch) {
      copies[stretch] += copy.partition != kUnknownPartition ? 1 : 0;
    }
  });
  std::size_t moves = 0;
  for (const std::size_t count : copies) {
    moves += count > 0 ? count - 1 : 0;
  }
  return std::min(moves, key.later.size());
}

void addWanderingOf(const KeyView& key, Wandering& wandering) {
  const double weight = key.weight;
  const double records = static_cast<double>(key.load().records) / std::max(1.0, weight);
  if (records < 1.5 || key.bytes.empty()) {
    return;
  }
  const double partitions = wandering.usedPartitions;
  const auto power = [](double base, double exponent) {
    return exponential(std::max(-50.0, exponent * logarithm(base)));
  };
  const std::size_t moves = movesOf(key, wandering.resizes);
  wandering.repeatedKeys += weight;
  wandering.movedKeys += moves > 0 ? weight : 0;
  wandering.restlessKeys += moves >= 2 ? weight : 0;
  wandering.looksCompacted = wandering.looksCompacted && records < static_cast<double>(key.later.size()) + 1.5;
  wandering.scatteredKeys += moves >= 3 ? weight : 0;
  wandering.moves += weight * static_cast<double>(moves);
  wandering.movesIfIgnored += weight * ((partitions * (1 - power(1 - (1 / partitions), records))) - 1);
  wandering.movesIfMixed += weight * (1 - power(0.5, records - 1)) * (1 - (1 / partitions));
}

}  // namespace

void scheduleWandering(Agenda& agenda, const Tally& tally, Wandering& wandering) {
  wandering.usedPartitions = static_cast<std::uint32_t>(
      std::ranges::count_if(tally.partitions, [](const PartitionTally& each) { return each.load.records > 0; }));
  if (wandering.usedPartitions < 2) {
    return;
  }
  wandering.resizes = resizesOf(tally);
  agenda.forEachKey([&wandering](const KeyView& key) { addWanderingOf(key, wandering); });
}

}  // namespace keyroute::analysis::detail
