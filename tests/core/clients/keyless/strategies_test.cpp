#include <set>
#include <vector>

#include <doctest/doctest.h>

#include <keyroute/clients/keyless/strategies.hpp>

namespace {

using namespace keyroute;
using namespace keyroute::keyless;
using Turns = std::vector<std::uint32_t>;
using Drawn = std::set<std::uint32_t>;

Turns turnsOver(const PartitionList& list, std::size_t count, RoundRobin roundRobin = {}) {
  Turns turns;
  while (turns.size() < count) {
    turns.push_back(roundRobin.next(list));
  }
  return turns;
}

PartitionList withDown(std::uint32_t count, const Turns& down) {
  PartitionList list(count);
  for (const std::uint32_t partition : down) {
    list.setAvailable(partition, false);
  }
  return list;
}

template <typename Draw>
Drawn allDrawn(Draw draw) {
  Drawn drawn;
  for (int round = 0; round < 300; ++round) {
    drawn.insert(draw());
  }
  return drawn;
}

}  // namespace

TEST_CASE("strategy: a Java client lists partitions in HashMap order") {
  CHECK(turnsOver(PartitionList::inJavaOrder("orders", 6), 6) == Turns{0, 1, 2, 3, 4, 5});
  CHECK(turnsOver(PartitionList::inJavaOrder("t4", 4), 4) == Turns{1, 0, 3, 2});
  CHECK(turnsOver(PartitionList::inJavaOrder("t5", 5), 5) == Turns{2, 1, 0, 4, 3});
}

TEST_CASE("strategy: a partition that comes back takes its old place in the list") {
  PartitionList list = PartitionList::inJavaOrder("t5", 5);
  list.setAvailable(0, false);
  list.setAvailable(5, false);
  CHECK(turnsOver(list, 5) == Turns{2, 1, 4, 3, 2});
  list.setAvailable(0, true);
  CHECK(turnsOver(list, 5) == Turns{2, 1, 0, 4, 3});
}

TEST_CASE("strategy: round robin takes the available partitions, or all when none is") {
  CHECK(turnsOver(withDown(4, {2}), 4) == Turns{0, 1, 3, 0});
  CHECK(turnsOver(withDown(3, {0, 2}), 3) == Turns{1, 1, 1});
  CHECK(turnsOver(withDown(3, {0, 1, 2}), 4) == Turns{0, 1, 2, 0});
}

TEST_CASE("strategy: the round-robin counter loses its top bit, as Java's does") {
  CHECK(turnsOver(PartitionList(3), 3, RoundRobin(0x7fffffff)) == Turns{1, 0, 1});
  CHECK(turnsOver(PartitionList(0x7fffffff), 2, RoundRobin(0x7ffffffe)) == Turns{0x7ffffffe, 0});
}

TEST_CASE("strategy: the sticky cache moves only for a new batch on its own partition, and then to another") {
  const PartitionList list(3);
  Random random(1);
  BatchSticky sticky;
  for (int round = 0; round < 100; ++round) {
    const std::uint32_t held = sticky.partition(list, random);
    sticky.onNewBatch((held + 1) % 3, list, random);
    CHECK(sticky.partition(list, random) == held);
    sticky.onNewBatch(held, list, random);
    CHECK(sticky.partition(list, random) != held);
  }
}

TEST_CASE("strategy: sticky draws keep to the available partitions, or take any when none is") {
  Random random(2);
  for (const auto& [down, expected] : {std::pair{Turns{1}, Drawn{0, 2}}, std::pair{Turns{0, 1}, Drawn{2}},
                                       std::pair{Turns{0, 1, 2}, Drawn{0, 1, 2}}}) {
    const PartitionList list = withDown(3, down);
    BatchSticky byBatch;
    const Drawn batches = allDrawn([&] {
      byBatch.onNewBatch(byBatch.partition(list, random), list, random);
      return byBatch.partition(list, random);
    });
    ByteSticky byBytes;
    const Drawn bytes = allDrawn([&] {
      byBytes.count(1, 0);
      return byBytes.partition(list, random);
    });
    CHECK(batches == expected);
    CHECK(bytes == expected);
  }
}

TEST_CASE("strategy: the built-in partitioner waits for a batch's end, but not past twice the batch size") {
  Random random(3);
  ByteSticky sticky;
  const auto holdsAfter = [&](std::uint64_t bytes, bool atBatchEnd) {
    CHECK(sticky.partition(PartitionList(4), random) < 4);
    sticky.count(bytes, 1000, atBatchEnd);
    return sticky.holdsPartition();
  };
  CHECK(holdsAfter(999, true));
  CHECK_FALSE(holdsAfter(1, true));
  CHECK(holdsAfter(1999, false));
  CHECK_FALSE(holdsAfter(1, false));
}

TEST_CASE("strategy: queues of 2, 0 and 5 batches weigh 4, 6 and 1") {
  LoadTable table;
  table.rebuild(std::vector<LoadTable::Queue>{{0, 2}, {1, 0}, {2, 5}}, 3);
  Turns picks;
  for (std::uint32_t number = 0; number < 12; ++number) {
    picks.push_back(table.pick(number));
  }
  CHECK(picks == Turns{0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2, 0});
}

TEST_CASE("strategy: there is no load table where it would tell nothing") {
  const auto isEmpty = [](const std::vector<LoadTable::Queue>& queues, std::uint32_t partitions) {
    LoadTable table;
    table.rebuild(queues, partitions);
    return table.empty();
  };
  CHECK(isEmpty({}, 3));
  CHECK(isEmpty({{0, 4}}, 1));
  CHECK(isEmpty({{0, 4}, {1, 4}}, 2));
  CHECK_FALSE(isEmpty({{0, 4}, {1, 4}}, 3));
  CHECK_FALSE(isEmpty({{1, 0}}, 2));
}

TEST_CASE("strategy: librdkafka holds a partition for its time, or until it is unavailable") {
  PartitionList list(1000);
  Random random(4);
  TimedSticky sticky;
  const std::uint32_t first = sticky.partition(list, random, 100, 10);
  CHECK(sticky.partition(list, random, 109, 10) == first);
  const std::uint32_t second = sticky.partition(list, random, 110, 10);
  CHECK(second != first);
  list.setAvailable(second, false);
  const std::uint32_t third = sticky.partition(list, random, 111, 10);
  CHECK(third != second);
  CHECK(sticky.partition(list, random, 111, 0) != third);
}

TEST_CASE("strategy: librdkafka's second draw can be a dead partition") {
  const PartitionList list = withDown(2, {1});
  Random random(5);
  std::uint32_t dead = 0;
  for (int round = 0; round < 4000; ++round) {
    dead += drawTwice(list, random);
  }
  CHECK(dead == doctest::Approx(1000).epsilon(0.1));
}
