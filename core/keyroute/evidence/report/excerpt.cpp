#include <keyroute/evidence/report/excerpt.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/evidence/report/sentences.hpp>
#include <keyroute/evidence/report/wording.hpp>

namespace keyroute::audit {
namespace {

/// More would not be read in a chat.
constexpr std::size_t kBriefedEntries = 20;

Severity severityOf(Grade grade) {
  if (grade == Grade::Error) {
    return Severity::Error;
  }
  return grade == Grade::Warning ? Severity::Warning : Severity::Note;
}

}  // namespace

Report excerptOf(const Topic& topic, const Report* audit) {
  Report excerpt{{topic}};
  if (audit == nullptr) {
    return excerpt;
  }
  // One that names no topic is about the reading, and so bears on all.
  excerpt.findings = collectIf(audit->findings, [&](const SharedFinding& shared) {
    return shared.topics.empty() || std::ranges::count(shared.topics, topic.name()) > 0;
  });
  excerpt.unlisted.findings = audit->unlisted.findings;
  return excerpt;
}

Report worstOf(const Report& report, std::size_t most) {
  const auto first = [](const auto& entries, std::size_t count) {
    return collect(firstFew(entries, count), std::identity());
  };
  Report worst{first(report.topics, most), first(report.findings, most), {}, report.groups, report.unlisted};
  worst.soundJoins = first(report.soundJoins, most - worst.findings.size());
  worst.mended = report.mended;
  Unlisted& unlisted = worst.unlisted;
  for (const Topic& topic : std::span(report.topics).subspan(worst.topics.size())) {
    ++unlisted.topics[static_cast<std::size_t>(topic.grade)];
    unlisted.records += topic.analysis.total.records;
    unlisted.partialTopics += topic.coverage.extent() == sources::Extent::Sample ? 1U : 0U;
  }
  unlisted.findings +=
      report.findings.size() + report.soundJoins.size() - worst.findings.size() - worst.soundJoins.size();
  unlisted.unevenGroups += report.unevenGroups() - worst.unevenGroups();
  return worst;
}

Findings findingsOfExcerpt(const Report& excerpt) {
  const Topic& topic = excerpt.topics.front();
  Findings found(topic.findings.begin(), topic.findings.end());
  for (const SharedFinding& shared : excerpt.findings) {
    found.push_back(shared.finding);
  }
  std::ranges::stable_sort(found, std::greater{}, &Finding::severity);
  return found;
}

Brief briefOf(const Report& report) {
  Brief brief{.headline = headline(report)};
  std::size_t more = report.findings.size() - std::min(report.findings.size(), kBriefedEntries);
  for (const Topic& topic : report.topics) {
    if (topic.grade == Grade::Ok) {
      break;
    }
    if (brief.findings.size() == kBriefedEntries) {
      ++more;
      continue;
    }
    brief.findings.push_back({severityOf(topic.grade), "", fmt::format("{}: {}", topic.name(), topic.summary),
                              topic.findings.empty() ? "" : topic.findings.front().fix});
  }
  for (const SharedFinding& shared : firstFew(report.findings, kBriefedEntries)) {
    brief.findings.push_back(shared.finding);
  }
  std::ranges::stable_sort(brief.findings, std::greater{}, &Finding::severity);
  if (report.mended) {
    brief.facts.push_back(describeChanges(report));
  }
  if (more > 0) {
    brief.facts.push_back(fmt::format("The HTML report has {} more.", withCommas(more)));
  }
  if (std::string unlisted = describeUnlisted(report); !unlisted.empty()) {
    brief.facts.push_back(std::move(unlisted));
  }
  return brief;
}

Brief briefOfExcerpt(const Report& excerpt) {
  const analysis::Report& report = excerpt.topics.front().analysis;
  Brief brief{excerpt.topics.front().name(), analysis::headline(report), findingsOfExcerpt(excerpt)};
  if (report.attribution.writers.size() > 1) {
    for (const analysis::Writer* writer : report.attribution.toShow(analysis::kChartedWriters)) {
      brief.facts.push_back(fmt::format("From {}: {}, {}.", analysis::nameWriter(report.attribution, *writer),
                                        counted(writer->records, "record"),
                                        analysis::describeHashing(report, *writer)));
    }
  }
  for (const analysis::Moment& moment : analysis::moments(report)) {
    brief.facts.push_back(fmt::format("{}: {}", formatDate(moment.timeMs), moment.what));
  }
  return brief;
}

}  // namespace keyroute::audit
