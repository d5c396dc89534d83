#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include <keyroute/routing/policy/resolve.hpp>

namespace keyroute::autoscale {

/// Per second, in the order of `policy::kMetricNames`.
using Rates = std::array<double, policy::kMetricCount>;

[[nodiscard]] constexpr bool countsBytes(std::size_t metric) { return metric % 2 == 1; }

/// A segment's last written report.
struct Load {
  Rates rates{};
  std::int64_t ageMs = 0;
};

/// Whether a broker writes a new sample: some rate left zero, or moved by more than `threshold` of the written one.
[[nodiscard]] inline bool changedMaterially(const Rates& written, const Rates& sample, double threshold) {
  for (std::size_t metric = 0; metric < policy::kMetricCount; ++metric) {
    const double last = written[metric];
    if (last == 0 ? sample[metric] != 0 : std::abs(sample[metric] - last) / last > threshold) {
      return true;
    }
  }
  return false;
}

/// The rate that is highest against its split threshold. Above 1, the segment is hot.
struct Score {
  double ratio = 0;
  std::size_t metric = 0;  ///< The earliest, of equals.
};

[[nodiscard]] inline Score scoreOf(const Rates& rates, const policy::Policy& policy) {
  Score score;
  for (std::size_t metric = 0; metric < policy::kMetricCount; ++metric) {
    const double ratio = rates[metric] / policy.splitThresholds[metric];
    if (ratio > score.ratio) {
      score = {ratio, metric};
    }
  }
  return score;
}

/// Every rate is strictly below its merge threshold.
[[nodiscard]] inline bool isCold(const Rates& rates, const policy::Policy& policy) {
  for (std::size_t metric = 0; metric < policy::kMetricCount; ++metric) {
    if (rates[metric] >= policy.mergeThresholds[metric]) {
      return false;
    }
  }
  return true;
}

/// `12,500 msg/s in`, `52.4 MB/s out`.
[[nodiscard]] std::string formatRate(double rate, std::size_t metric);

}  // namespace keyroute::autoscale
