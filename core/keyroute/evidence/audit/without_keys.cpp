#include <keyroute/evidence/audit/without_keys.hpp>

#include <algorithm>
#include <array>

#include <keyroute/evidence/analysis/redaction.hpp>
#include <keyroute/evidence/analysis/wording.hpp>

namespace keyroute::audit {
namespace {

/// A topic's findings that quote only names. Any other loses what it quotes, so a new kind is safe until it is listed.
constexpr std::array<std::string_view, 8> kQuotingNames{"several-topics", "stray-client",        "stray-writer",
                                                        "label-unusable", "partitioner-differs", "count-differs",
                                                        "hot-partition",  "topic-undeclared"};

/// From the first quotation mark to the last, since a quoted row may hold one itself. An apostrophe opens nothing.
void dropQuotations(std::string& text) {
  const std::size_t single = text.starts_with('\'') ? 0 : text.find(" '");
  const std::size_t first = std::min(text.find('"'), single == 0 || single == std::string::npos ? single : single + 1);
  if (first != std::string::npos) {
    const std::size_t last = text.find_last_of("\"'");
    text.replace(first, last > first ? last + 1 - first : std::string::npos, "(not shown)");
  }
}

void dropQuotations(Finding& finding) {
  dropQuotations(finding.message);
  // Our own command for a new capture quotes nothing of the old one.
  if (finding.fix.find("kcat -b BROKER") == std::string::npos) {
    dropQuotations(finding.fix);
  }
}

void applyRenamings(std::string& text, const analysis::Renamings& renamings) {
  for (const auto& [before, after] : renamings) {
    for (std::size_t at = text.find(before); at != std::string::npos; at = text.find(before, at + after.size())) {
      text.replace(at, before.size(), after);
    }
  }
}

void dropKeys(Topic& topic) {
  analysis::Report& report = topic.analysis;
  const analysis::Renamings renamings = analysis::numberDoubtfulWriters(report);
  analysis::numberKeys(report);
  if (report.compaction) {
    report.compaction->repairs.clear();
  }
  dropQuotations(report.input.source);
  report.input = {.source = report.input.source,
                  .topic = report.input.topic,
                  .records = report.input.records,
                  .brokenRows = report.input.brokenRows,
                  .abortedRecords = report.input.abortedRecords,
                  .whyKeysLost = report.input.whyKeysLost};
  topic.coverage.summary = report.input;
  for (std::string& fault : topic.coverage.faults.first) {
    dropQuotations(fault);
  }
  applyRenamings(topic.summary, renamings);
  for (Finding& finding : topic.findings) {
    applyRenamings(finding.message, renamings);
    if (finding.code == "hot-partition") {
      const Findings reworded = analysis::findings(report);
      const auto same = std::ranges::find(reworded, finding.code, &Finding::code);
      finding.message = same != reworded.end() ? same->message : "A partition holds far more than its share";
    } else if (finding.code == "dump-broken-rows") {
      finding.message.resize(std::min(finding.message.size(), finding.message.find(". Line")));
    }
    if (std::ranges::count(kQuotingNames, finding.code) == 0) {
      dropQuotations(finding);
    }
  }
}

}  // namespace

Report withoutKeys(Report report) {
  std::ranges::for_each(report.topics, dropKeys);
  for (SharedFinding& shared : report.findings) {
    // A remark on the reading may quote a file. Joins and groups are judged from figures.
    if (shared.topics.empty() && !shared.group) {
      dropQuotations(shared.finding);
    }
  }
  return report;
}

}  // namespace keyroute::audit
