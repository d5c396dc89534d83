#include "cli/report/audit_report.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/report/sentences.hpp>
#include <keyroute/evidence/report/wording.hpp>

#include "cli/report/analysis_report.hpp"
#include "cli/support/terminal.hpp"

namespace keyroute::cli {
namespace {

/// More would scroll the ranking out of reach.
constexpr std::size_t kDetailedTopics = 20;

Span gradeCell(audit::Grade grade) {
  constexpr std::array kStyles{Style::Good, Style::Accent, Style::Caution, Style::Bad};
  return {audit::gradeName(grade), kStyles[static_cast<std::size_t>(grade)]};
}

void printRanking(const audit::Report& report) {
  std::vector<Line> rows{{"", {"topic", Style::Dim}, {"partitions", Style::Dim}, {"records", Style::Dim}}};
  for (const audit::Topic& topic : report.topics) {
    const analysis::Report& found = topic.analysis;
    const std::string count = withCommas(found.partitions) + (found.partitionsAreLowerBound ? "+" : "");
    rows.push_back({gradeCell(topic.grade), topic.name(), found.partitions > 0 ? count : "?",
                    withCommas(found.total.records), topic.summary});
  }
  printLine();
  printTable(rows, "llrr");
}

void printAuditedTopic(const audit::Topic& topic, bool explains) {
  const analysis::Report& report = topic.analysis;
  printLine();
  printLine({{topic.name(), Style::Bold}, ": ", gradeCell(topic.grade)});
  // A finding on a stray says all that the headline would.
  if (report.total.records > 0 && (explains || std::ranges::none_of(report.hashes, &analysis::FittedHash::isAtFault))) {
    printParagraph(analysis::headline(report), 2);
  }
  for (const audit::TypedFinding& finding : topic.findings) {
    printRemark(finding, 2, finding.change == audit::Change::Known);
  }
  if (report.compaction) {
    printParagraph("Compaction: " + analysis::describe(*report.compaction), 2);
  }
  if (report.attribution.writers.size() > 1) {
    printWriters(report, 4);
  }
  if (explains && !report.hashes.empty()) {
    printHashes(report, 4);
  }
}

/// Each code once, for the first topic that has it.
void printFoldedNotes(std::span<const audit::Topic> topics) {
  constexpr std::size_t kNamedTopics = 8;
  std::map<std::string, std::pair<Finding, std::vector<std::string>>> byCode;
  for (const audit::Topic& topic : topics) {
    for (const Finding& finding : topic.findings) {
      byCode.try_emplace(finding.code, finding, std::vector<std::string>())
          .first->second.second.push_back(topic.name());
    }
  }
  if (!byCode.empty()) {
    printSection("Notes");
  }
  for (auto& [code, note] : byCode) {
    auto& [first, names] = note;
    first.message = names.front() + ": " + first.message;
    if (names.size() > 1) {
      first.message += ". Likewise " + listSome({names.begin() + 1, names.end()}, kNamedTopics);
    }
    printRemark(first, 2);
  }
}

}  // namespace

void printAudit(const audit::Report& report, bool explains) {
  if (report.mended) {
    printParagraph({audit::describeChanges(report), Style::Bold});
    for (const std::string& change : audit::listChanges(report)) {
      printParagraph(change, 2);
    }
    printLine();
  }
  printParagraph({audit::headline(report), Style::Bold});
  if (!report.topics.empty()) {
    printRanking(report);
  }
  if (!report.findings.empty() || !report.soundJoins.empty()) {
    printSection("Across topics");
  }
  for (const audit::SharedFinding& shared : report.findings) {
    printRemark(shared.finding, 2, shared.finding.change == audit::Change::Known);
  }
  for (const std::string& sentence : report.soundJoins) {
    printParagraph({sentence, Style::Good}, 2);
  }
  const auto mild =
      explains || report.topics.size() == 1
          ? report.topics.end()
          : std::ranges::lower_bound(report.topics, audit::Grade::Note, std::greater{}, &audit::Topic::grade);
  const std::span<const audit::Topic> detailed(report.topics.begin(), mild);
  for (const audit::Topic& topic : firstFew(detailed, kDetailedTopics)) {
    printAuditedTopic(topic, explains);
  }
  if (detailed.size() > kDetailedTopics) {
    printLine();
    printParagraph({fmt::format("For the details of {} more, use --topic, --html or --json.",
                                withCommas(detailed.size() - kDetailedTopics)),
                    Style::Dim});
  }
  printFoldedNotes({mild, report.topics.end()});
}

}  // namespace keyroute::cli
