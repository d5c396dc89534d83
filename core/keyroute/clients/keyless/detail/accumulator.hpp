#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <keyroute/clients/keyless/trial.hpp>
#include <keyroute/clients/partition/placement.hpp>

namespace keyroute::keyless::detail {

using Microseconds = std::int64_t;

[[nodiscard]] constexpr Microseconds fromMs(std::uint32_t milliseconds) { return Microseconds{milliseconds} * 1000; }

struct Record {
  Microseconds time = 0;
  Key key;
};

/// Each partition's queue of batches and the leader that drains it, after the Java producer's RecordAccumulator.
/// Sizes are those of Kafka's record format 2, without compression or headers.
class Accumulator {
 public:
  explicit Accumulator(const Scenario& scenario);

  /// Adds the record to the partition's open batch, and returns the bytes that it took. A batch without room closes.
  std::optional<std::uint32_t> tryAppend(std::uint32_t partition, const Record& record);
  /// The same, opening a batch if need be. Its header then counts too.
  std::uint32_t append(std::uint32_t partition, const Record& record);
  /// Lets no more records into the last batch once it has lingered long enough, even if the leader is busy.
  void closeIfLingered(std::uint32_t partition, Microseconds now);

  [[nodiscard]] bool hasOpenBatch(std::uint32_t partition) const;
  /// How long the leader has taken nothing, if a batch is ready for it; else 0.
  [[nodiscard]] Microseconds stalledFor(std::uint32_t partition, Microseconds now) const;

  void setAvailable(std::uint32_t partition, bool available, Microseconds now);

  [[nodiscard]] std::optional<Microseconds> nextSend() const;
  /// Sends the batch that is due at `nextSend`, and returns when it will be acknowledged.
  Microseconds send();

  [[nodiscard]] std::span<const PartitionState> states() const { return states_; }
  [[nodiscard]] double totalDelay() const { return totalDelay_; }
  [[nodiscard]] Microseconds longestDelay() const { return longestDelay_; }

 private:
  struct Batch {
    Microseconds openedAt = 0;
    double arrivalsAfterOpening = 0;  ///< Summed over its records.
    std::uint32_t records = 0;
    std::uint32_t bytes = 0;
    std::uint32_t capacity = 0;
    bool full = false;
  };
  struct Queue {
    std::deque<Batch> batches;
    Microseconds lastSend = 0;
    Microseconds busyUntil = 0;
    std::optional<Microseconds> due;  ///< Its entry in `schedule_`.
  };

  [[nodiscard]] std::uint32_t encodedSize(const Batch& batch, const Record& record) const;
  [[nodiscard]] std::uint32_t keyAndValueSize(const Record& record) const;
  [[nodiscard]] Microseconds readyAt(const Batch& batch) const { return batch.openedAt + (batch.full ? 0 : linger_); }
  void add(std::uint32_t partition, const Record& record, std::uint32_t bytes);
  void reschedule(std::uint32_t partition, Microseconds now);

  std::uint32_t valueBytes_;
  std::uint32_t batchBytes_;
  Microseconds linger_;
  std::vector<Queue> queues_;
  std::vector<PartitionState> states_;
  std::set<std::pair<Microseconds, std::uint32_t>> schedule_;
  double totalDelay_ = 0;
  Microseconds longestDelay_ = 0;
};

}  // namespace keyroute::keyless::detail
