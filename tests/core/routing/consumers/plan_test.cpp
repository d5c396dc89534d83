#include <set>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <keyroute/base/random.hpp>
#include <keyroute/routing/consumers/report.hpp>

#include "tests/support/data.hpp"

using namespace keyroute;

namespace {

struct Planned {
  config::RoutingFile file;
  consumers::Plan plan;

  explicit Planned(std::string_view groups,
                   std::string_view kafka = R"({"bootstrap.servers": "k:9092", "group.instance.id": "pod"})")
      : file(test::loadFile(
            fmt::format(R"({{"version": 1, "consumers": {{"kafka": {}, "groups": {}}}}})", kafka, groups))),
        plan(consumers::planGroups(file.consumers)) {}

  [[nodiscard]] std::string positions() const {
    std::string text;
    for (const consumers::SubscriptionGroup& group : plan.groups) {
      text += fmt::format("{}{}:{}", text.empty() ? "" : " ", group.position, consumers::listTopics(group));
    }
    return text;
  }
};

Planned appReading(std::string_view topics) {
  return Planned(fmt::format(R"([{{"name": "app", "topics": [{}]}}])", topics));
}

}  // namespace

TEST_CASE("subscription groups match Karafka's in every vector") {
  const auto vectors = test::jsonVectors("karafka-groups.jsonl");
  REQUIRE(vectors.size() == 30);
  for (const json::Document& vector : vectors) {
    INFO(vector.text());
    const Planned planned(vector.root()["draws"].source(), vector.root()["kafka"].source());
    REQUIRE(planned.plan.groups.size() == vector.root()["expected"].size());
    auto group = planned.plan.groups.begin();
    for (const json::Node expected : vector.root()["expected"]) {
      CHECK(expected["consumerGroup"].string() == group->consumerGroup);
      CHECK(expected["position"].integer() == group->position);
      CHECK(expected["groupInstanceId"].string() == group->instanceId());
      std::string topics;
      for (const consumers::Topic* topic : group->topics) {
        topics += (topics.empty() ? "" : ",") + json::quote(topic->name);
      }
      CHECK(json::minify(expected["topics"]) == '[' + topics + ']');
      ++group;
    }
  }
}

TEST_CASE("unnamed groups are named from one counter, which the end of each block advances") {
  const Planned planned(
      R"([{"name": "app", "topics": [{"name": "a"}, {"name": "b", "subscriptionGroup": "fast"}, {"name": "c"}]},
                            {"name": "other", "topics": [{"name": "a"}]}])");
  REQUIRE(planned.plan.groups.size() == 4);
  CHECK(planned.plan.groups[0].id() == "app_6b86b273ff34_0");
  CHECK(planned.plan.groups[1].id() == "app_fast_1");
  CHECK(planned.plan.groups[2].id() == "app_d4735e3a265e_2");
  CHECK(planned.plan.groups[3].id() == "other_4e07408562be_3");
  CHECK(planned.plan.readersOf("a").size() == 2);
}

TEST_CASE("an instance id holds the swarm node before the position, even after an empty prefix") {
  CHECK(appReading(R"({"name": "a"})").plan.groups[0].instanceId(0, 2) == "pod_2_0");
  CHECK(
      appReading(R"({"name": "a", "kafka": {"inherit": true, "group.instance.id": ""}})").plan.groups[0].instanceId() ==
      "_0");
}

TEST_CASE("inactive topics are numbered, and leave gaps") {
  const Planned planned =
      appReading(R"({"name": "a", "active": false, "maxMessages": 1}, {"name": "b"}, {"name": "c", "active": false})");
  CHECK(planned.positions() == "1:b");
  CHECK(planned.plan.inactive.size() == 2);
}

TEST_CASE("multiplexing takes a position for each connection of the whole block") {
  const Planned planned = appReading(R"({"name": "a", "subscriptionGroup": "m"},
    {"name": "b", "subscriptionGroup": "m", "multiplexing": {"max": 3}}, {"name": "c"})");
  CHECK(planned.positions() == "0:a and b 3:c");
  CHECK(planned.plan.groups[0].instanceId(2) == "pod_2");
}

TEST_CASE("a value's type splits a group, needlessly where the text is the same") {
  const Planned planned = appReading(R"({"name": "a", "kafka": {"inherit": true, "fetch.min.bytes": 1}},
    {"name": "b", "kafka": {"inherit": true, "fetch.min.bytes": "1"}}, {"name": "c", "kafka": {"inherit": true, "fetch.min.bytes": 1.0}},
    {"name": "d", "kafka": {"inherit": true, "fetch.min.bytes": 1.00}})");
  REQUIRE(planned.positions() == "0:a 1:b 2:c and d");
  CHECK(consumers::explainSplit(planned.plan, planned.plan.groups[1]) ==
        R"(b does not share a connection with a: kafka.fetch.min.bytes is "1" against 1, which differ only in type)");
}

TEST_CASE("a split is needless only if the consumer would behave the same") {
  const auto needless = [](std::string_view fields) {
    return appReading(fmt::format(R"({{"name": "a"}}, {{"name": "b", {}}})", fields))
        .plan.groups.at(1)
        .split.value()
        .needless;
  };
  CHECK(needless(R"("kafka": {"inherit": true, "linger.ms": 5})"));
  CHECK(needless(R"("kafka": {"inherit": true, "max.poll.interval.ms": 300000})"));
  CHECK(needless(R"("kafka": {"inherit": true, "group.id": "app"})"));
  CHECK(needless(R"("kafka": {"inherit": true, "auto.offset.reset": "earliest"}, "initialOffset": "latest")"));
  CHECK_FALSE(needless(R"("kafka": {"inherit": true, "max.poll.interval.ms": 300001})"));
  CHECK_FALSE(needless(R"("kafka": {"inherit": true, "linger.ms": 5}, "maxMessages": 5)"));
  CHECK_FALSE(needless(R"("initialOffset": "latest")"));
  CHECK_FALSE(needless(R"("subscriptionGroup": "apart")"));
}

TEST_CASE("a split names a secret setting but not its values") {
  const Planned planned = appReading(R"({"name": "a", "kafka": {"inherit": true, "sasl.password": "hunter2"}},
    {"name": "b", "kafka": {"inherit": true, "sasl.password": "hunter3"}})");
  const std::string text = consumers::explainSplit(planned.plan, planned.plan.groups.at(1));
  CHECK(text.find("sasl.password") != std::string::npos);
  CHECK(text.find("hunter") == std::string::npos);
}

TEST_CASE("random routes report a collision for each position that is held twice, and explain each split") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    INFO("seed ", seed);
    Random random(seed);
    std::string draws;
    for (int draw = 0; draw < 6; ++draw) {
      const std::uint64_t name = random.below(3);
      draws += fmt::format(R"({}{{"name": "g{}", "topics": [{{"name": "t{}", "maxMessages": {}}}]}})",
                           draw == 0 ? "" : ",", name, draw, 1 + random.below(3));
    }
    const Planned planned('[' + draws + ']');
    std::set<std::uint32_t> positions;
    std::set<std::string> ids;
    for (const consumers::SubscriptionGroup& group : planned.plan.groups) {
      positions.insert(group.position);
      ids.insert(group.id());
      CHECK((!group.split || !group.split->differences.empty()));
    }
    CHECK(ids.size() == planned.plan.groups.size());
    CHECK(positions.size() + planned.plan.collisions.size() == planned.plan.groups.size());
  }
}
