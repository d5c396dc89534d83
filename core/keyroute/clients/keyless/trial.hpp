#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/base/result.hpp>
#include <keyroute/clients/keyless/catalogue.hpp>
#include <keyroute/clients/keyless/scenario.hpp>

namespace keyroute::keyless {

struct PartitionState {
  bool available = true;
  std::uint32_t latencyMs = 0;
  std::uint64_t records = 0;         ///< Placed here, sent or not.
  std::uint64_t waitingRecords = 0;  ///< Not yet sent.
  std::uint32_t waitingBatches = 0;
  std::uint64_t sentBatches = 0;
  std::uint64_t sentBytes = 0;
};

/// A run's figures so far. Batch sizes and delays are of what has been sent.
struct Summary {
  const Strategy* strategy = nullptr;
  std::vector<PartitionState> partitions;
  std::uint64_t records = 0;
  std::uint64_t strandedRecords = 0;  ///< Waiting for a partition that has no leader.
  std::uint32_t idlePartitions = 0;   ///< Available, yet given no record.
  std::uint32_t busiestPartition = 0;
  double skew = 0;  ///< The busiest partition's records over the mean of all: 1 is even.
  std::uint64_t batches = 0;
  double recordsPerBatch = 0;
  double bytesPerBatch = 0;
  double meanDelayMs = 0;  ///< From handing a record to the producer until its acknowledgement.
  double longestDelayMs = 0;
};

/// One producer writing to one topic, in simulated time. The result depends on the scenario, never on how the run
/// was cut into steps.
class Trial {
 public:
  [[nodiscard]] static Result<Trial> create(const Strategy& strategy, const Scenario& scenario);
  Trial(Trial&& other) noexcept;
  Trial& operator=(Trial&& other) noexcept;
  ~Trial();

  /// Runs until one more record is placed, and returns its partition. Nothing when no record will follow.
  std::optional<std::uint32_t> step();
  /// Runs until nothing more can happen.
  void finish();

  [[nodiscard]] Summary summary() const;

 private:
  class Run;
  explicit Trial(std::unique_ptr<Run> run);
  std::unique_ptr<Run> run_;
};

/// What stands out among runs of one scenario, a sentence each, the gravest first.
[[nodiscard]] std::vector<std::string> observations(const Scenario& scenario, std::span<const Summary> summaries);

/// The answer of `produce --json`. A run's trace is the partitions of its first records.
[[nodiscard]] Json toJson(const Scenario& scenario, std::span<const Summary> runs,
                          std::span<const std::vector<std::uint32_t>> traces);

}  // namespace keyroute::keyless
