#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace keyroute {

/// The first three grade a file; the last three grade a change between two files.
enum class Severity : std::uint8_t { Note, Warning, Error, Safe, Caution, Breaking };

/// A spot in an input. Lines and columns count from 1, and 0 means unknown.
struct Place {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string path;  ///< Such as `namespaces[0].topics[2].partitions`.
};

/// One problem or remark about an input. The text may quote the user, so front ends escape it.
struct Finding {
  Severity severity = Severity::Error;
  std::string code;  ///< Stable, in kebab case.
  std::string message;
  std::string fix;  ///< Empty when there is no likely one.
  Place place;
};

using Findings = std::vector<Finding>;

[[nodiscard]] std::string_view severityName(Severity severity);

/// True if any finding is an error or a breaking change.
[[nodiscard]] bool hasFault(const Findings& findings);

/// Puts findings in reading order. Those at one place keep their order.
void sortByPlace(Findings& findings);

/// `file:line:column`, leaving out what is unknown.
[[nodiscard]] std::string describePlace(const Place& place, std::string_view fileName);

/// The whole finding on one line, for logs and error bodies.
[[nodiscard]] std::string describe(const Finding& finding, std::string_view fileName);

/// The first five on one line, and how many more there are.
[[nodiscard]] std::string describeFirst(const Findings& findings, std::string_view fileName);

}  // namespace keyroute
