#include <algorithm>
#include <cmath>
#include <memory>

#include <keyroute/base/elementary.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/batch/batch.hpp>
#include <keyroute/clients/fit/long_keys.hpp>
#include <keyroute/clients/fit/mixture.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// A hot key fills this much of an even share by itself.
constexpr double kHotShare = 0.2;
constexpr std::size_t kCountsRanked = 5;

/// The part of a key's load that lies on one partition.
double loadOn(const KeyCount& key, std::uint32_t partition, std::uint64_t Load::* measure) {
  const auto found = std::ranges::find(key.partitions, partition, &KeyOnPartition::partition);
  if (found == key.partitions.end()) {
    return 0;
  }
  return static_cast<double>(key.load.*measure) * static_cast<double>(found->records) /
         static_cast<double>(key.load.records);
}

SkewCause causeOf(const Skew& skew, const Report& report, double excess, double keyless) {
  if (static_cast<double>(skew.hotLoad) * 2 >= excess) {
    return SkewCause::HotKeys;
  }
  if (keyless * 2 >= excess) {
    return SkewCause::Keyless;
  }
  if (std::ranges::any_of(report.hashes, [&](const FittedHash& each) { return each.partitions < report.partitions; })) {
    return SkewCause::Growth;
  }
  if (report.hashedPart) {
    return SkewCause::Unknown;  // Many light keys may share one hot part.
  }
  if (report.keys < std::uint64_t{4} * report.partitions && report.verdict != Verdict::KeysIgnored &&
      report.lostKeys == 0) {
    return SkewCause::FewKeys;
  }
  const bool hashed = report.verdict == Verdict::NoPartitions ||
                      (!report.hashes.empty() &&
                       static_cast<double>(report.unexplainedRecords + report.lostKeys) * 2 <
                           (1 - (1 / skew.ratio)) * static_cast<double>(report.perPartition[skew.busiest].records));
  return hashed ? SkewCause::UnluckyHashing : SkewCause::Unknown;
}

/// The present count first, then up to 24 that reach twice as far.
std::vector<std::uint32_t> countsToTry(std::uint32_t present) {
  const std::uint32_t reach = std::max(present, 6U);
  const std::uint32_t steps = std::min(reach, present > 10'000 ? 4U : 24U);
  std::vector<std::uint32_t> counts;
  for (std::uint32_t step = 0; step <= steps && present + (reach * step / steps) <= limits::kDumpPartitions; ++step) {
    counts.push_back(present + (reach * step / steps));
  }
  return counts;
}

class CountRanking {
 public:
  explicit CountRanking(Scheme present) : partitioner_(present.partitioner), counts_(countsToTry(present.partitions)) {
    loads_ = collect(counts_, [](std::uint32_t count) { return std::vector<std::uint64_t>(count + 1); });
  }

  void add(std::size_t index, KeyTable& table, HashCache& hashes) {
    std::vector<std::uint64_t> records(table.size());
    table.forEachKey([&](const KeyView& key) {
      const bool refused = partitioner_->hashes == partition::Hashes::UpTo255Bytes &&
                           fit::partOfStored(hashes.part(), key.bytes).size() > partition::kIggyKeyBytes;
      records[key.index] = key.bytes.empty() || refused ? 0 : key.load().records;
    });
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      const std::vector<std::uint32_t> placed = hashes.place(index, partitioner_->formula, counts_[i]);
      const std::span<std::uint64_t> loads = loads_[i];
      for (std::size_t key = 0; key < placed.size(); ++key) {
        if (placed[key] != batch::kNoPartition) {
          loads[placed[key]] += records[key];
        }
      }
    }
  }

  /// The empty key is placed apart, because not every client hashes it.
  void addEmptyKey(const partition::Partitioner& partitioner, std::uint64_t records) {
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      if (const auto home = partition::place(partitioner, "", counts_[i]).partition()) {
        loads_[i][*home] += records;
      }
    }
  }

  [[nodiscard]] std::vector<CountOption> best(std::uint64_t records) const {
    const auto present = static_cast<double>(std::ranges::max(loads_.front()));
    std::vector<CountOption> options;
    for (std::size_t i = 1; i < counts_.size(); ++i) {
      const std::uint64_t peak = std::ranges::max(loads_[i]);
      if (static_cast<double>(peak) < 0.95 * present) {
        options.push_back({counts_[i], peak, static_cast<double>(peak) * counts_[i] / static_cast<double>(records)});
      }
    }
    std::ranges::stable_sort(options, {}, &CountOption::peakRecords);
    options.resize(std::min(options.size(), kCountsRanked));
    return options;
  }

 private:
  const partition::Partitioner* partitioner_;
  std::vector<std::uint32_t> counts_;
  std::vector<std::vector<std::uint64_t>> loads_;
};

}  // namespace

