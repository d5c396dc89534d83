#include <map>
#include <set>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <keyroute/evidence/sources/overlap.hpp>

#include "tests/core/evidence/logs/segment_reading.hpp"
#include "tests/support/data.hpp"

namespace keyroute::logs {
namespace {

std::string firstSegmentOf(std::string_view topic, int partition) {
  return test::readSource(fmt::format("tests/data/broker-data/{}-{}/{:020}.log", topic, partition, 0));
}

TEST_CASE("records of a segment have their headers and producer ids") {
  std::map<std::string, int> records;
  std::map<std::string, std::set<std::int64_t>> ids;
  for (int partition = 0; partition < 12; ++partition) {
    test::readSegment(firstSegmentOf("payments", partition), [&](std::span<const dump::Record> batch) {
      for (const dump::Record& record : batch) {
        const auto source = std::ranges::find(record.headers, "source", &dump::Header::name);
        const std::string name(source == record.headers.end() ? "" : source->value);
        ++records[name];
        ids[name].insert(record.producerId.value_or(-1));
      }
    });
  }
  CHECK(records == std::map<std::string, int>{{"billing", 500}, {"checkout", 1200}, {"refunds", 300}});
  CHECK(ids["billing"] == std::set<std::int64_t>{1});
  CHECK(ids["checkout"] == std::set<std::int64_t>{2, 3});
  CHECK(ids["refunds"] == std::set<std::int64_t>{-1});
}

TEST_CASE("a segment with a changed byte or a cut never passes for whole with other records") {
  const std::string sound = firstSegmentOf("profiles-compacted", 0);
  const auto read = [](std::string_view bytes) {
    std::string keys;
    const sources::Coverage coverage = test::readSegment(bytes, [&](std::span<const dump::Record> batch) {
      for (const dump::Record& record : batch) {
        keys += record.key.value_or("null");
      }
    });
    return std::pair(keys, coverage.extent());
  };
  const std::string expected = read(sound).first;
  REQUIRE(expected.size() > 100);
  for (std::size_t at = 0; at < sound.size(); at += at < 64 ? 1 : 37) {
    CAPTURE(at);
    std::string changed = sound;
    changed[at] = static_cast<char>(changed[at] ^ 0x40);
    const auto [keys, extent] = read(changed);
    CHECK((keys == expected || extent == sources::Extent::Sample));
    CHECK(expected.starts_with(read(sound.substr(0, at)).first));
  }
}

TEST_CASE("an offset that an earlier source gave is dropped, and a gap in that source is filled") {
  sources::Overlap overlap;
  const auto fresh = [&](std::initializer_list<std::int64_t> offsets, bool isLast) {
    std::vector<dump::Record> records;
    for (const std::int64_t offset : offsets) {
      records.push_back({.partition = 3, .offset = offset});
    }
    overlap.nextSource(isLast);
    std::string kept;
    for (const dump::Record& record : overlap.fresh(records)) {
      kept += std::to_string(*record.offset);
    }
    return kept;
  };
  CHECK(fresh({7, 1, 2, 4}, false) == "7124");
  CHECK(fresh({2, 3, 4, 5}, false) == "35");
  CHECK(fresh({0, 1, 2, 3, 4, 5, 6, 7, 8}, true) == "068");
  CHECK(test::codesOf(overlap.remarks()) == "records-repeated");
}

}  // namespace
}  // namespace keyroute::logs
