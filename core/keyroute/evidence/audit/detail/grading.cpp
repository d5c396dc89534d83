#include <keyroute/evidence/audit/detail/grading.hpp>

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/redaction.hpp>
#include <keyroute/evidence/analysis/wording.hpp>
#include <keyroute/evidence/audit/detail/claims.hpp>

namespace keyroute::audit::detail {
namespace {

using analysis::Verdict;

/// Folders do not say how many partitions there are, but the hash does, and a dump's gaps are found the same way.
void noteUnreadPartitions(Topic& topic) {
  const analysis::Report& report = topic.analysis;
  if (!report.missingPartitions.empty() && topic.coverage.extent() != sources::Extent::Sample) {
    topic.coverage.omissions.add(fmt::format("the keys were placed on {}, and nothing was given for {}",
                                             counted(report.partitions, "partition"),
                                             sources::namePartitions(report.missingPartitions)));
  }
}

Findings findingsOfTopic(const Options& options, const Topic& topic) {
  const analysis::Report& report = topic.analysis;
  Findings found = sources::findings(topic.coverage);
  for (Finding& finding : analysis::findings(report)) {
    // A small topic is no fault, and its summary says that it is small.
    if (finding.code == "too-few-keys" || finding.code == "count-unknown") {
      continue;
    }
    // These split a key's records from now on, and no setting of a consumer mends that.
    const bool splitsKeys =
        finding.code == "stray-client" || (finding.code == "key-encoding-changed" && report.logicalKeys->split > 0);
    finding.severity = splitsKeys ? Severity::Error : finding.severity;
    found.push_back(std::move(finding));
  }
  if (report.verdict == Verdict::NoPartitions || report.verdict == Verdict::KeysLost) {
    found.push_back({Severity::Warning, "not-judged",
                     report.verdict == Verdict::KeysLost
                         ? "The export lost most keys, so it cannot show how they are placed"
                         : "The input does not say which partition each record is on, so it cannot show a fault",
                     "audit the cluster with -b, or the broker's folder"});
  }
  if (report.total.records == 0 && topic.coverage.fromDumpsOnly) {
    found.push_back(
        {Severity::Note, "empty-dump", "The dump has no records: the topic is empty, or the export failed"});
  }
  findBrokenClaims(options, topic, found);
  std::ranges::stable_sort(found, std::greater{}, &Finding::severity);
  return found;
}

std::string verdictClause(const analysis::Report& report) {
  if (report.keyFormatHint) {
    return "the dump shows its keys decoded";
  }
  std::vector<std::string> hashes;
  for (const analysis::Producer& producer : report.producers) {
    if (std::string name = analysis::shortName(producer); std::ranges::count(hashes, name) == 0) {
      hashes.push_back(std::move(name));
    }
  }
  switch (report.verdict) {
    case Verdict::OneProducer:
      return fmt::format("one hash, {}{}", hashes.front(), report.hashedPart ? ", over a part of the key" : "");
    case Verdict::PartlyExplained:
      return fmt::format("no known hash explains {}", counted(report.unexplainedRecords, "record"));
    case Verdict::Grown:
      return fmt::format("grew from {} to {} partitions", report.growth.front().from, report.growth.back().to);
    case Verdict::SeveralCounts:
      return "one hash on several partition counts";
    case Verdict::Mixed:
      return (report.switches.empty() ? "written by " : "written in turn by ") + listInWords(hashes);
    case Verdict::KeysIgnored:
      return "keys are ignored";
    case Verdict::NoKnownHash:
      return "no known hash";
    case Verdict::TooFewKeys:
      return "too few keys to name a client";
    case Verdict::OnePartition:
      return "all on one partition";
    case Verdict::KeysLost:
      return "the export lost the keys";
    case Verdict::NoKeys:
      return "no record has a key";
    case Verdict::NoRecords:
      return "empty";
    default:
      return "no partitions or no keys to judge by";
  }
}

std::string summariseTopic(const Topic& topic) {
  const analysis::Report& report = topic.analysis;
  const std::string_view about = report.estimate ? "about " : "";
  std::vector<std::string> clauses;
  if (topic.coverage.isIncomplete()) {
    clauses.emplace_back("incomplete");
  }
  if (report.compaction && report.compaction->deletedButLive > 0) {
    clauses.push_back(fmt::format("{}{} still live", report.compaction->estimated ? "about " : "",
                                  counted(report.compaction->deletedButLive, "deleted key is", "deleted keys are")));
  }
  if (report.logicalKeys) {
    clauses.push_back(fmt::format("{}{} in several encodings", about, counted(report.logicalKeys->reencoded, "key")));
  }
  const std::vector<std::string> strays = analysis::describeStrays(report, false);
  clauses.insert(clauses.end(), strays.begin(), strays.end());
  if (strays.empty() && (report.total.records > 0 || topic.coverage.extent() != sources::Extent::Sample)) {
    clauses.push_back(verdictClause(report));
  }
  if (report.splitKeyCount > 0) {
    clauses.push_back(
        fmt::format("{}{} of {} split", about, withCommas(report.splitKeyCount), counted(report.keys, "key")));
  }
  for (const auto& [code, clause] : {std::pair("hot-partition", "a hot partition"),
                                     {"idle-partitions", "idle partitions"},
                                     {"count-unused", "the highest partitions are not in use"},
                                     {"stale-values", "stale values"},
                                     {"count-differs", "the routing file has another count"},
                                     {"partitioner-differs", "the routing file has another partitioner"},
                                     {"topic-undeclared", "not in the routing file"},
                                     {"sample", "read in part"}}) {
    if (std::ranges::count(topic.findings, code, &Finding::code) > 0) {
      clauses.emplace_back(clause);
    }
  }
  if (report.input.brokenRows > 0) {
    clauses.push_back(counted(report.input.brokenRows, "broken row"));
  }
  return fmt::to_string(fmt::join(clauses, "; "));
}

}  // namespace

void gradeTopic(const Options& options, Topic& topic) {
  if (options.hideKeys) {
    analysis::numberKeys(topic.analysis);
  }
  noteUnreadPartitions(topic);
  topic.findings = findingsOfTopic(options, topic);
  topic.grade = topic.findings.empty() ? Grade::Ok : gradeOf(topic.findings.front().severity);
  if (topic.analysis.splitKeyCount > 0) {
    topic.grade = std::max(topic.grade, Grade::Warning);
  } else if (!topic.analysis.growth.empty()) {
    // No key is split yet, but an old one that comes again will be.
    topic.grade = std::max(topic.grade, Grade::Note);
  }
  topic.summary = summariseTopic(topic);
}

void raiseGrade(Topic& topic, Grade grade, const std::string& clause) {
  // One such clause is enough for a line, unless a worse one comes.
  if (grade > topic.grade || (grade == Grade::Error && topic.summary.find("join") == std::string::npos)) {
    topic.summary += "; " + clause;
  }
  topic.grade = std::max(topic.grade, grade);
}

}  // namespace keyroute::audit::detail
