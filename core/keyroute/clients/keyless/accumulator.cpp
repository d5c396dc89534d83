#include <keyroute/clients/keyless/detail/accumulator.hpp>

#include <algorithm>
#include <bit>

namespace keyroute::keyless::detail {
namespace {

constexpr std::uint32_t kBatchHeaderBytes = 61;
/// The most that a record's length, attributes, timestamp and offset can take.
constexpr std::uint32_t kMostRecordOverhead = 21;

/// Of a zigzag varint that is not negative.
std::uint32_t varintSize(std::uint64_t value) { return (static_cast<std::uint32_t>(std::bit_width(value)) + 7) / 7; }

}  // namespace

Accumulator::Accumulator(const Scenario& scenario)
    : valueBytes_(scenario.valueBytes),
      batchBytes_(scenario.batchBytes),
      linger_(fromMs(scenario.lingerMs)),
      queues_(scenario.partitions),
      states_(scenario.partitions, PartitionState{.latencyMs = scenario.latencyMs}) {
  for (const SlowPartition& slow : scenario.slow) {
    states_[slow.partition].latencyMs = slow.latencyMs;
  }
}

std::uint32_t Accumulator::keyAndValueSize(const Record& record) const {
  const auto keyBytes = static_cast<std::uint32_t>(record.key.value_or("").size());
  constexpr std::uint32_t kHeaderCount = 1;
  return varintSize(keyBytes) + keyBytes + varintSize(valueBytes_) + valueBytes_ + kHeaderCount;
}

std::uint32_t Accumulator::encodedSize(const Batch& batch, const Record& record) const {
  constexpr std::uint32_t kAttributes = 1;
  const auto timestampDelta = static_cast<std::uint64_t>((record.time / 1000) - (batch.openedAt / 1000));
  const std::uint32_t body =
      kAttributes + varintSize(timestampDelta) + varintSize(batch.records) + keyAndValueSize(record);
  return varintSize(body) + body;
}

std::optional<std::uint32_t> Accumulator::tryAppend(std::uint32_t partition, const Record& record) {
  if (!hasOpenBatch(partition)) {
    return std::nullopt;
  }
  Batch& batch = queues_[partition].batches.back();
  const std::uint32_t bytes = encodedSize(batch, record);
  if (batch.bytes + bytes > batch.capacity) {
    batch.full = true;
    reschedule(partition, record.time);
    return std::nullopt;
  }
  add(partition, record, bytes);
  return bytes;
}

std::uint32_t Accumulator::append(std::uint32_t partition, const Record& record) {
  if (const std::optional<std::uint32_t> bytes = tryAppend(partition, record)) {
    return *bytes;
  }
  // A record larger than a batch gets a buffer of its own.
  const std::uint32_t capacity =
      std::max(batchBytes_, kBatchHeaderBytes + kMostRecordOverhead + keyAndValueSize(record));
  const Batch& batch = queues_[partition].batches.emplace_back(
      Batch{.openedAt = record.time, .bytes = kBatchHeaderBytes, .capacity = capacity});
  ++states_[partition].waitingBatches;
  add(partition, record, encodedSize(batch, record));
  return batch.bytes;
}

void Accumulator::add(std::uint32_t partition, const Record& record, std::uint32_t bytes) {
  Batch& batch = queues_[partition].batches.back();
  batch.arrivalsAfterOpening += static_cast<double>(record.time - batch.openedAt);
  ++batch.records;
  batch.bytes += bytes;
  batch.full = batch.bytes >= batch.capacity;
  ++states_[partition].records;
  ++states_[partition].waitingRecords;
  reschedule(partition, record.time);
}

void Accumulator::closeIfLingered(std::uint32_t partition, Microseconds now) {
  if (hasOpenBatch(partition)) {
    Batch& batch = queues_[partition].batches.back();
    batch.full = readyAt(batch) <= now;
  }
}

bool Accumulator::hasOpenBatch(std::uint32_t partition) const {
  const std::deque<Batch>& batches = queues_[partition].batches;
  return !batches.empty() && !batches.back().full;
}

Microseconds Accumulator::stalledFor(std::uint32_t partition, Microseconds now) const {
  const Queue& queue = queues_[partition];
  const bool stalled = !queue.batches.empty() && readyAt(queue.batches.front()) <= now && queue.busyUntil > now;
  return stalled ? now - queue.lastSend : 0;
}

void Accumulator::setAvailable(std::uint32_t partition, bool available, Microseconds now) {
  states_[partition].available = available;
  reschedule(partition, now);
}

void Accumulator::reschedule(std::uint32_t partition, Microseconds now) {
  Queue& queue = queues_[partition];
  std::optional<Microseconds> due;
  if (states_[partition].available && !queue.batches.empty()) {
    due = std::max({now, queue.busyUntil, readyAt(queue.batches.front())});
  }
  if (due == queue.due) {
    return;
  }
  if (queue.due) {
    schedule_.erase({*queue.due, partition});
  }
  if (due) {
    schedule_.emplace(*due, partition);
  }
  queue.due = due;
}

std::optional<Microseconds> Accumulator::nextSend() const {
  return schedule_.empty() ? std::nullopt : std::optional(schedule_.begin()->first);
}

Microseconds Accumulator::send() {
  const auto [now, partition] = *schedule_.begin();
  Queue& queue = queues_[partition];
  PartitionState& state = states_[partition];
  const Batch batch = queue.batches.front();
  queue.batches.pop_front();
  queue.lastSend = now;
  queue.busyUntil = now + fromMs(state.latencyMs);

  --state.waitingBatches;
  state.waitingRecords -= batch.records;
  ++state.sentBatches;
  state.sentBytes += batch.bytes;
  const Microseconds firstRecordsDelay = queue.busyUntil - batch.openedAt;
  totalDelay_ += (static_cast<double>(firstRecordsDelay) * batch.records) - batch.arrivalsAfterOpening;
  longestDelay_ = std::max(longestDelay_, firstRecordsDelay);

  reschedule(partition, now);
  return queue.busyUntil;
}

}  // namespace keyroute::keyless::detail
