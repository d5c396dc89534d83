// Tables of offsets, sizes and groups, and all that is then said of their topics and groups.

#include <cstdlib>

#include <keyroute/base/json/write.hpp>
#include <keyroute/evidence/assignment/assignment.hpp>
#include <keyroute/evidence/assignment/wording.hpp>
#include <keyroute/evidence/tables/counts.hpp>
#include <keyroute/evidence/tables/reader.hpp>

namespace {

/// Larger topics only make each input slower.
constexpr std::uint64_t kMostPartitions = 500;

void checkEveryPartitionIsHeldOnce(const keyroute::assignment::Distribution& distribution) {
  using keyroute::assignment::Basis;
  std::uint64_t left = 0;
  for (const auto& topic : distribution.topics) {
    left += topic.partitions;
  }
  for (const auto& member : distribution.members) {
    left -= member.partitionCount.most;
  }
  const bool isExact = distribution.basis == Basis::Observed || distribution.basis == Basis::Predicted;
  if ((isExact && left != distribution.unowned.partitionCount.most) ||
      distribution.busiest.least > distribution.busiest.most) {
    std::abort();
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keyroute;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  static_cast<void>(tables::isTable(bytes));
  tables::Snapshot snapshot;
  const bool isRead = tables::read(bytes, {"input", "topic"}, snapshot).has_value();
  std::uint64_t partitions = 0;
  for (const auto& topic : snapshot.topics) {
    partitions += topic.second.leastCount();
  }
  if (!isRead || partitions > kMostPartitions) {
    return 0;
  }
  if (const auto counts = tables::countsOf(snapshot, "")) {
    static_cast<void>(json::compact(tables::toJson(*counts)));
  }
  const auto all = assignors::allAssignors();
  for (const auto& group : snapshot.groups) {
    for (const assignment::Change& change :
         {assignment::Change(),
          assignment::Change{7, static_cast<std::uint32_t>(1 + (size % 5)), &all[size % all.size()]}}) {
      if (const auto report = assignment::examine({.group = group.first, .change = change, .key = "key"}, snapshot)) {
        static_cast<void>(json::compact(assignment::toJson(*report)));
        checkEveryPartitionIsHeldOnce(report->now);
        checkEveryPartitionIsHeldOnce(report->after.value_or(report->now));
      }
    }
  }
  return 0;
}
