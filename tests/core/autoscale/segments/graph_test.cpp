#include <doctest/doctest.h>

#include <keyroute/autoscale/segments/graph.hpp>
#include <keyroute/clients/partition/placement.hpp>

using namespace keyroute;
using segments::Graph;
using segments::Range;
using segments::SegmentId;

TEST_CASE("the last initial segment takes the remainder of the hash space") {
  const Graph graph(3);
  CHECK(std::vector(graph.active().begin(), graph.active().end()) ==
        std::vector<Range>{{0, 0, 21844}, {1, 21845, 43689}, {2, 43690, 65535}});
  CHECK(graph.epoch() == 0);
  CHECK(graph.nextSegmentId() == 3);
}

TEST_CASE("a split seals the parent and gives the lower half the next id") {
  Graph graph;
  CHECK(graph.split(0, 5).value() == std::vector<Range>{{1, 0, 32767}, {2, 32768, 65535}});
  const segments::Segment& parent = *graph.find(0);
  CHECK(parent.sealed);
  CHECK(parent.sealedAtEpoch == 1);
  CHECK(parent.sealedAtMs == 5);
  CHECK(parent.childIds == std::vector<SegmentId>{1, 2});
  CHECK(graph.find(2)->createdAtEpoch == 1);
  CHECK(graph.activeFor(partition::segmentHash("hello")).id == 1);
  CHECK(graph.activeFor(32768).id == 2);
}

TEST_CASE("a merge lists its parents in argument order") {
  Graph graph(4);
  CHECK(graph.merge(2, 1, 0).value() == std::vector<Range>{{4, 16384, 49151}});
  CHECK(graph.find(4)->parentIds == std::vector<SegmentId>{2, 1});
  CHECK(graph.active().size() == 3);
}

TEST_CASE("a refused split or merge has Pulsar's words and changes nothing") {
  Graph graph(4);
  REQUIRE(graph.split(3, 0));
  const Graph before = graph;
  CHECK(graph.split(9, 0).error().message == "Segment not found: 9");
  CHECK(graph.split(3, 0).error().message == "Cannot split non-active segment: 3");
  CHECK(graph.merge(0, 9, 0).error().message == "Segment not found");
  CHECK(graph.merge(2, 3, 0).error().message == "Both segments must be active");
  CHECK(graph.merge(0, 2, 0).error().message == "Segments are not adjacent: [0000, 3fff] and [8000, bfff]");
  CHECK(graph.merge(5, 0, 0).error().kind == segments::Refusal::Kind::NotAdjacent);
  CHECK(graph.merge(1, 1, 0).error().kind == segments::Refusal::Kind::NotAdjacent);
  CHECK(graph == before);
}

TEST_CASE("sixteen splits leave one hash value, which cannot split") {
  Graph graph;
  for (int split = 0; split < 16; ++split) {
    REQUIRE(graph.split(graph.activeFor(9355).id, 0));
  }
  CHECK(graph.split(graph.activeFor(9355).id, 0).error().message == "Cannot split range of size 1");
}

TEST_CASE("no segment id reaches maxPartitions") {
  Graph graph(2);
  CHECK(graph.split(0, 0, 3).error().kind == segments::Refusal::Kind::IdLimit);
  CHECK(graph.split(0, 0, 4));
  CHECK(graph.merge(2, 3, 0, 4).error().kind == segments::Refusal::Kind::IdLimit);
  CHECK(graph.merge(2, 3, 0, 5));
}

TEST_CASE("merge depth counts merges, is inherited, and falls with pruning") {
  Graph graph(4);
  REQUIRE(graph.merge(0, 1, 100));
  REQUIRE(graph.merge(2, 3, 200));
  REQUIRE(graph.merge(4, 5, 300));
  CHECK(graph.mergesBehind(6).size() == 3);
  REQUIRE(graph.split(6, 400));
  CHECK(graph.mergesBehind(7).size() == 3);

  CHECK(graph.prune(1'000'000, -1) == 0);
  CHECK(graph.prune(1099, 1000) == 0);
  CHECK(graph.prune(1100, 1000) == 2);
  CHECK(graph.epoch() == 6);
  CHECK(graph.find(4)->parentIds.empty());
  CHECK(graph.mergesBehind(7).size() == 2);
  CHECK(graph.prune(1400, 1000) == 5);
  CHECK(graph.mergesBehind(7).size() == 0);
  CHECK(graph.nextSegmentId() == 9);
}
