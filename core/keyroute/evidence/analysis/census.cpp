#include <keyroute/evidence/analysis/census.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include <xxhash.h>

#include <keyroute/evidence/analysis/detail/tally.hpp>

namespace keyroute::analysis {

struct detail::PendingKeys {
  std::vector<KeyEntry> records;
  std::string bytes;
};

namespace {

/// How many records ahead each of a look-up's two cache lines is asked for.
constexpr std::size_t kPrefetchDistance = 24;
/// Keys are abridged if fewer than this would fit: enough for a sample, and for the copies in the lists of hot keys.
constexpr std::size_t kKeysInAnyBudget = 8192;
/// Tombstones may take this part of the budget besides, which is a million of them by default.
constexpr std::size_t kKeyBytesPerTombstoneByte = 6;

/// Lists the record under its topic if that is not the one being counted.
bool isOfAnotherTopic(detail::Tally& tally, std::string_view topic) {
  if (tally.topic.empty()) {
    tally.topic = topic;
  }
  if (topic == tally.topic) {
    return false;
  }
  if (const std::uint32_t* const known = tally.otherTopicIndex.find(topic)) {
    ++tally.otherTopics[*known].records;
  } else if (tally.otherTopics.size() < limits::kDumpTopics) {
    tally.otherTopicIndex.insert(topic, static_cast<std::uint32_t>(tally.otherTopics.size()));
    tally.otherTopics.push_back({std::string(topic), 1});
  }
  return true;
}

detail::Period periodOf(const dump::Record& record) {
  return record.timeMs ? detail::Period{*record.timeMs, *record.timeMs} : detail::Period{};
}

std::uint32_t partitionOf(const dump::Record& record) {
  const std::uint32_t partition = record.partition.value_or(detail::kUnknownPartition);
  return partition < limits::kDumpPartitions ? partition : detail::kUnknownPartition;
}

/// Counts what does not depend on the key's bytes. True if the key is still to be counted.
bool countOnPartition(detail::Tally& tally, const dump::Record& record) {
  const Load load{1, record.bytes()};
  const std::uint32_t number = partitionOf(record);
  if (number != detail::kUnknownPartition && number >= tally.partitions.size()) {
    tally.partitions.resize(number + 1);
  }
  detail::PartitionTally& partition = number != detail::kUnknownPartition ? tally.partitions[number] : tally.unplaced;
  partition.load += load;
  partition.period.cover(periodOf(record));
  tally.deletions.watchOrder(record, partition.period.lastMs, partition.lastOffset);
  tally.hasValueSizes = tally.hasValueSizes || record.valueBytes.has_value();
  if (record.keyLost) {
    tally.lostKeys += load;
    ++partition.lostRecords;
    return false;
  }
  if (!record.key || record.key->empty()) {
    (record.key ? partition.emptyKeys : partition.nullKeys) += load;
  }
  return record.key.has_value();
}

}  // namespace

Census::Batch::Batch() : keys_(std::make_unique<detail::PendingKeys>()) {}
Census::Batch::~Batch() = default;
Census::Batch::Batch(Batch&&) noexcept = default;
Census::Batch& Census::Batch::operator=(Batch&&) noexcept = default;

std::size_t Census::Batch::bytes() const {
  return (keys_->records.size() * sizeof(detail::KeyEntry)) + keys_->bytes.size();
}

Census::Census(CensusOptions options) : tally_(std::make_unique<detail::Tally>()) {
  tally_->topic = std::move(options.topic);
  tally_->labels.choose(std::move(options.by));
  allowKeyBytes(options.keyBudgetBytes);
  tally_->budget.longestKey = std::max(limits::kKiB, options.keyBudgetBytes / kKeysInAnyBudget);
}

Census::~Census() = default;
Census::Census(Census&&) noexcept = default;
Census& Census::operator=(Census&&) noexcept = default;

std::size_t Census::keyBytes() const { return tally_->grantedBytes - tally_->budget.left + tally_->deletions.bytes(); }

void Census::allowKeyBytes(std::size_t more) {
  tally_->grantedBytes += more - std::exchange(tally_->budget.left, more);
  tally_->deletions.allow(more / kKeyBytesPerTombstoneByte);
}

void Census::add(std::span<const dump::Record> records) {
  prepare(records, batch_);
  count(batch_);
}

void Census::prepare(std::span<const dump::Record> records, Batch& batch) {
  detail::Tally& tally = *tally_;
  detail::PendingKeys& pending = *batch.keys_;
  for (const dump::Record& record : records) {
    if (!record.topic.empty() && isOfAnotherTopic(tally, record.topic)) {
      continue;
    }
    if (!countOnPartition(tally, record)) {
      tally.labels.add(record, nullptr);
      continue;
    }
    const std::string_view key = record.key.value_or("");
    const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
    // Field by field: copying a struct that was just written stalls the processor.
    detail::KeyEntry& entry = pending.records.emplace_back();
    entry.stay.load = {1, record.bytes()};
    entry.stay.period = periodOf(record);
    entry.stay.partition = partitionOf(record);
    entry.fingerprint = {hash.low64, hash.high64};
    entry.slice = {static_cast<std::uint32_t>(pending.bytes.size()), static_cast<std::uint32_t>(key.size())};
    pending.bytes += key;
    const std::uint32_t partition = partitionOf(record);
    const detail::Sighting sighting{hash.low64 + (partition * 0x9e3779b97f4a7c15U), key, partition};
    tally.labels.add(record, partition != detail::kUnknownPartition && !key.empty() ? &sighting : nullptr);
    tally.deletions.add(record, {hash.low64, hash.high64}, partition);
    // The other thread had this memory last.
    __builtin_prefetch(
        pending.records.data() + std::min(pending.records.size() + kPrefetchDistance, pending.records.capacity()), 1);
  }
}

void Census::count(Batch& batch) {
  detail::Tally& tally = *tally_;
  const std::span<const detail::KeyEntry> records = batch.keys_->records;
  const std::string_view bytes = batch.keys_->bytes;
  std::array<std::uint32_t, std::bit_ceil(kPrefetchDistance + 1)> likely{};
  for (std::size_t ahead = 0; ahead < records.size() + (2 * kPrefetchDistance); ++ahead) {
    // Before its turn begins, each of these wraps round to a position past the end.
    const std::size_t middle = ahead - kPrefetchDistance;
    const std::size_t due = middle - kPrefetchDistance;
    if (ahead < records.size()) {
      // Another core wrote the batch, so it is a miss too.
      __builtin_prefetch(&records[std::min(ahead + kPrefetchDistance, records.size() - 1)]);
      const detail::Fingerprint key = records[ahead].fingerprint;
      __builtin_prefetch(tally.stripes[key.stripe()].likelySlot(key));
    }
    if (middle < records.size()) {
      const detail::Fingerprint key = records[middle].fingerprint;
      const detail::Stripe& stripe = tally.stripes[key.stripe()];
      likely[middle % likely.size()] = stripe.likelyIndex(key);
      __builtin_prefetch(stripe.entryAt(likely[middle % likely.size()]));
    }
    if (due < records.size()) {
      tally.stripes[records[due].fingerprint.stripe()].add(records[due], likely[due % likely.size()], bytes,
                                                           tally.budget);
    }
  }
  batch.keys_->records.clear();
  batch.keys_->bytes.clear();
}

}  // namespace keyroute::analysis
