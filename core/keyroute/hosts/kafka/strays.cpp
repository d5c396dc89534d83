#include <keyroute/hosts/kafka/strays.hpp>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/hosts/limits.hpp>

namespace keyroute::kafka {
namespace {

constexpr std::uint64_t kLogRoundMs = 1000;
constexpr std::size_t kLinesInRound = 10;
/// How long the first line waits for enough keys to name a cause.
constexpr std::uint64_t kFirstLineMs = 3000;
constexpr std::uint64_t kNextLineMs = 60'000;
constexpr std::uint64_t kForgetStrayMs = 600'000;

bool hasRecords(const StrayReport& report) { return report.misplaced + report.refused > 0; }

StrayReport takeRecords(StrayReport& since, const std::optional<Diagnosis>& diagnosis) {
  return {since.topic, since.client, std::exchange(since.misplaced, 0), std::exchange(since.refused, 0), diagnosis};
}

}  // namespace

std::string describe(const StrayReport& stray) {
  const std::string misplaced = fmt::format("misplaced {}", counted(stray.misplaced, "record"));
  const std::string refused = fmt::format("had {} refused", counted(stray.refused, "record"));
  const std::string both = stray.misplaced == 0 ? refused : fmt::format("{} and {}", misplaced, refused);
  return fmt::format("client {} {} on topic {}. Its keys {}", inQuotes(stray.client, limits::kKafkaClientBytes),
                     stray.refused == 0 ? misplaced : both, inQuotes(stray.topic, limits::kNameBytes),
                     stray.diagnosis ? printable(stray.diagnosis->cause) : "are too few so far to name its hash");
}

void Strays::Stray::add(std::uint64_t misplaced, std::uint64_t refused) {
  for (StrayReport* report : {&unlogged, &unreported}) {
    report->misplaced += misplaced;
    report->refused += refused;
  }
}

Strays::Stray* Strays::note(std::string_view topic, std::string_view client, Expectation expected,
                            std::uint64_t nowMs) {
  std::pair<std::string, std::string> key(topic, client);
  auto entry = strays_.find(key);
  if (entry == strays_.end()) {
    if (strays_.size() >= limits::kKafkaStrays) {
      return nullptr;
    }
    const StrayReport blank{key.first, key.second};
    entry = strays_.emplace(std::move(key), Stray{Evidence(expected), {}, blank, blank, 0, nowMs + kFirstLineMs}).first;
  }
  Stray& stray = entry->second;
  if (stray.evidence.expected() != expected) {
    stray.evidence = Evidence(expected);
    stray.diagnosis.reset();
  }
  stray.lastSeenMs = nowMs;
  return &stray;
}

std::vector<std::string> Strays::takeLogLines(std::uint64_t nowMs) {
  std::vector<std::string> lines;
  if (nowMs < nextLogMs_) {
    return lines;
  }
  nextLogMs_ = nowMs + kLogRoundMs;
  for (auto& [key, stray] : strays_) {
    const bool due = nowMs >= stray.logAtMs || (stray.diagnosis && !stray.loggedDiagnosis);
    if (due && hasRecords(stray.unlogged) && lines.size() < kLinesInRound) {
      lines.push_back(describe(takeRecords(stray.unlogged, stray.diagnosis)));
      stray.logAtMs = nowMs + kNextLineMs;
      stray.loggedDiagnosis = stray.diagnosis.has_value();
      // The client may change, so each line has keys of its own, once there have been enough.
      if (stray.evidence.full()) {
        stray.evidence = Evidence(stray.evidence.expected());
      }
    }
  }
  std::erase_if(strays_, [&](const auto& entry) { return nowMs > entry.second.lastSeenMs + kForgetStrayMs; });
  return lines;
}

std::vector<StrayReport> Strays::takeReports() {
  std::vector<StrayReport> reports;
  for (auto& [key, stray] : strays_) {
    if (hasRecords(stray.unreported)) {
      reports.push_back(takeRecords(stray.unreported, stray.diagnosis));
    }
  }
  return reports;
}

}  // namespace keyroute::kafka