Skew measureSkew(const Report& report, const Tally& tally, std::span<const KeyCount> heaviest,
                 std::uint64_t Load::* measure) {
  const Load total{sumOf(report.perPartition, &Load::records), sumOf(report.perPartition, &Load::bytes)};
  if (total.*measure == 0) {
    return {};
  }
  const auto busiest = std::ranges::max_element(report.perPartition, {}, measure);
  const auto shares = static_cast<double>(report.partitions - report.missingPartitions.size());
  const double even = static_cast<double>(total.*measure) / shares;
  Skew skew{.busiest = static_cast<std::uint32_t>(busiest - report.perPartition.begin()), .peak = (*busiest).*measure};
  skew.ratio = static_cast<double>(skew.peak) / even;
  // So few records would leave partitions this uneven even if each went anywhere at random.
  const double noise = 1 + (3 / std::sqrt(static_cast<double>(total.records) / shares));
  if (skew.ratio < std::max(kEvenRatio, measure == &Load::records ? noise : std::min(noise, 2.0))) {
    return skew;
  }
  const double average =
      static_cast<double>(total.*measure) / static_cast<double>(std::max<std::uint64_t>(report.keys, 1));
  const double hotFrom =
      std::max(kHotShare * even, std::min(kHotOverAverage * average, static_cast<double>(total.*measure) / 2));
  for (const KeyCount& key : heaviest) {
    if (const double load = loadOn(key, skew.busiest, measure); load >= hotFrom) {
      skew.hotLoad += static_cast<std::uint64_t>(load);
      if (skew.hotKeys++ == 0) {
        skew.hottest = key;
      }
    }
  }
  const std::uint64_t keyless =
      skew.busiest < tally.partitions.size() ? tally.partitions[skew.busiest].nullKeys.*measure : 0;
  skew.cause = causeOf(skew, report, static_cast<double>(skew.peak) - even, static_cast<double>(keyless));
  // Records go where their key goes, so it is keys that are dealt at random, unless a few of them make the load.
  const bool countsKeys = skew.cause == SkewCause::FewKeys || skew.cause == SkewCause::UnluckyHashing;
  const auto draws = static_cast<double>(countsKeys ? report.keys : total.records);
  constexpr double kOdds = 10'000;  // Against any of the partitions being so full by luck.
  skew.isBeyondChance =
      fit::surprise(std::min(draws, draws * skew.ratio / shares), draws, 1 / shares) > logarithm(kOdds * shares);
  return skew;
}

void scheduleCountRanking(Agenda& agenda, HashCache& hashes, Report& report) {
  // The keys of a few partitions say nothing of how all keys would spread.
  if (!report.current || !report.missingPartitions.empty() || report.keyedRecords() == 0) {
    return;
  }
  // A ranking assumes one hash for all, so it is no remedy for skew while the writers disagree.
  if (report.recordSkew.cause != SkewCause::Even && report.writersDisagree()) {
    return;
  }
  const auto ranking = std::make_shared<CountRanking>(*report.current);
  ranking->addEmptyKey(*report.current->partitioner, report.emptyKeys);
  agenda.forEachTable([ranking, &hashes](std::size_t index, KeyTable& table) { ranking->add(index, table, hashes); });
  agenda.then([ranking, &report] { report.betterCounts = ranking->best(report.keyedRecords()); });
}

}  // namespace keyroute::analysis::detail
