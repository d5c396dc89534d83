#include "cli/report/audit_report.hpp"

#include <array>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/analysis/wording.hpp>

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

void printAuditedTopic(const audit::Topic& topic) {
  printLine();
  printLine({{topic.name(), Style::Bold}, ": ", gradeCell(topic.grade)});
  if (topic.analysis.total.records > 0) {
    printParagraph(analysis::headline(topic.analysis), 2);
  }
  for (const Finding& finding : topic.findings) {
    printRemark(finding, 2);
  }
  if (topic.analysis.compaction) {
    printParagraph("Compaction: " + analysis::describe(*topic.analysis.compaction), 2);
  }
  if (topic.analysis.attribution.writers.size() > 1) {
    printWriters(topic.analysis, 4);
  }
}

}  // namespace

void printAudit(const audit::Report& report) {
  printParagraph({audit::headline(report), Style::Bold});
  if (!report.topics.empty()) {
    printRanking(report);
  }
  if (!report.findings.empty() || !report.soundJoins.empty()) {
    printLine();
    printLine({{"Across topics", Style::Bold}});
  }
  for (const audit::SharedFinding& shared : report.findings) {
    printRemark(shared.finding, 2);
  }
  for (const std::string& sentence : report.soundJoins) {
    printParagraph({sentence, Style::Good}, 2);
  }
  std::size_t detailed = 0;
  for (const audit::Topic& topic : report.topics) {
    const bool hasMore = !topic.findings.empty() || topic.analysis.splitKeyCount > 0 || topic.analysis.compaction;
    if ((hasMore || report.topics.size() == 1) && ++detailed <= kDetailedTopics) {
      printAuditedTopic(topic);
    }
  }
  if (detailed > kDetailedTopics) {
    printLine();
    printParagraph({fmt::format("For the details of {} more, use --topic, --html or --json.",
                                withCommas(detailed - kDetailedTopics)),
                    Style::Dim});
  }
}

}  // namespace keyroute::cli
