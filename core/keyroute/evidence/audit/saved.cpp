#include <keyroute/evidence/audit/saved.hpp>

#include <algorithm>
#include <set>

#include <keyroute/evidence/audit/detail/saved_fields.hpp>

namespace keyroute::audit {
namespace {

using detail::SavedFields;

Finding savedFinding(const SavedFields& in) {
  return {in.named("severity", Severity::Error, severityName),
          in.text("code"),
          in.text("message"),
          in.has("fix") ? in.text("fix") : "",
          {in.has("line") ? in.partition("line") : 0, in.has("column") ? in.partition("column") : 0,
           in.has("path") ? in.text("path") : ""}};
}

sources::Coverage savedCoverage(const SavedFields& topic, const analysis::Report& report) {
  const SavedFields in = topic.object("coverage");
  const SavedFields drawing = topic.object("drawing");
  const std::string extent = in.text("extent");
  sources::Coverage coverage{
      .topic = report.topic,
      .summary = report.input,
      .partitionCount = in.has("partitionCount") ? std::optional(in.partition("partitionCount")) : std::nullopt,
      .partitionsRead = in.partitions("partitionsRead"),
      .cleanupPolicy = in.has("cleanupPolicy") ? std::optional(in.text("cleanupPolicy")) : std::nullopt,
      .fromDumpsOnly = extent == "unknown",
      .controlBatches = in.count("controlBatches"),
      .openRecords = in.count("openRecords"),
      .omissions = {in.texts("omissions"), drawing.count("omissions")},
      .faults = {in.texts("faults"), drawing.count("faults")}};
  in.expect(coverage.isIncomplete() == in.flag("incomplete"), "incomplete", "contradicts the faults");
  in.expect(
      coverage.extent() == sources::Extent::Sample ? extent == "sample" : extent == "whole" || extent == "unknown",
      "extent", "contradicts what was left out");
  return coverage;
}

/// What the figures alone deserve, by rules so plain that no version will grade them lower.
Grade leastGradeOf(const Topic& topic) {
  const analysis::Report& report = topic.analysis;
  if (report.compaction && report.compaction->repairableKeys() > 0) {
    return Grade::Error;
  }
  const bool isUnsound = report.splitKeyCount > 0 || report.logicalKeys || topic.coverage.isIncomplete() ||
                         report.verdict == analysis::Verdict::KeysIgnored;
  if (isUnsound) {
    return Grade::Warning;
  }
  const bool isRemarkable = report.verdict == analysis::Verdict::Mixed || !report.growth.empty() ||
                            topic.coverage.extent() == sources::Extent::Sample;
  return isRemarkable ? Grade::Note : Grade::Ok;
}

Topic savedTopic(const SavedFields& in) {
  Topic topic{in.named("severity", Grade::Error, gradeName), in.text("summary"), detail::readAnalysis(in)};
  topic.coverage = savedCoverage(in, topic.analysis);
  Grade least = leastGradeOf(topic);
  for (const SavedFields& finding : in.objects("findings")) {
    if (!in.failed()) {
      least = std::max(least, gradeOf(topic.findings.emplace_back(savedFinding(finding)).severity));
    }
  }
  std::ranges::stable_sort(topic.findings, std::greater{}, &Finding::severity);
  in.expect(topic.grade >= least, "severity", "is milder than the topic's figures and findings");
  return topic;
}

SharedFinding savedSharedFinding(const SavedFields& in) {
  SharedFinding shared{savedFinding(in), in.texts("topics")};
  if (in.has("sharedKeys")) {
    shared.join = {in.count("sharedKeys"), in.count("keys"), in.flag("estimated")};
  }
  if (in.has("group")) {
    shared.group = in.text("group");
  }
  return shared;
}

Unlisted savedUnlisted(const SavedFields& in) {
  Unlisted unlisted{{}, in.count("records"), in.count("partialTopics"), in.count("findings"), in.count("unevenGroups")};
  const std::vector<std::uint64_t> topics = in.counts("topics");
  in.expect(topics.size() == unlisted.topics.size(), "topics", "must have a figure for each severity");
  if (!in.failed()) {
    std::ranges::copy(topics, unlisted.topics.begin());
  }
  return unlisted;
}

Report savedReport(const SavedFields& root) {
  const SavedFields head = root.object("audit");
  head.expect(head.count("version") == 1, "version", "is that of a newer keyroute");
  Report report{.soundJoins = head.texts("soundJoins"), .groups = head.count("groups")};
  if (head.has("unlisted")) {
    report.unlisted = savedUnlisted(head.object("unlisted"));
  }
  const std::vector<SavedFields> topics = root.objects("topics");
  const std::vector<SavedFields> findings = root.objects("findings");
  root.expect(topics.size() == head.count("topics"), "topics", "has lost or gained an entry");
  root.expect(findings.size() == head.count("findings"), "findings", "has lost or gained an entry");
  root.expect(!topics.empty() || report.groups > 0, "topics", "is empty");
  std::set<std::string> names;
  for (std::size_t i = 0; i < topics.size() && !root.failed(); ++i) {
    const Topic& topic = report.topics.emplace_back(savedTopic(topics[i]));
    topics[i].expect(names.insert(topic.name()).second, "topic", "is listed twice");
  }
  for (std::size_t i = 0; i < findings.size() && !root.failed(); ++i) {
    report.findings.push_back(savedSharedFinding(findings[i]));
  }
  // `Report::worst` relies on the order.
  root.expect(std::ranges::is_sorted(report.topics, std::greater{}, &Topic::grade), "topics", "must be worst first");
  root.expect(std::ranges::is_sorted(report.findings, std::greater{},
                                     [](const SharedFinding& each) { return each.finding.severity; }),
              "findings", "must be worst first");
  return report;
}

}  // namespace

bool looksSaved(std::string_view head) {
  constexpr std::size_t kOpeningBytes = 1024;
  std::string opening(head.substr(0, kOpeningBytes));
  std::erase_if(opening,
                [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n'; });
  // The second has lost its head, and is better refused for that than read as something else.
  return (opening.starts_with(R"({"audit":{)") && opening.find(R"("groups":)") != std::string::npos) ||
         (opening.starts_with(R"({"topics":[{"topic":)") && opening.find(R"("severity":)") != std::string::npos);
}

tl::expected<Report, Findings> readSaved(std::string bytes) {
  const auto document = json::Document::parse(std::move(bytes));
  if (!document) {
    return tl::unexpected(Findings{document.error()});
  }
  json::Reader reader;
  if (!document->root().isObject()) {
    reader.wrongType(document->root(), "an object");
  }
  Report report = reader.failed() ? Report() : savedReport({reader, document->root()});
  if (reader.failed()) {
    return tl::unexpected(reader.takeProblems());
  }
  return report;
}

}  // namespace keyroute::audit
