#include <keyroute/evidence/audit/report.hpp>

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/report_json.hpp>

namespace keyroute::audit {
namespace {

Json auditedTopicJson(const Topic& topic) {
  Json object = {{"topic", topic.name()}, {"severity", gradeName(topic.grade)}, {"summary", topic.summary}};
  object.update(analysis::toJson(topic.analysis));
  object["coverage"] = sources::toJson(topic.coverage);
  object["findings"] = Json::array();
  for (const Finding& finding : topic.findings) {
    object["findings"].push_back(json::toJson(finding));
  }
  return object;
}

Json sharedFindingJson(const SharedFinding& shared) {
  Json object = json::toJson(shared.finding);
  object["topics"] = shared.topics;
  if (shared.group) {
    object["group"] = *shared.group;
  }
  if (shared.join) {
    object["keys"] = shared.join->keysApart;
    object["sharedKeys"] = shared.join->sharedKeys;
    object["estimated"] = shared.join->estimated;
  }
  return object;
}

std::string groupsSentence(const Report& report) {
  std::set<std::string_view> uneven;
  for (const SharedFinding& shared : report.findings) {
    if (shared.group && shared.finding.severity == Severity::Warning) {
      uneven.insert(*shared.group);
    }
  }
  return report.groups == 0
             ? ""
             : fmt::format(" {}: {} with warnings.", counted(report.groups, "consumer group"), uneven.size());
}

}  // namespace

Grade Report::worst() const {
  const Grade ofTopics = topics.empty() ? Grade::Ok : topics.front().grade;
  return findings.empty() ? ofTopics : std::max(ofTopics, gradeOf(findings.front().finding.severity));
}

Grade gradeOf(Severity severity) {
  if (severity == Severity::Note) {
    return Grade::Note;
  }
  return severity == Severity::Warning ? Grade::Warning : Grade::Error;
}

std::string_view gradeName(Grade grade) {
  constexpr std::array<std::string_view, 4> kNames{"ok", "note", "warning", "error"};
  return kNames[static_cast<std::size_t>(grade)];
}

std::string headline(const Report& report) {
  std::uint64_t records = 0;
  std::uint64_t partial = 0;
  for (const Topic& topic : report.topics) {
    records += topic.analysis.total.records;
    partial += topic.coverage.extent() == sources::Extent::Sample ? 1 : 0;
  }
  std::vector<std::string> counts;
  for (const Grade grade : {Grade::Error, Grade::Warning, Grade::Note, Grade::Ok}) {
    if (const auto topics = static_cast<std::uint64_t>(std::ranges::count(report.topics, grade, &Topic::grade))) {
      counts.push_back(withCommas(topics) + (grade == Grade::Ok ? " ok" : fmt::format(" with {}s", gradeName(grade))));
    }
  }
  return fmt::format(
      "{} and {}{}{}.{}{}", counted(report.topics.size(), "topic"), counted(records, "record"),
      counts.empty() ? "" : ": ", listInWords(counts),
      partial > 0 ? fmt::format(" {} read only in part.", counted(partial, "topic was", "topics were")) : "",
      groupsSentence(report));
}

Json toJson(const Report& report) {
  Json topics = Json::array();
  for (const Topic& topic : report.topics) {
    topics.push_back(auditedTopicJson(topic));
  }
  Json findings = Json::array();
  for (const SharedFinding& shared : report.findings) {
    findings.push_back(sharedFindingJson(shared));
  }
  Json object = Json::object();
  object["topics"] = std::move(topics);
  object["findings"] = std::move(findings);
  return object;
}

}  // namespace keyroute::audit
