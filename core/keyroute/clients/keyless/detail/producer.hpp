#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <keyroute/clients/keyless/detail/accumulator.hpp>
#include <keyroute/clients/keyless/strategies.hpp>

namespace keyroute::keyless::detail {

/// One client's `send`: how it consults its strategy while it puts a record into a batch.
class Producer {
 public:
  Producer(const Strategy& strategy, const Scenario& scenario);

  /// Returns the partition in whose batch the record now is.
  std::uint32_t send(const Record& record, Accumulator& accumulator);

  void setAvailable(std::uint32_t partition, bool available) { list_.setAvailable(partition, available); }

 private:
  [[nodiscard]] std::optional<std::uint32_t> hashed(const Record& record) const;
  [[nodiscard]] std::uint32_t choose(const Record& record);
  std::uint32_t sendAskingTwice(const Record& record, Accumulator& accumulator);
  std::uint32_t sendByBytes(const Record& record, Accumulator& accumulator);
  std::uint32_t sendByRequest(const Record& record, Accumulator& accumulator);
  void weighQueues(const Accumulator& accumulator, Microseconds now);

  Kind kind_;
  partition::Formula keyed_;
  std::uint32_t batchBytes_;
  Microseconds stickyTime_;
  Microseconds availabilityTimeout_;
  PartitionList list_;
  Random random_;

  RoundRobin roundRobin_;
  BatchSticky batchSticky_;
  ByteSticky byteSticky_;
  TimedSticky timedSticky_;
  LoadTable load_;
  std::vector<LoadTable::Queue> queues_;
  std::uint32_t partitionsUsed_ = 0;
  std::optional<std::uint32_t> requestPartition_;
};

}  // namespace keyroute::keyless::detail
