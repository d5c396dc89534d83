#include <keyroute/autoscale/segments/state_file.hpp>

#include "tests/core/autoscale/fixtures.hpp"

using namespace keyroute;

namespace {

std::string stateWith(const std::string& segments) {
  return R"({"version":1,"topics":{"a/b/t":{"epoch":1,"nextSegmentId":3,"segments":{)" + segments + "}}}}";
}

std::string activeSegment(int id, int start, int end) {
  const std::string name = std::to_string(id);
  return '"' + name + R"(":{"segmentId":)" + name + R"(,"state":"ACTIVE","hashRange":{"start":)" +
         std::to_string(start) + R"(,"end":)" + std::to_string(end) + "}}";
}

std::string firstStateProblem(const std::string& text) { return segments::loadState(text).error().front().message; }

}  // namespace

TEST_CASE("the state file sits beside the routing file") {
  CHECK(segments::statePathFor("conf/routing.json") == "conf/routing.state.json");
  CHECK(segments::statePathFor("routing") == "routing.state.json");
}

TEST_CASE("state survives being written and read, with properties and the topic's override") {
  const auto file = test::loadFile(test::readSource("examples/shop.json"));
  const config::Topic& clicks = *file.findTopic("clicks");
  segments::State state;
  CHECK(segments::loadState(segments::formatState(state)).value() == state);

  state.topics[clicks.fullName] = {state.graphOf(clicks), {{"owner", "a \"team\"\n"}}};
  segments::Graph graph = state.graphOf(clicks);
  REQUIRE(graph.split(1, 1'760'000'000'000));
  state.store(clicks, graph);
  const segments::State reread = segments::loadState(segments::formatState(state)).value();
  CHECK(reread == state);
  CHECK(reread.metadataOf(clicks).properties.at("owner") == "a \"team\"\n");
  CHECK(reread.metadataOf(clicks).autoScalePolicy == test::overrideFrom(R"({"maxSegments":128})"));
  CHECK(reread.live().at("shop/prod/clicks").size() == 5);
}

TEST_CASE("a state that could misroute is refused with the cause") {
  CHECK(segments::loadState(stateWith(activeSegment(1, 0, 9) + "," + activeSegment(2, 10, 65535))));
  CHECK(firstStateProblem(stateWith(activeSegment(1, 0, 9) + "," + activeSegment(2, 11, 65535))) ==
        "no active segment covers hash 10");
  CHECK(firstStateProblem(stateWith(activeSegment(1, 0, 9) + "," + activeSegment(2, 9, 65535))) ==
        "active segment 2 overlaps another at hash 9");
  CHECK(firstStateProblem(stateWith("")) == "no active segment covers hash 0");
  CHECK(test::mentions(firstStateProblem(stateWith(activeSegment(3, 0, 65535))), "would be used again"));
  CHECK(test::codesOf(segments::loadState(R"({"version":2,"topics":{}})").error()) == "unsupported-version");
  CHECK(test::codesOf(segments::loadState("").error()) == "json-syntax");
}
