#include <keyroute/clients/keyless/scenario.hpp>

#include <cmath>
#include <initializer_list>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/topic_name.hpp>

namespace keyroute::keyless {
namespace {

struct Bound {
  std::string_view what;
  std::uint64_t value = 0;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

Result<void> checkBounds(std::initializer_list<Bound> bounds) {
  for (const Bound& bound : bounds) {
    if (bound.value < bound.least || bound.value > bound.most) {
      return fail(fmt::format("{} must be from {} to {}, not {}", bound.what, bound.least, withCommas(bound.most),
                              withCommas(bound.value)));
    }
  }
  return {};
}

Result<void> checkFaults(const Scenario& scenario) {
  const std::uint32_t last = scenario.partitions - 1;
  for (const SlowPartition& slow : scenario.slow) {
    if (auto checked = checkBounds({{"a slow partition", slow.partition, 0, last},
                                    {"a slow partition's latency in ms", slow.latencyMs, 0, limits::kProducerWaitMs}});
        !checked) {
      return checked;
    }
  }
  for (const Outage& outage : scenario.outages) {
    if (auto checked = checkBounds({{"a dead partition", outage.partition, 0, last}}); !checked) {
      return checked;
    }
    if (outage.untilMs && *outage.untilMs <= outage.fromMs) {
      return fail(fmt::format("the outage of partition {} must end after it starts", outage.partition));
    }
  }
  return {};
}

}  // namespace

Result<SlowPartition> parseSlowPartition(std::string_view text) {
  const auto [partitionText, latencyText] = splitOnce(text, ':');
  const auto partition = parseInteger<std::uint32_t>(partitionText);
  const auto latency = parseInteger<std::uint32_t>(latencyText);
  if (!partition || !latency) {
    return fail(fmt::format("expected PARTITION:LATENCY_MS, such as 2:50, not {}", inQuotes(text)));
  }
  return SlowPartition{*partition, *latency};
}

Result<Outage> parseOutage(std::string_view text) {
  const auto [partitionText, times] = splitOnce(text, ':');
  const auto [fromText, untilText] = splitOnce(times, '-');
  const auto partition = parseInteger<std::uint32_t>(partitionText);
  const auto from = partitionText == text ? 0U : parseInteger<std::uint32_t>(fromText);
  const auto until = parseInteger<std::uint32_t>(untilText);
  if (!partition || !from || (fromText != times && !until)) {
    return fail(
        fmt::format("expected PARTITION[:FROM_MS[-UNTIL_MS]], such as 2 or 2:1000-4000, not {}", inQuotes(text)));
  }
  return Outage{*partition, *from, until};
}

Result<void> validate(const Scenario& scenario) {
  if (std::isnan(scenario.keyedShare) || scenario.keyedShare < 0 || scenario.keyedShare > 1) {
    return fail("the share of records with a key must be from 0 to 1");
  }
  if (const std::optional<std::string> problem = kafkaNameProblem(scenario.topic)) {
    return fail("the topic name " + *problem);
  }
  return checkBounds({
                         {"the number of partitions", scenario.partitions, 1, limits::kProducerPartitions},
                         {"the number of records", scenario.records, 1, limits::kProducerRecords},
                         {"the rate", scenario.recordsPerSecond, 1, limits::kProducerRate},
                         {"the record size", scenario.valueBytes, 0, limits::kProducerBatchBytes},
                         {"the batch size", scenario.batchBytes, 0, limits::kProducerBatchBytes},
                         {"the linger in ms", scenario.lingerMs, 0, limits::kProducerWaitMs},
                         {"the latency in ms", scenario.latencyMs, 0, limits::kProducerWaitMs},
                         {"the number of slow partitions", scenario.slow.size(), 0, limits::kProducerPartitions},
                         {"the number of outages", scenario.outages.size(), 0, limits::kProducerPartitions},
                     })
      .and_then([&] { return checkFaults(scenario); });
}

}  // namespace keyroute::keyless
