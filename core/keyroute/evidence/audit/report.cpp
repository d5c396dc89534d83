#include <keyroute/evidence/audit/report.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/report_json.hpp>
#include <keyroute/evidence/audit/detail/drawing_json.hpp>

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
  object["drawing"] = detail::drawingJson(topic);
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
  return report.groups == 0 ? ""
                            : fmt::format(" {}: {} with warnings.", counted(report.groups, "consumer group"),
                                          report.unevenGroups() + report.unlisted.unevenGroups);
}

std::uint64_t unlistedTopics(const Report& report) {
  return std::reduce(report.unlisted.topics.begin(), report.unlisted.topics.end());
}

}  // namespace

Grade Report::worst() const {
  const Grade ofTopics = topics.empty() ? Grade::Ok : topics.front().grade;
  return findings.empty() ? ofTopics : std::max(ofTopics, gradeOf(findings.front().finding.severity));
}

const Topic* Report::findTopic(std::string_view name) const {
  const auto found = std::ranges::find(topics, name, &Topic::name);
  return found == topics.end() ? nullptr : &*found;
}

std::uint64_t Report::topicsWith(Grade grade) const {
  return unlisted.topics[static_cast<std::size_t>(grade)] +
         static_cast<std::uint64_t>(std::ranges::count(topics, grade, &Topic::grade));
}

std::uint64_t Report::unevenGroups() const {
  std::set<std::string_view> uneven;
  for (const SharedFinding& shared : findings) {
    if (shared.group && shared.finding.severity == Severity::Warning) {
      uneven.insert(*shared.group);
    }
  }
  return uneven.size();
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
  std::uint64_t records = report.unlisted.records;
  std::uint64_t partial = report.unlisted.partialTopics;
  for (const Topic& topic : report.topics) {
    records += topic.analysis.total.records;
    partial += topic.coverage.extent() == sources::Extent::Sample ? 1 : 0;
  }
  std::vector<std::string> counts;
  for (const Grade grade : {Grade::Error, Grade::Warning, Grade::Note, Grade::Ok}) {
    if (const std::uint64_t topics = report.topicsWith(grade)) {
      counts.push_back(withCommas(topics) + (grade == Grade::Ok ? " ok" : fmt::format(" with {}s", gradeName(grade))));
    }
  }
  return fmt::format(
      "{} and {}{}{}.{}{}", counted(report.topics.size() + unlistedTopics(report), "topic"), counted(records, "record"),
      counts.empty() ? "" : ": ", listInWords(counts),
      partial > 0 ? fmt::format(" {} read only in part.", counted(partial, "topic was", "topics were")) : "",
      groupsSentence(report));
}

std::string describeUnlisted(const Report& report) {
  std::vector<std::string> parts;
  if (const std::uint64_t topics = unlistedTopics(report)) {
    parts.push_back(fmt::format("the worst {} of {}", withCommas(report.topics.size()),
                                counted(report.topics.size() + topics, "topic")));
  }
  if (const std::uint64_t listed = report.findings.size() + report.soundJoins.size(); report.unlisted.findings > 0) {
    parts.push_back(fmt::format("the worst {} of {} across topics", withCommas(listed),
                                counted(listed + report.unlisted.findings, "finding")));
  }
  return parts.empty() ? "" : fmt::format("A link has room for only {}.", listInWords(parts));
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
  const Unlisted& unlisted = report.unlisted;
  Json object = Json::object();
  object["audit"] = {{"version", 1},
                     {"topics", report.topics.size()},
                     {"findings", report.findings.size()},
                     {"groups", report.groups},
                     {"soundJoins", report.soundJoins}};
  if (!describeUnlisted(report).empty()) {
    object["audit"]["unlisted"] = {{"topics", unlisted.topics},
                                   {"records", unlisted.records},
                                   {"partialTopics", unlisted.partialTopics},
                                   {"findings", unlisted.findings},
                                   {"unevenGroups", unlisted.unevenGroups}};
  }
  object["topics"] = std::move(topics);
  object["findings"] = std::move(findings);
  return object;
}

}  // namespace keyroute::audit
