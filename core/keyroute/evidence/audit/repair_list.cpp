#include <keyroute/evidence/audit/repair_list.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/evidence/dump/summary.hpp>

namespace keyroute::audit {
namespace {

bool lacksRepairs(const Topic& topic) {
  const auto& compaction = topic.analysis.compaction;
  return compaction && !compaction->estimated && compaction->repairableKeys() > 0 && compaction->repairs.empty();
}

/// Why some record of the topic may have gone unseen. Empty if none did.
std::string whyNotWhole(const Topic& topic, const Options& options) {
  const sources::Coverage& coverage = topic.coverage;
  const analysis::Report& report = topic.analysis;
  if (coverage.isIncomplete()) {
    return "is incomplete: " + coverage.faults.text();
  }
  if (coverage.extent() == sources::Extent::Sample) {
    return "was read only in part, as a sample: " + coverage.omissions.text();
  }
  if (coverage.extent() == sources::Extent::Unknown && !options.dumpsAreWhole) {
    return "comes from a dump, which may be a sample. If it holds every record, say so with --dump-is-whole";
  }
  if (report.lostKeys > 0 || report.input.brokenRows > 0 ||
      std::ranges::count(dump::warnings(report.input), Severity::Warning, &Finding::severity) > 0) {
    return "has rows or keys that could not be read";
  }
  if (!report.compaction) {
    return {};
  }
  if (report.compaction->estimated) {
    return "has more keys than fit in memory, so only a sample was kept. Raise --key-memory";
  }
  const config::Topic* const declared = options.file ? options.file->findTopic(topic.name()) : nullptr;
  const bool countIsInDoubt = report.producers.empty() || !report.mainProducer().otherCounts.empty() ||
                              (declared != nullptr && declared->partitioning.partitions.value > report.partitions);
  const bool countIsVouchedFor = coverage.partitionCount || coverage.extent() == sources::Extent::Unknown;
  if (!report.compaction->repairs.empty() && !countIsVouchedFor && countIsInDoubt) {
    return "may have partitions on other brokers. Audit the cluster with -b, or the whole data folder with its "
           "metadata";
  }
  return {};
}

}  // namespace

Result<RepairList> repairList(const Report& report, const Options& options) {
  RepairList list;
  std::uint64_t withheld = 0;
  std::optional<std::uint64_t> closestMs;
  for (const Topic& topic : report.topics) {
    if (topic.coverage.cleanupPolicy && !topic.coverage.isCompacted()) {
      continue;
    }
    if (lacksRepairs(topic)) {
      return fail(
          fmt::format("no repair list is written, because a saved or shared audit does not hold the keys. Audit "
                      "the records of {} again",
                      inQuotes(topic.name())));
    }
    if (const std::string why = whyNotWhole(topic, options); !why.empty()) {
      return fail(fmt::format("no repair list is written, because it could hold a live key. The topic {} {}{}",
                              inQuotes(topic.name()), why,
                              report.topics.size() > 1 ? ". To leave that topic out, choose others with --topic" : ""));
    }
    if (const auto& compaction = topic.analysis.compaction) {
      withheld += compaction->deletedButLive - compaction->repairableKeys() + compaction->undecided;
      closestMs = compaction->closestMs ? std::min(closestMs.value_or(UINT64_MAX), *compaction->closestMs) : closestMs;
      for (const auto& [key, partition] : compaction->repairs) {
        list.lines += json::compact({{"topic", topic.name()},
                                     {"partition", partition},
                                     {"key", isValidUtf8(key) ? Json(key) : Json()},
                                     {"keyHex", toHex(key)}});
        list.lines += '\n';
        ++list.tombstones;
      }
    }
  }
  list.summary =
      fmt::format("The repair list has {} to send{}.", counted(list.tombstones, "tombstone"),
                  withheld > 0 ? fmt::format(", and leaves out {} that may be live", counted(withheld, "key")) : "");
  if (closestMs) {
    list.summary += fmt::format(
        " It holds only while nothing writes these keys, and only if the writers' clocks agree to within {} ms: give "
        "--clock-skew if they may not. keyroute does not apply it.",
        withCommas(*closestMs));
  }
  return list;
}

}  // namespace keyroute::audit
