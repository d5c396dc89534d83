#include <keyroute/evidence/audit/run.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/evidence/assignment/assignment.hpp>
#include <keyroute/evidence/assignment/wording.hpp>

namespace keyroute::audit {

namespace {

Findings findingsOfGroup(const tables::Snapshot& snapshot, const std::string& name) {
  const Result<assignment::Report> group = assignment::examine({.group = name}, snapshot);
  if (!group) {
    return {{Severity::Note, "group-unjudged", fmt::format("Group {}: {}", inQuotes(name), group.error().message)}};
  }
  Findings findings = assignment::balanceFindings(*group);
  if (group->verdict == assignment::Verdict::Rebalancing || group->verdict == assignment::Verdict::Incomplete) {
    const std::string headline = assignment::headline({.group = name, .verdict = group->verdict});
    findings.push_back({Severity::Note, "group-unjudged", headline.substr(0, headline.size() - 1)});
  }
  return findings;
}

void addGroups(const tables::Snapshot& snapshot, const Options& options, Report& report) {
  for (const auto& [name, facts] : snapshot.groups) {
    const std::vector<std::string> topics = keysOf(facts.positions);
    const bool isChosen = options.patterns.empty() ||
                          std::ranges::any_of(topics, [&](const std::string& topic) { return options.wants(topic); });
    if (!isChosen || (facts.members.empty() && topics.empty() && facts.state != tables::GroupState::Rebalancing)) {
      continue;
    }
    ++report.groups;
    for (Finding& finding : findingsOfGroup(snapshot, name)) {
      report.findings.push_back({.finding = std::move(finding), .topics = topics, .group = name});
    }
  }
  for (const Finding& remark : snapshot.remarks) {
    report.findings.push_back({.finding = remark});
  }
  std::ranges::stable_sort(report.findings, std::greater{},
                           [](const SharedFinding& each) { return each.finding.severity; });
}

}  // namespace

Run::Run(const Options& options)
    : options_(options),
      audit_(options),
      suggester_(options.patterns.empty() ? std::string_view() : options.patterns.front()) {}

sources::TopicSink Run::sink() {
  const auto wants = [this](std::string_view topic) {
    audit_.meet(topic);
    const bool wanted = options_.wants(topic) && options_.isInShard(topic);
    hasOtherShards_ = hasOtherShards_ || (!wanted && options_.wants(topic));
    if (!wanted && passedOver_.size() < limits::kDumpTopics) {
      suggester_.consider(passedOver_.emplace_back(topic));
    }
    return wanted;
  };
  const auto close = [this](sources::Coverage coverage) {
    audit_.close(std::move(coverage));
    while (audit_.step()) {
    }
  };
  return {.wants = wants,
          .named = options_.namedTopics(),
          .add = [this](std::span<const dump::Record> records) { audit_.add(records); },
          .finish = close};
}

Result<Report> Run::finish(const Findings& remarks, bool skipsGroups) {
  Report report = audit_.finish(remarks);
  if (!skipsGroups) {
    addGroups(snapshot_, options_, report);
  }
  if (!report.topics.empty() || report.groups > 0 || hasOtherShards_) {
    return report;
  }
  if (options_.patterns.empty() && !passedOver_.empty()) {
    return fail("every topic is excluded");
  }
  if (!options_.patterns.empty()) {
    return fail(fmt::format("no topic matches {}; {}", inQuotes(options_.patterns.front()),
                            suggester_.question("* stands for any text")));
  }
  return fail(snapshot_.empty() ? "there is no topic to audit"
                                : "there are no records and no group with members. For counts, use `keyroute analyze`");
}

}  // namespace keyroute::audit
