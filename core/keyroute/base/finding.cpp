#include <keyroute/base/finding.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>

namespace keyroute {

std::string_view severityName(Severity severity) {
  constexpr std::array<std::string_view, 6> kNames{"note", "warning", "error", "safe", "caution", "breaking"};
  return kNames[static_cast<std::size_t>(severity)];
}

bool hasFault(const Findings& findings) {
  return std::ranges::any_of(findings, [](const Finding& finding) {
    return finding.severity == Severity::Error || finding.severity == Severity::Breaking;
  });
}

void sortByPlace(Findings& findings) {
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) { return std::pair(finding.place.line, finding.place.column); });
}

std::string describePlace(const Place& place, std::string_view fileName) {
  if (place.line == 0) {
    return std::string(fileName);
  }
  if (place.column == 0) {
    return fmt::format("{}:{}", fileName, place.line);
  }
  return fmt::format("{}:{}:{}", fileName, place.line, place.column);
}

std::string describe(const Finding& finding, std::string_view fileName) {
  std::string text = describePlace(finding.place, fileName) + ": ";
  if (!finding.place.path.empty()) {
    text += finding.place.path + ": ";
  }
  text += finding.message;
  if (!finding.fix.empty()) {
    text += "; " + finding.fix;
  }
  return printable(text);
}

std::string describeFirst(const Findings& findings, std::string_view fileName) {
  constexpr std::size_t kShown = 5;
  std::string text;
  for (std::size_t index = 0; index < std::min(findings.size(), kShown); ++index) {
    text += (index == 0 ? "" : "; ") + describe(findings[index], fileName);
  }
  if (findings.size() > kShown) {
    text += fmt::format("; and {} more", findings.size() - kShown);
  }
  return text;
}

}  // namespace keyroute
