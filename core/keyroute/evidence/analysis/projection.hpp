#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <keyroute/base/result.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::analysis {

/// Why keys cannot be placed under this scheme, if they cannot.
[[nodiscard]] Result<void> checkScheme(Scheme scheme);

struct Flow {
  std::uint64_t keys = 0;
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;

  friend bool operator==(const Flow&, const Flow&) = default;
};

/// Where the dump's keyed records would be under another client or count. Null and lost keys take no part.
struct Projection {
  std::optional<Scheme> from;  ///< Unset when it starts from where the dump found the records.
  Scheme to;

  Flow total;
  /// A key moves if any of its records does.
  Flow moved;
  /// Keys that `to` or `from` does not hash, such as librdkafka's empty key. They are not in `moved` or `matrix`.
  Flow unplaced;

  std::vector<Flow> perPartition;  ///< By partition number under `to`.
  /// Under `to`, the partition of each of `Report::hotKeys`.
  std::vector<std::optional<std::uint32_t>> hotKeyPartitions;

  /// From-to, row by row, with `perPartition.size()` columns. Empty above `limits::kMatrixCells`.
  std::vector<Flow> matrix;
  std::uint32_t rows = 0;

  [[nodiscard]] const Flow& between(std::uint32_t source, std::uint32_t target) const {
    return matrix[(source * perPartition.size()) + target];
  }
};

}  // namespace keyroute::analysis
