#include <keyroute/base/capped_findings.hpp>

#include <algorithm>
#include <utility>

#include <keyroute/base/numbers.hpp>

namespace keyroute {

Finding* CappedFindings::open(Severity severity, std::string_view code) {
  const auto known = std::ranges::find(counts_, code, &Count::code);
  Count& count = known != counts_.end() ? *known : counts_.emplace_back(Count{severity, std::string(code)});
  if (++count.seen > perCode_) {
    return nullptr;
  }
  return &findings_.emplace_back(Finding{severity, std::string(code), {}, {}, {}});
}

void CappedFindings::add(Severity severity, std::string_view code, std::string message, std::string fix, Place place) {
  if (Finding* finding = open(severity, code)) {
    *finding = {severity, std::string(code), std::move(message), std::move(fix), std::move(place)};
  }
}

Findings CappedFindings::take() {
  sortByPlace(findings_);
  for (const Count& count : std::exchange(counts_, {})) {
    if (count.seen > perCode_) {
      const std::string rest = withCommas(count.seen - perCode_) + " more of this kind, not listed";
      findings_.push_back({count.severity, count.code, rest, {}, {}});
    }
  }
  return std::exchange(findings_, {});
}

}  // namespace keyroute
