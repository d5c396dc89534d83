#include <algorithm>

#include <doctest/doctest.h>

#include <keyroute/base/random.hpp>
#include <keyroute/clients/assignors/bounds.hpp>

using namespace keyroute;

namespace {

const assignors::Assignor& assignorNamed(std::string_view name) { return **assignors::findAssignor(name); }

assignors::Group groupOf(std::vector<assignors::Topic> topics, std::vector<assignors::Member> members) {
  assignors::Group group{.topics = std::move(topics), .members = std::move(members)};
  group.subscribeToAll();
  return group;
}

/// The lowest and the highest load of the busiest member, over every assignment with even counts.
assignors::Interval peaksByEnumeration(const std::vector<std::uint64_t>& weights, std::uint32_t members) {
  assignors::Interval peaks{UINT64_MAX, 0};
  assignors::Owners owners{std::vector<std::uint32_t>(weights.size())};
  const assignors::Weights ones{std::vector<std::uint64_t>(weights.size(), 1)};
  for (std::size_t carried = 0; carried < weights.size();) {
    const auto [fewest, most] = std::ranges::minmax(assignors::loadsOf(owners, ones, members));
    if (most - fewest <= 1) {
      const std::uint64_t peak = std::ranges::max(assignors::loadsOf(owners, {weights}, members));
      peaks = {std::min(peaks.least, peak), std::max(peaks.most, peak)};
    }
    for (carried = 0; carried < weights.size() && ++owners[0][carried] == members; ++carried) {
      owners[0][carried] = 0;
    }
  }
  return peaks;
}

}  // namespace

TEST_CASE("range gives each topic's leftovers to the first members, and round robin carries on") {
  const assignors::Group group = groupOf({{"a", 3}, {"b", 3}}, {{"w-2"}, {"w-10"}});
  CHECK(assignors::assign(assignorNamed("range"), group) == assignors::Owners{{1, 1, 0}, {1, 1, 0}});
  CHECK(assignors::assign(assignorNamed("round-robin"), group) == assignors::Owners{{1, 0, 1}, {0, 1, 0}});
}

TEST_CASE("a member gets only topics that it subscribes to") {
  const assignors::Group group{{{"a", 1}, {"b", 2}, {"c", 3}, {"unread", 1}},
                               {{0}, {0, 1}, {0, 1, 2}},
                               {{"x", {}, 0}, {"y", {}, 1}, {"z", {}, 2}}};
  const assignors::Owners expected{{0}, {1, 2}, {2, 2, 2}, {assignors::kNobody}};
  CHECK(assignors::assign(assignorNamed("roundrobin"), group) == expected);
  CHECK(assignors::assign(assignorNamed("range"), group) == expected);
}

TEST_CASE("Java serves static members first, and librdkafka in their turn") {
  const assignors::Group group = groupOf({{"a", 3}}, {{"z-1", "z"}, {"a-1"}, {"m-1", "m"}});
  CHECK(assignors::memberOrder(assignorNamed("range"), group) == std::vector<std::uint32_t>{2, 0, 1});
  CHECK(assignors::memberOrder(assignorNamed("librdkafka-range"), group) == std::vector<std::uint32_t>{1, 2, 0});
}

TEST_CASE("an assignor is found by Java's class name") {
  CHECK(assignorNamed("org.apache.kafka.clients.consumer.CooperativeStickyAssignor").name == "cooperative-sticky");
  CHECK(assignorNamed("org.apache.kafka.coordinator.group.assignor.RangeAssignor").name == "server-range");
  CHECK(assignors::findAssignor("rnage").error().message.ends_with("did you mean \"range\"?"));
}

TEST_CASE("sticky bounds hold every balanced assignment, and the worst case is one of them") {
  Random random(1);
  for (std::uint32_t round = 0; round < 36; ++round) {
    const std::uint32_t partitions = 1 + (round % 6);
    const std::uint32_t members = 1 + (round / 12);
    std::vector<std::uint64_t> weights(partitions);
    std::ranges::generate(weights, [&] { return random.below(1 + random.below(100)); });
    const assignors::Interval real = peaksByEnumeration(weights, members);
    const assignors::Group group = groupOf({{"a", partitions}}, std::vector<assignors::Member>(members));
    const assignors::Interval bound = assignors::boundsOf(assignorNamed("sticky"), group, {weights}).busiest;
    CHECK(bound.least <= real.least);
    CHECK(bound.least >= std::ranges::max(weights));
    CHECK(bound.most == real.most);
  }
}

TEST_CASE("a group's partition of __consumer_offsets follows Java's string hash") {
  CHECK(assignors::offsetsPartition("test", 50) == 48);
  CHECK(assignors::offsetsPartition("my-group", 50) == 12);           // A negative hash.
  CHECK(assignors::offsetsPartition("polygenelubricants", 50) == 0);  // The least integer.
  CHECK(!assignors::offsetsPartition("\xff", 50));
}
