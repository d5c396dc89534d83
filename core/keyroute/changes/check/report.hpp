#pragma once

#include <string>
#include <string_view>

#include <keyroute/base/finding.hpp>

namespace keyroute::check {

/// The findings counted by severity, gravest first: `1 error and 2 warnings`. Gives `none` if there are none.
[[nodiscard]] std::string tally(const Findings& findings, std::string_view none = "no problems found");

/// One sentence on a check that ran this many of the file's own tests.
[[nodiscard]] std::string summarise(const Findings& findings, std::size_t tests);

/// A GitHub Actions workflow command that shows the finding beside its line. One line, whatever the finding quotes.
[[nodiscard]] std::string githubAnnotation(const Finding& finding, std::string_view fileName);

}  // namespace keyroute::check
