#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/result.hpp>
#include <keyroute/clients/generate/key_generator.hpp>

namespace keyroute::keyless {

struct SlowPartition {
  std::uint32_t partition = 0;
  std::uint32_t latencyMs = 0;
};

/// A time during which a partition has no leader.
struct Outage {
  std::uint32_t partition = 0;
  std::uint32_t fromMs = 0;
  std::optional<std::uint32_t> untilMs;  ///< Nothing: it never comes back.
};

/// What a simulated producer sends, and to what. Each partition has a leader of its own, which takes one batch at a
/// time and acknowledges it after its latency.
struct Scenario {
  std::string topic = "orders";  ///< Decides the order of a Java client's partition list.
  std::uint32_t partitions = 6;

  std::uint32_t records = 100'000;
  std::uint32_t recordsPerSecond = 10'000;
  std::uint32_t valueBytes = 100;
  bool waitForAck = false;  ///< Sends each record only once the one before is acknowledged.

  std::optional<generate::KeySpec> keys;  ///< Nothing: every key is null.
  double keyedShare = 1;                  ///< With `keys`, the share of records that carry one.

  std::uint32_t batchBytes = 16'384;        ///< `batch.size`
  std::uint32_t lingerMs = 5;               ///< `linger.ms`
  std::uint32_t stickyMs = 10;              ///< librdkafka's `sticky.partitioning.linger.ms`
  std::uint32_t availabilityTimeoutMs = 0;  ///< Java's `partitioner.availability.timeout.ms`; 0 is off.

  std::uint32_t latencyMs = 2;
  std::vector<SlowPartition> slow;
  std::vector<Outage> outages;

  std::uint64_t seed = 1;
};

/// `PARTITION:LATENCY_MS`.
[[nodiscard]] Result<SlowPartition> parseSlowPartition(std::string_view text);

/// `PARTITION`, `PARTITION:FROM_MS` or `PARTITION:FROM_MS-UNTIL_MS`.
[[nodiscard]] Result<Outage> parseOutage(std::string_view text);

/// Names the first setting that is out of range.
[[nodiscard]] Result<void> validate(const Scenario& scenario);

}  // namespace keyroute::keyless
