#include <keyroute/evidence/dump/summary.hpp>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/format.hpp>

namespace keyroute::dump {
namespace {

Finding brokenRowsWarning(const Summary& summary) {
  const BrokenRow& first = summary.firstBrokenRows.front();
  std::string message =
      fmt::format("{} could not be read and {} left out. Line {}: {}", counted(summary.brokenRows, "row"),
                  summary.brokenRows == 1 ? "is" : "are", first.line, first.why);
  for (std::size_t i = 1; i < summary.firstBrokenRows.size(); ++i) {
    const BrokenRow& row = summary.firstBrokenRows[i];
    message +=
        fmt::format(". Line {}: {}", row.line, row.why == summary.firstBrokenRows[i - 1].why ? "likewise" : row.why);
  }
  return {Severity::Warning, "dump-broken-rows", std::move(message), {}, detail::atLine(first.line)};
}

}  // namespace

Findings warnings(const Summary& summary) {
  Findings found;
  const std::string recapture = "capture the topic with: " + captureCommand(summary.topic);
  if (!summary.firstBrokenRows.empty()) {
    found.push_back(brokenRowsWarning(summary));
  }
  if (summary.lostKeys > 0) {
    found.push_back(
        {Severity::Warning, "dump-keys-lost",
         fmt::format("The export lost key bytes in {} of {}, first on line {}{}. Those keys cannot be hashed",
                     withCommas(summary.lostKeys), counted(summary.records, "row"), summary.firstLostKeyLine,
                     summary.whyKeysLost.empty() ? "" : ": " + summary.whyKeysLost),
         recapture, detail::atLine(summary.firstLostKeyLine)});
  }
  if (summary.unreadTimes > 0) {
    found.push_back(
        {Severity::Warning, "dump-times-unread",
         fmt::format("The time of {} could not be read, so a resize or a change of client may go undated. Line {}: {}",
                     counted(summary.unreadTimes, "row"), summary.firstUnreadTime.line, summary.firstUnreadTime.why),
         "write times as 2025-10-09 08:53:20, or as milliseconds since 1970",
         detail::atLine(summary.firstUnreadTime.line)});
  }
  if (summary.doubtfulNulls > 0) {
    found.push_back({Severity::Note, "dump-nulls-doubtful",
                     fmt::format("{} taken to have no key, but this format writes an empty key or the word null the "
                                 "same way, and clients route those differently",
                                 counted(summary.doubtfulNulls, "row is", "rows are")),
                     recapture});
  }
  found.insert(found.end(), summary.remarks.begin(), summary.remarks.end());
  return found;
}

}  // namespace keyroute::dump
