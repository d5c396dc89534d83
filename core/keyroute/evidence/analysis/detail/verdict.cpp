#include <algorithm>
#include <cmath>
#include <numbers>

#include <keyroute/base/elementary.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/fit/fit.hpp>
#include <keyroute/clients/fit/long_keys.hpp>
#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// Fewer keys that move may be a misread column or a slip.
constexpr double kFewestMovedKeys = 10;
constexpr std::uint64_t kFewestScatteredKeys = 5;

std::vector<std::uint32_t> emptyPartitions(const Report& report, std::uint32_t from, std::size_t to) {
  std::vector<std::uint32_t> empty;
  for (std::uint32_t at = from; at < to; ++at) {
    if (report.perPartition[at].records == 0 && !std::ranges::binary_search(report.missingPartitions, at)) {
      empty.push_back(at);
    }
  }
  return empty;
}

/// True if less than once in a million would so many draws, each with the chance `reach`, miss some `empty` of `count`.
bool tooEmptyForChance(double draws, double reach, std::size_t empty, std::size_t count) {
  const double choices = static_cast<double>(std::min(empty, count - empty)) * logarithm(static_cast<double>(count));
  return empty < count && -draws * logarithm(1 - reach) > choices + (6 * std::numbers::ln10);
}

/// Some hashes never send keys of one pattern to some partitions. So this splices pairs of the dump's keys into keys
/// like them, and gives the share of those that land on an empty partition.
double reachOfSimilarKeys(std::span<const fit::PlacedKey> sample, Scheme scheme, std::span<const std::uint32_t> empty) {
  double reached = 0;
  for (std::size_t i = 1; i < sample.size(); ++i) {
    const std::string_view one = sample[i - 1].key;
    const std::string_view other = sample[i].key;
    const auto cut = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin()) + 1;
    const std::string spliced = std::string(one.substr(0, cut)).append(other.substr(std::min(cut, other.size())));
    const std::optional<std::uint32_t> home = fit::placeStored(scheme, std::nullopt, spliced);
    reached += !home || std::ranges::binary_search(empty, *home) ? 1 : 0;
  }
  return reached / static_cast<double>(std::max<std::size_t>(sample.size(), 2) - 1);
}

/// A resize that the times do not show still leaves the highest partitions lighter, and each key on few partitions.
bool mayHaveGrownUnseen(const Wandering& wandering, const Report& report) {
  std::span<const Load> loads = report.perPartition;
  while (loads.back().records == 0) {
    loads = loads.first(loads.size() - 1);
  }
  std::uint64_t lowest = 0;
  std::uint64_t highest = 0;
  for (std::size_t at = 0; at < (loads.size() + 2) / 3; ++at) {
    lowest += loads[at].records;
    highest += loads[loads.size() - 1 - at].records;
  }
  const bool onFewPartitions =
      loads.size() > 2 && (report.time ? wandering.restlessKeys : wandering.scatteredKeys) == 0;
  return onFewPartitions && highest * 4 < lowest * 3;
}

bool keysAreIgnored(const Wandering& wandering, bool enoughKeys, bool hashIsRuledOut, const Report& report) {
  // No mix of a few clients puts the average key on four partitions.
  if (report.splitKeyCount >= kFewestScatteredKeys && wandering.moves >= 3 * static_cast<double>(report.keys)) {
    return true;
  }
  if (wandering.movedKeys < kFewestMovedKeys || mayHaveGrownUnseen(wandering, report)) {
    return false;
  }
  // Compaction keeps a key's second record only if it moved, so a mix of two hashes that is too small to name would
  // pass.
  if (wandering.looksCompacted && !enoughKeys && wandering.restlessKeys == 0) {
    return false;
  }
  // Two hashes give half the moves of random partitions at most. Resizes hide some of the moves.
  const double leastShare = wandering.resizes.empty() ? 0.65 : 0.3;
  const double threeStandardErrors = 1.5 * std::sqrt(wandering.repeatedKeys);
  const bool asIfRandom = wandering.moves >= leastShare * wandering.movesIfIgnored &&
                          (hashIsRuledOut || wandering.moves >= wandering.movesIfMixed + threeStandardErrors);
  // A sticky producer moves a key less often than that, but to more partitions than hashes do.
  const bool asIfSticky = enoughKeys && wandering.scatteredKeys >= kFewestScatteredKeys &&
                          5 * wandering.movedKeys >= 2 * wandering.repeatedKeys;
  return asIfRandom || asIfSticky;
}

