#pragma once

#include <string>
#include <vector>

#include <keyroute/base/finding.hpp>

namespace keyroute {

/// A finding as it is pasted into a chat or a ticket. Any part may be empty, and any may quote the user.
struct Brief {
  std::string subject;  ///< Such as a topic's name.
  std::string headline;
  Findings findings;  ///< Worst first.
  std::vector<std::string> facts;
  std::string command;  ///< That gives the same answer.
};

[[nodiscard]] std::string asText(const Brief& brief);

/// A word that Markdown, or a site's links and mentions, would act on is set as code.
[[nodiscard]] std::string asMarkdown(const Brief& brief);

}  // namespace keyroute
