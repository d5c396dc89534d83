#include <map>
#include <set>

#include <doctest/doctest.h>

#include <keyroute/base/random.hpp>
#include <keyroute/evidence/audit/repair_list.hpp>

#include "tests/core/evidence/audit/cluster.hpp"

namespace keyroute::test {
namespace {

struct KeyEvent {
  bool tombstone;
  std::uint32_t partition;
  std::int64_t timeMs;
  std::optional<std::int64_t> offset;
};
constexpr bool kRow = false;
constexpr bool kDelete = true;

/// What becomes of one key, such as `missed`, and the partitions that its repair names.
std::string fateOf(const std::vector<KeyEvent>& events, audit::Options options = {}) {
  Cluster cluster(std::move(options));
  cluster.coverage("t").cleanupPolicy = "compact";
  for (const KeyEvent& event : events) {
    cluster.put({.key = "k",
                 .partition = event.partition,
                 .timeMs = event.timeMs,
                 .tombstone = event.tombstone,
                 .offset = event.offset});
  }
  const analysis::Compaction found = cluster.onlyTopic().analysis.compaction.value();
  std::string fate;
  for (const auto& [keys, word] : {std::pair(found.deletedButLive, " missed"),
                                   {found.staleValues, " stale"},
                                   {found.recreated, " recreated"},
                                   {found.undecided, " undecided"},
                                   {found.withinClockSkew, " skew"},
                                   {found.maybeMoved, " moved"}}) {
    fate += keys > 0 ? word : "";
  }
  for (const analysis::Repair& repair : found.repairs) {
    fate += fmt::format(" {}", repair.partition);
  }
  return fate.empty() ? "fine" : fate.substr(1);
}

TEST_CASE("a key's fate follows from its last record on each partition") {
  CHECK(fateOf({{kRow, 1, 10}, {kDelete, 2, 20}}) == "missed 1");
  CHECK(fateOf({{kDelete, 2, 20}, {kRow, 1, 10}}) == "missed 1");
  CHECK(fateOf({{kRow, 1, 10}, {kRow, 3, 15}, {kDelete, 2, 20}}) == "missed 1 3");
  CHECK(fateOf({{kRow, 1, 10}, {kRow, 2, 15}, {kDelete, 2, 20}}) == "missed 1");
  CHECK(fateOf({{kRow, 1, 10}, {kRow, 2, 20}}) == "stale");
  CHECK(fateOf({{kRow, 1, 10}, {kDelete, 2, 20}, {kRow, 1, 30}}) == "recreated");
  CHECK(fateOf({{kRow, 1, 10}, {kDelete, 2, 20}, {kRow, 2, 30}}) == "stale");
  CHECK(fateOf({{kRow, 1, 10}, {kDelete, 2, 20}, {kRow, 3, 30}}) == "stale recreated");
  CHECK(fateOf({{kRow, 1, 10}, {kDelete, 2, 20}, {kDelete, 1, 30}}) == "fine");
}

TEST_CASE("on one partition offsets decide, whatever the times say") {
  CHECK(fateOf({{kRow, 1, 10}, {kDelete, 1, 10}, {kDelete, 2, 20}}) == "fine");
  CHECK(fateOf({{kRow, 1, 10}, {kDelete, 1, 9}, {kDelete, 2, 20}}) == "fine");
  CHECK(fateOf({{kDelete, 1, 10}, {kRow, 1, 10}, {kDelete, 2, 20}}) == "missed 1");
  // Newest first, the value that came last is read before its tombstone.
  CHECK(fateOf({{kRow, 2, 30, 8}, {kDelete, 2, 20, 7}, {kRow, 1, 10, 3}}) == "undecided");
}

TEST_CASE("a key that may be live gets no repair") {
  CHECK(fateOf({{kRow, 1, 10}, {kDelete, 2, 10}}) == "undecided");
  CHECK(fateOf({{kRow, 1, -1}, {kDelete, 2, 10}}) == "undecided");
  CHECK(fateOf({{kRow, 1, 10}, {kDelete, 2, 20}}, {.clockSkewMs = 10}) == "missed skew");
  // Partition 1 shows a clock that is 50 ms behind another.
  CHECK(fateOf({{kRow, 1, 100}, {kRow, 1, 50}, {kDelete, 2, 120}}) == "missed skew");
  CHECK(fateOf({{kRow, 1, 100}, {kRow, 1, 50}, {kDelete, 2, 120}}, {.clockSkewMs = 0}) == "missed 1");
  // The row was published on its new partition, and its old copy cleared.
  CHECK(fateOf({{kRow, 2, 10}, {kRow, 1, 20}, {kDelete, 2, 30}}) == "missed moved");
}

TEST_CASE("after a resize, a tombstone on a key's old partition is no delete") {
  Cluster cluster;
  const Service before{.partitions = 4};
  cluster.sendKeys({before}, 100);
  cluster.sendKeys({{}}, 100, 100);
  for (int i = 100; i < 120; ++i) {
    cluster.send(before, Cluster::key(i), kDelete);
  }
  const analysis::Compaction found = cluster.onlyTopic().analysis.compaction.value();
  CHECK(found.maybeMoved > 5);
  CHECK(found.repairs.empty());
}

TEST_CASE("a job that only deletes has not replaced the topic's writer, though it wrote last") {
  Cluster cluster;
  cluster.sendKeys({{"kafka-java", {{"source", "profiles"}}}}, 200);
  for (int i = 0; i < 120; ++i) {
    cluster.nowMs += 60'000;
    cluster.send({"librdkafka-crc32", {{"source", "eraser"}}}, Cluster::key(i), kDelete);
  }
  const audit::Topic topic = cluster.onlyTopic();
  CHECK(writersOf(topic) == "header:source eraser! profiles");
  CHECK(hasCode(topic, "stray-client"));
  CHECK(topic.analysis.compaction->repairs.size() > 80);
}

TEST_CASE("in random histories, the repairs are of deleted keys only, and leave nothing of them") {
  Random random(7);
  Cluster cluster;
  const std::vector<Service> services{{}, {"librdkafka-crc32"}, {"sarama"}};
  std::map<std::string, bool> isLive;
  std::map<std::string, std::set<std::uint32_t>> values;
  for (int i = 0; i < 1500; ++i) {
    const std::string key = Cluster::key(static_cast<int>(random.below(400)));
    const Service& service = services[static_cast<std::size_t>(random.below(3))];
    isLive[key] = random.below(3) > 0;
    cluster.send(service, key, !isLive[key]);
    values[key].erase(service.partitionOf(key));
    if (isLive[key]) {
      values[key].insert(service.partitionOf(key));
    }
  }
  const analysis::Compaction found = cluster.onlyTopic().analysis.compaction.value();
  const auto missed =
      std::ranges::count_if(values, [&](const auto& each) { return !isLive[each.first] && !each.second.empty(); });
  CHECK(found.deletedButLive == static_cast<std::uint64_t>(missed));
  CHECK(found.repairs.size() > 50);
  for (const auto& [key, partition] : found.repairs) {
    CHECK_FALSE(isLive[key]);
    CHECK(values[key].erase(partition) == 1);
  }
  CHECK(std::ranges::all_of(found.repairs, [&](const analysis::Repair& repair) { return values[repair.key].empty(); }));
}

template <typename Stage>
Result<audit::RepairList> repairsWhen(Stage stage, audit::Options options = {}, int keys = 60) {
  Cluster cluster(std::move(options));
  cluster.sendKeys({{}}, keys);
  for (int i = 0; i < keys; i += 2) {
    cluster.send({"librdkafka-crc32"}, Cluster::key(i), kDelete);
  }
  stage(cluster.coverage("t"));
  return audit::repairList(cluster.finish(), cluster.options);
}

TEST_CASE("the repair list is refused unless every record was seen") {
  const auto asIs = [](sources::Coverage&) {};
  const auto asDump = [](sources::Coverage& coverage) { coverage.fromDumpsOnly = true; };
  CHECK(repairsWhen(asIs)->tombstones > 20);
  CHECK_FALSE(repairsWhen([](sources::Coverage& coverage) { coverage.omissions.add("older records"); }));
  CHECK_FALSE(repairsWhen([](sources::Coverage& coverage) { coverage.faults.add("a corrupt batch"); }));
  CHECK_FALSE(repairsWhen([](sources::Coverage& coverage) { coverage.summary.brokenRows = 1; }));
  CHECK_FALSE(repairsWhen(asDump));
  CHECK(repairsWhen(asDump, {.dumpsAreWhole = true}));
  CHECK(repairsWhen(asIs, {.keyBudgetBytes = 1}, 4000).error().message.find("--key-memory") != std::string::npos);
  CHECK(repairsWhen([](sources::Coverage& coverage) { coverage.cleanupPolicy = "delete"; })->tombstones == 0);
}

}  // namespace
}  // namespace keyroute::test
