#include <doctest/doctest.h>

#include <keyroute/evidence/assignment/assignment.hpp>
#include <keyroute/evidence/tables/reader.hpp>

#include "tests/support/data.hpp"

using namespace keyroute;

TEST_CASE("keys that look like offsets are no table") {
  CHECK(tables::isTable("orders:0:5\norders:1:7\n"));
  CHECK(tables::isTable("$ kafka-get-offsets --topic orders\r\norders:1:7\r\norders:0:5"));
  CHECK(!tables::isTable("user:0:1\nuser:0:2\nuser:0:3\n"));
  CHECK(!tables::isTable("user:7:1\nuser:9:2\n"));
  CHECK(!tables::isTable("orders:0:5\nuser-1\n"));
  CHECK(!tables::isTable("0\t1798211652030\t1\t10\tcust-68261\n"));
  CHECK(!tables::isTable(""));
}

TEST_CASE("a table that is cut anywhere never gives a member a wrong partition or lag") {
  const std::string whole = test::readSource("tests/data/group/consumer-groups-describe.txt");
  tables::Snapshot full;
  REQUIRE(tables::read(whole, {}, full));
  std::size_t rows = 0;
  for (std::size_t size = 0; size < 700; ++size) {
    tables::Snapshot part;
    if (!tables::read(whole.substr(0, size), {}, part)) {
      continue;
    }
    for (const auto& [topic, positions] : part.groups.at("fulfilment").positions) {
      for (const auto& [partition, position] : positions) {
        const tables::Position& real = full.groups.at("fulfilment").positions.at(topic).at(partition);
        CHECK((position.owner == real.owner && position.lag == real.lag));
        ++rows;
      }
    }
  }
  CHECK(rows > 500);
}

TEST_CASE("a real group's loads come out of its table, also where size_t is 32 bits") {
  tables::Snapshot snapshot;
  REQUIRE(tables::read(test::readSource("tests/data/group/consumer-groups-describe.txt"), {}, snapshot));
  const auto report = assignment::examine({.change = {.assignor = *assignors::findAssignor("sticky")}}, snapshot);
  REQUIRE(report);
  CHECK(report->now.members.front().records == 2001);
  CHECK(report->now.members.front().lag == 526);
  CHECK(report->after->busiest == assignors::Interval{1500, 692 + 669 + 657 + 530});
}
