#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <keyroute/evidence/sources/coverage.hpp>

namespace keyroute::sources {

/// How much of each topic to take from a cluster.
struct Budget {
  bool whole = false;
  std::optional<std::uint64_t> records;  ///< Else the default for the topic's cleanup policy.

  /// Where reading stops even if records are left. A count that was asked for is not cut short.
  [[nodiscard]] std::optional<std::uint64_t> bytes() const;
};

/// A partition's offsets from `first` up to, and not with, `end`.
struct OffsetRange {
  std::uint32_t partition = 0;
  std::int64_t first = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end > first ? static_cast<std::uint64_t>(end - first) : 0; }
};

/// Narrows the ranges to their newest offsets, and says so in the coverage. Each partition keeps the same share, so
/// that a hot one is as hot in the sample.
void narrowToBudget(std::span<OffsetRange> ranges, const Budget& budget, Coverage& coverage);

}  // namespace keyroute::sources
