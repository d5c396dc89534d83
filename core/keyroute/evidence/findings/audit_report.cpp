#include <keyroute/evidence/findings/audit_report.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

namespace keyroute::audit {

bool Topic::has(Case what) const {
  return std::ranges::any_of(findings, [&](const TypedFinding& each) { return each.is(what); });
}

Grade Report::worst() const {
  Grade grade = mended || topics.empty() ? Grade::Ok : topics.front().grade;
  const auto count = [&](const TypedFinding& finding) {
    grade = finding.change == Change::Known ? grade : std::max(grade, gradeOf(finding.severity));
  };
  for (const Topic& topic : topics) {
    std::ranges::for_each(topic.findings, count);
  }
  std::ranges::for_each(findings, count, &SharedFinding::finding);
  return grade;
}

void Report::rank() {
  std::map<std::string_view, Grade> ofJoins;
  for (const SharedFinding& shared : findings) {
    for (const std::string& name : isAboutJoin(shared) ? shared.topics : std::span<const std::string>()) {
      ofJoins[name] = std::max(ofJoins[name], gradeOf(shared.finding.severity));
    }
  }
  for (Topic& topic : topics) {
    const Grade own = topic.findings.empty() ? Grade::Ok : gradeOf(topic.findings.front().severity);
    const auto join = ofJoins.find(topic.name());
    topic.grade = std::max({topic.grade, own, join != ofJoins.end() ? join->second : Grade::Ok});
  }
  // Within a grade, what loses or exposes data comes before what only reorders it.
  const auto harm = [](const Topic& topic) {
    const analysis::Report& report = topic.analysis;
    const analysis::Compaction none;
    const analysis::Compaction& rows = report.compaction ? *report.compaction : none;
    return std::tuple(topic.grade, rows.erasedButLive.value_or(rows.deletedButLive),
                      report.splitKeyCount + (report.logicalKeys ? report.logicalKeys->split : 0));
  };
  std::ranges::sort(topics, [&](const Topic& left, const Topic& right) {
    return harm(left) != harm(right) ? harm(left) > harm(right) : left.name() < right.name();
  });
  std::ranges::stable_sort(findings, std::greater{}, [](const SharedFinding& each) { return each.finding.severity; });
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

bool isAboutJoin(const SharedFinding& shared) {
  const TypedFinding& finding = shared.finding;
  return finding.code == "not-co-partitioned" || finding.is(Case::JoinSharesNoKey) || finding.is(Case::JoinTooSmall);
}

std::optional<std::uint32_t> provenCount(const Topic& topic) {
  if (topic.coverage.partitionCount || topic.analysis.hashes.empty()) {
    return topic.coverage.partitionCount;
  }
  const bool isSure = topic.analysis.established().otherCounts.empty() && !topic.analysis.partitionsAreLowerBound;
  return isSure ? std::optional(topic.analysis.partitions) : std::nullopt;
}

bool countsDiffer(const Topic& one, const Topic& other) {
  return provenCount(one) && provenCount(other) && provenCount(one) != provenCount(other);
}

bool hashesDiffer(const Topic& one, const Topic& other) {
  return !one.analysis.hashes.empty() && !other.analysis.hashes.empty() &&
         !one.analysis.established().hashesLike(other.analysis.established());
}

}  // namespace keyroute::audit
