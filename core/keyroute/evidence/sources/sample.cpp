#include <keyroute/evidence/sources/sample.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::sources {

std::optional<std::uint64_t> Budget::bytes() const {
  return whole || records ? std::nullopt : std::optional<std::uint64_t>(limits::kSampleBytes);
}

void narrowToBudget(std::span<OffsetRange> ranges, const Budget& budget, Coverage& coverage) {
  const std::uint64_t most =
      budget.records.value_or(coverage.isCompacted() ? limits::kCompactedSampleRecords : limits::kSampleRecords);
  std::uint64_t total = 0;
  for (const OffsetRange& range : ranges) {
    total += range.size();
  }
  if (budget.whole || total <= most) {
    return;
  }
  std::uint64_t kept = 0;
  for (OffsetRange& range : ranges) {
    if (range.size() > 0) {
      const double part = static_cast<double>(range.size()) * static_cast<double>(most) / static_cast<double>(total);
      range.first = range.end - std::max<std::int64_t>(1, static_cast<std::int64_t>(part));
      kept += range.size();
    }
  }
  if (kept < total) {
    coverage.omissions.add(fmt::format("the newest {} of {}, the same share of each partition (--whole reads all)",
                                       withCommas(kept), counted(total, "offset")));
  }
}

}  // namespace keyroute::sources
