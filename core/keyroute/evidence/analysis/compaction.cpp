#include <keyroute/evidence/analysis/compaction.hpp>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::analysis {
namespace {

std::string countedKeys(const Compaction& compaction, std::uint64_t keys, std::string_view one, std::string_view many) {
  return fmt::format("{}{} {}", compaction.estimated ? "About " : "", counted(keys, "key"), keys == 1 ? one : many);
}

void findMissedDeletes(const Compaction& compaction, Findings& found) {
  std::string message = countedKeys(compaction, compaction.deletedButLive, "is", "are") +
                        " deleted but still live: the tombstone went to another partition than the value";
  if (compaction.withinClockSkew > 0) {
    message += fmt::format(". For {} of them it is no more than {} ms newer, which clocks may account for",
                           withCommas(compaction.withinClockSkew), withCommas(compaction.clockSkewMs));
  }
  if (compaction.maybeMoved > 0) {
    message +=
        fmt::format(". For {} of them it may only have cleared an older copy", withCommas(compaction.maybeMoved));
  }
  const bool isSure = compaction.repairableKeys() > 0;
  const std::string ask =
      fmt::format("ask the system of record which of them should exist{}",
                  compaction.withinClockSkew > 0 ? ", or give --clock-skew if the clocks agree better" : "");
  found.push_back({isSure ? Severity::Error : Severity::Warning, "deleted-but-live", std::move(message),
                   isSure ? "make the writers hash alike, then send the tombstones that `keyroute audit --repair-list "
                            "FILE` lists"
                          : ask});
}

}  // namespace

std::string describe(const Compaction& compaction) {
  std::vector<std::string> kinds;
  const auto add = [&](std::uint64_t keys, std::string_view kind) {
    if (keys > 0) {
      kinds.push_back(fmt::format("{}{} {}", compaction.estimated ? "about " : "", counted(keys, "key"), kind));
    }
  };
  add(compaction.deletedButLive, "deleted but live");
  add(compaction.staleValues, "with a stale value");
  add(compaction.recreated, "created again");
  add(compaction.undecided, "undecided");
  return fmt::format("{}; {}. Once a tombstone expires, no record shows that its delete was missed.",
                     counted(compaction.tombstones, "tombstone"),
                     kinds.empty() ? "no missed delete or stale value shows" : listInWords(kinds));
}

void findCompaction(const Report& report, Findings& found) {
  if (!report.compaction) {
    return;
  }
  const Compaction& compaction = *report.compaction;
  if (compaction.deletedButLive > 0) {
    findMissedDeletes(compaction, found);
  }
  if (compaction.staleValues > 0) {
    found.push_back({Severity::Warning, "stale-values",
                     countedKeys(compaction, compaction.staleValues, "has", "have") +
                         " an older value on another partition. Compaction never removes it, and a reader may take "
                         "it for the newest",
                     "send a tombstone to the old partition, and only then publish the row again"});
  }
  if (compaction.undecided > 0) {
    found.push_back({Severity::Warning, "delete-undecided",
                     countedKeys(compaction, compaction.undecided, "has", "have") +
                         " a tombstone and a value on different partitions, and no times that say which is newer",
                     "ask the system of record which of them should exist"});
  }
  if (compaction.recreated > 0) {
    found.push_back({Severity::Note, "recreated",
                     countedKeys(compaction, compaction.recreated, "was", "were") +
                         " created again after a tombstone on another partition, and must not be deleted"});
  }
}

Json compactionJson(const Report& report) {
  if (!report.compaction) {
    return {};
  }
  const Compaction& compaction = *report.compaction;
  return {{"tombstones", compaction.tombstones},   {"deletedButLive", compaction.deletedButLive},
          {"staleValues", compaction.staleValues}, {"recreated", compaction.recreated},
          {"undecided", compaction.undecided},     {"withinClockSkew", compaction.withinClockSkew},
          {"maybeMoved", compaction.maybeMoved},   {"clockSkewMs", compaction.clockSkewMs},
          {"estimated", compaction.estimated}};
}

}  // namespace keyroute::analysis
