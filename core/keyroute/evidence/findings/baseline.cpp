#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include <keyroute/base/text.hpp>
#include <keyroute/evidence/findings/audit_report.hpp>

namespace keyroute::audit {
namespace {

/// A finding, with what tells it from another of its code and subject.
struct Entry {
  const TypedFinding* finding = nullptr;
  std::string_view client;  ///< Of the hash that it is about.
  std::set<std::string> writers;
  bool isFound = false;
};

using Entries = std::multimap<std::pair<std::string, std::string>, Entry>;

Entry entryOf(const TypedFinding& finding, const Topic* topic) {
  Entry entry{&finding};
  if (topic != nullptr && finding.fields && finding.fields->hash) {
    const analysis::Report& report = topic->analysis;
    entry.client = report.hashes[*finding.fields->hash].likeliest().name;
    for (const analysis::Writer& writer : report.attribution.writers) {
      // A producer id, and so the number that stands for a hidden name, changes from one night to the next.
      if (writer.stray == true && writer.name && report.attribution.by.header && !writer.isNumbered &&
          std::ranges::count(writer.hashes, *finding.fields->hash) > 0) {
        entry.writers.insert(*writer.name);
      }
    }
  }
  return entry;
}

std::string subjectOf(const SharedFinding& shared) {
  std::vector<std::string> topics = shared.topics;
  std::ranges::sort(topics);
  return shared.group ? "group " + *shared.group : listInWords(topics);
}

bool gotWorse(const Entry& before, const Entry& now) {
  if (now.finding->severity != before.finding->severity || !before.finding->fields || !now.finding->fields) {
    return now.finding->severity > before.finding->severity;
  }
  // A fault that is left alone splits a few more keys each night, and a sample varies. One more live row always counts.
  constexpr std::uint64_t kNoise = 10;
  const std::uint64_t was = before.finding->fields->count;
  const bool countsRows = now.finding->is(Case::ErasedButLive) || now.finding->is(Case::DeletedButLive);
  return now.finding->fields->count > (countsRows ? was : was + (was / 2) + kNoise) ||
         (!before.writers.empty() && !std::ranges::includes(before.writers, now.writers));
}

}  // namespace

void compareWithBaseline(Report& report, const Report& baseline) {
  std::set<std::string_view> read;
  for (const Topic& topic : report.topics) {
    read.insert(topic.coverage.isIncomplete() ? std::string_view() : topic.name());
  }
  Entries known;
  const auto remember = [&](std::string subject, Entry entry, bool wasRead) {
    entry.isFound = !wasRead;
    known.emplace(std::pair(std::move(subject), entry.finding->code), std::move(entry));
  };
  for (const Topic& topic : baseline.topics) {
    for (const TypedFinding& finding : topic.findings) {
      remember(topic.name(), entryOf(finding, &topic), read.contains(topic.name()));
    }
  }
  for (const SharedFinding& shared : baseline.findings) {
    const bool wasRead =
        std::ranges::all_of(shared.topics, [&](const std::string& name) { return read.contains(name); });
    remember(subjectOf(shared), entryOf(shared.finding, nullptr), shared.group ? report.groups > 0 : wasRead);
  }
  const auto mark = [&](const std::string& subject, TypedFinding& finding, const Topic* topic) {
    const Entry now = entryOf(finding, topic);
    finding.change = Change::New;
    for (auto [at, end] = known.equal_range({subject, finding.code}); at != end; ++at) {
      if (Entry& before = at->second; before.client.empty() || before.client == now.client) {
        before.isFound |= finding.severity > Severity::Note;
        finding.change = std::max(*finding.change, gotWorse(before, now) ? Change::Worse : Change::Known);
      }
    }
  };
  for (Topic& topic : report.topics) {
    std::ranges::for_each(topic.findings, [&](TypedFinding& finding) { mark(topic.name(), finding, &topic); });
  }
  for (SharedFinding& shared : report.findings) {
    mark(subjectOf(shared), shared.finding, nullptr);
  }
  report.mended.emplace();
  for (const auto& [key, before] : known) {
    if (!before.isFound && before.finding->severity > Severity::Note) {
      report.mended->push_back({key.first, key.second});
    }
  }
}

}  // namespace keyroute::audit
