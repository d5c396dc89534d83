#include <keyroute/evidence/analysis/detail/missed_deletes.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>

#include <xxhash.h>

#include <keyroute/evidence/analysis/detail/long_keys.hpp>
#include <keyroute/evidence/analysis/detail/phrases.hpp>
#include <keyroute/evidence/analysis/detail/stray_writers.hpp>

namespace keyroute::analysis::detail {
namespace {

/// A key's last record on one partition.
struct LastRecord {
  std::uint32_t partition = 0;
  std::int64_t timeMs = Deletions::kUnknown;
  std::optional<std::int64_t> erasedValueMs;  ///< Of a tombstone that follows a value: when the key first came here.
};

struct KeyEnds {
  std::vector<LastRecord> values;
  std::vector<LastRecord> tombstones;
  bool inDoubt = false;  ///< On some partition it is not known which of the two came last.
};

KeyEnds endsOf(const KeyView& key, const Deletions& deletions) {
  const XXH128_hash_t hash = XXH3_128bits(key.bytes.data(), key.bytes.size());
  // Only its start is kept, so it can be neither looked up nor listed.
  if (isAbridged(key.bytes) && deletions.tombstones() > 0) {
    return {.inDoubt = true};
  }
  KeyEnds ends;
  key.forEachStay([&](const Stay& stay) {
    const Deletions::Entry* const deleted = deletions.find({hash.low64, hash.high64}, stay.partition);
    if (stay.partition == kUnknownPartition) {
      ends.inDoubt = true;
    } else if (deleted == nullptr || deleted->overwritten) {
      // The latest of its times, which errs towards calling the key live.
      ends.values.push_back({stay.partition, stay.period.lastMs});
    } else {
      const bool heldValue = stay.load.records > deleted->tombstones;
      ends.tombstones.push_back(
          {stay.partition, deleted->timeMs, heldValue ? std::optional(stay.period.firstMs) : std::nullopt});
      // An export may list the newest record first.
      ends.inDoubt = ends.inDoubt || (heldValue && !deletions.inOffsetOrder() && stay.period.lastMs > deleted->timeMs);
    }
  });
  return ends;
}

/// Kafka writes -1 for a record without a time.
bool lacksTime(const LastRecord& record) { return record.timeMs < 0; }

/// Whoever moves a key publishes it anew and then clears the old partition, which reads just like a missed delete.
bool mayClearOldCopy(const Report& report, std::string_view key, const LastRecord& tombstone, const LastRecord& value) {
  if (tombstone.erasedValueMs && *tombstone.erasedValueMs <= value.timeMs) {
    return true;
  }
  // Compaction may have taken the old value. Then the sign is a tombstone where only a past scheme puts the key.
  bool byPast = false;
  bool byPresent = false;
  for (const Producer& producer : report.producers) {
    const bool isPast = wasReplaced(producer, report) || isOutgrown(report, producer);
    (isPast ? byPast : byPresent) |= placeStored(producer.scheme(), report.hashedPart, key) == tombstone.partition;
  }
  return byPast && !byPresent;
}

void judgeMissedDelete(const KeyView& key, const KeyEnds& ends, std::uint64_t weight, Report& report) {
  Compaction& compaction = *report.compaction;
  const LastRecord value = std::ranges::max(ends.values, {}, &LastRecord::timeMs);
  std::uint64_t leadMs = 0;
  for (const LastRecord& tombstone : ends.tombstones) {
    if (tombstone.timeMs > value.timeMs && !mayClearOldCopy(report, key.bytes, tombstone, value)) {
      leadMs = std::max(leadMs, static_cast<std::uint64_t>(tombstone.timeMs - value.timeMs));
    }
  }
  compaction.deletedButLive += weight;
  if (leadMs == 0) {
    compaction.maybeMoved += weight;
  } else if (leadMs <= compaction.clockSkewMs) {
    compaction.withinClockSkew += weight;
  } else if (!compaction.estimated) {
    compaction.closestMs = std::min(compaction.closestMs.value_or(leadMs), leadMs);
    for (const LastRecord& survivor : ends.values) {
      compaction.repairs.push_back({std::string(key.bytes), survivor.partition});
    }
  }
}

void judgeSplitKey(const KeyView& key, const KeyEnds& ends, std::uint64_t weight, Report& report) {
  Compaction& compaction = *report.compaction;
  if (ends.values.empty()) {
    compaction.undecided += ends.inDoubt ? weight : 0;
    return;
  }
  if (ends.tombstones.empty()) {
    compaction.staleValues += ends.values.size() > 1 ? weight : 0;
    return;
  }
  const std::int64_t valueMs = std::ranges::max(ends.values, {}, &LastRecord::timeMs).timeMs;
  const std::int64_t tombstoneMs = std::ranges::max(ends.tombstones, {}, &LastRecord::timeMs).timeMs;
  if (ends.inDoubt || valueMs == tombstoneMs || std::ranges::any_of(ends.values, lacksTime) ||
      std::ranges::any_of(ends.tombstones, lacksTime)) {
    compaction.undecided += weight;
  } else if (valueMs > tombstoneMs) {
    compaction.recreated += weight;
    compaction.staleValues += ends.values.size() > 1 ? weight : 0;
  } else {
    judgeMissedDelete(key, ends, weight, report);
  }
}

}  // namespace

void scheduleCompaction(Agenda& agenda, const Tally& tally, const Options& options, Report& report) {
  const Deletions& deletions = tally.deletions;
  if (tally.partitions.empty() || !options.compacted.value_or(deletions.tombstones() > 0)) {
    return;
  }
  report.compaction = {.tombstones = deletions.tombstones(),
                       .clockSkewMs = options.clockSkewMs.value_or(deletions.backstepMs()),
                       .estimated = report.estimate || deletions.sampledLots() < Fingerprint::kLots};
  // Both samples are the keys with the lowest lots, so one lies within the other.
  const double censusLots = Fingerprint::kLots * (report.estimate ? report.estimate->sampledShare : 1);
  const double scale = std::max(1.0, censusLots / std::max(1U, deletions.sampledLots()));
  agenda.forEachStripe([&deletions, &report, scale](std::size_t, Stripe& stripe) {
    stripe.forEachKey([&](const KeyView& key) {
      if (!key.later.empty() && key.lot < deletions.sampledLots()) {
        judgeSplitKey(key, endsOf(key, deletions), static_cast<std::uint64_t>(std::llround(key.weight * scale)),
                      report);
      }
    });
  });
  agenda.then([&report] {
    std::ranges::sort(report.compaction->repairs, [](const Repair& left, const Repair& right) {
      return std::tie(left.partition, left.key) < std::tie(right.partition, right.key);
    });
  });
}

}  // namespace keyroute::analysis::detail