Verdict verdictOfUnexplained(const Evidence& evidence, const Wandering& wandering, Report& report) {
  // A hash on two partitions shows with 30 keys on one of them.
  constexpr std::uint64_t kKeysToRuleOutHashes = 30;
  if (report.keyFormatHint) {
    return Verdict::NoKnownHash;
  }
  const std::uint64_t keys = evidence.distinctParts.value_or(report.keys);
  if (wandering.usedPartitions == 1) {
    const bool hasOnePartition = report.partitions == 1 && !report.partitionsAreLowerBound;
    return hasOnePartition || keys >= kKeysToRuleOutHashes ? Verdict::OnePartition : Verdict::TooFewKeys;
  }
  const std::size_t count = report.perPartition.size() - report.missingPartitions.size();
  std::vector<std::uint32_t> idle = emptyPartitions(report, 0, report.perPartition.size());
  const bool leavesIdle = tooEmptyForChance(
      static_cast<double>(keys), static_cast<double>(idle.size()) / static_cast<double>(count), idle.size(), count);
  const bool enough = fit::areEnoughKeys(keys, report.partitions);
  if (keysAreIgnored(wandering, enough, leavesIdle, report)) {
    report.idlePartitions = leavesIdle ? std::move(idle) : std::vector<std::uint32_t>{};
    return Verdict::KeysIgnored;
  }
  // Nine in ten of the split keys moved only when the partitions came.
  if (const auto split = static_cast<double>(report.splitKeyCount);
      split >= kFewestMovedKeys && wandering.movedKeys * 10 <= split) {
    report.lateArrivals = wandering.resizes;
  }
  return enough || report.followsKeyNumbers ? Verdict::NoKnownHash : Verdict::TooFewKeys;
}

Verdict verdictOfHashes(const Report& report) {
  const std::vector<FittedHash>& hashes = report.hashes;
  if (std::ranges::adjacent_find(hashes, std::not_fn(&FittedHash::hashesLike)) != hashes.end()) {
    return Verdict::Mixed;
  }
  if (hashes.size() == 1) {
    return report.unexplainedRecords == 0 ? Verdict::OneHash : Verdict::PartlyExplained;
  }
  return report.growth.size() + 1 == hashes.size() ? Verdict::Grown : Verdict::SeveralCounts;
}

}  // namespace

void findMissingPartitions(const Evidence& evidence, std::span<const std::uint32_t> read, Report& report) {
  if (!read.empty()) {
    report.missingPartitions = emptyPartitions(report, 0, report.perPartition.size());
    std::erase_if(report.missingPartitions, [&](std::uint32_t at) { return std::ranges::binary_search(read, at); });
    report.coverageIsKnown = true;
    return;
  }
  if (report.hashes.empty()) {
    return;
  }
  const FittedHash& widest = *std::ranges::max_element(report.hashes, {}, &FittedHash::partitions);
  const Scheme scheme = widest.scheme();
  std::vector<std::uint32_t> empty =
      emptyPartitions(report, scheme.partitioner->formula.firstPartition(), scheme.slots());
  if (empty.empty()) {
    return;
  }
  // Keys that another hash fits as well may be that one's, and keys with one hashed part count once.
  const double keys = static_cast<double>(std::min(widest.keys, evidence.distinctParts.value_or(widest.keys))) *
                      static_cast<double>(widest.onlyRecords) /
                      static_cast<double>(std::max<std::uint64_t>(widest.records, 1));
  const double reach = std::min(static_cast<double>(empty.size()) / widest.partitions,
                                reachOfSimilarKeys(firstFew(evidence.sample, 256), scheme, empty));
  if (tooEmptyForChance(keys, reach, empty.size(), widest.partitions)) {
    report.missingPartitions = std::move(empty);
  }
}

void reachVerdict(const Evidence& evidence, const Survey& survey, const Wandering& wandering, Report& report) {
  // The share of records whose key came only once is the chance that the next record brings a new key (Good, 1953).
  constexpr std::uint64_t kRecordsPerNewKey = 20;
  report.keysAreExhausted =
      (report.keys - std::min(report.keys, survey.repeatedKeys) + 1) * kRecordsPerNewKey <= report.keyedRecords();
  if (!report.hashes.empty()) {
    report.verdict = verdictOfHashes(report);
  } else if (report.total.records == 0) {
    report.verdict = Verdict::NoRecords;
  } else if (report.lostKeys > report.keyedRecords()) {
    report.verdict = Verdict::KeysLost;
  } else if (report.keyedRecords() == 0) {
    report.verdict = Verdict::NoKeys;
  } else if (wandering.usedPartitions == 0) {
    report.verdict = Verdict::NoPartitions;
  } else {
    report.verdict = verdictOfUnexplained(evidence, wandering, report);
  }
}

}  // namespace keyroute::analysis::detail
