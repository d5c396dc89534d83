#include <doctest/doctest.h>

#include <keyroute/base/random.hpp>
#include <keyroute/routing/groupid/layout.hpp>

#include "tests/support/data.hpp"

using namespace keyroute;

TEST_CASE("every row of iggy-groups.tsv") {
  const groupid::Layout layout;
  const auto rows = test::tsvVectors("iggy-groups.tsv");
  REQUIRE(rows.size() == 100);
  for (const auto& row : rows) {
    const groupid::Parts parts{std::stoull(row[0]), std::stoull(row[1]), std::stoull(row[2])};
    const groupid::GroupId id = layout.pack(parts).value();
    CHECK(groupid::format(id) == row[3]);
    CHECK(groupid::parseGroupId(row[3]) == id);
    CHECK(layout.unpack(id) == parts);
    CHECK(groupid::shardOf(id, static_cast<std::uint32_t>(std::stoul(row[4]))) == std::stoul(row[5]));
  }
}

TEST_CASE("bounds are the maxima, not the masks") {
  using enum groupid::Kind;
  const groupid::Layout layout;
  CHECK(layout.pack({0, 0, 999'999}).has_value());
  CHECK(layout.pack({0, 0, 1'000'000}).error().message.starts_with("partition 1000000 is out of range"));
  CHECK_FALSE(layout.pack({1'048'576, 0, 0}).has_value());
  CHECK_FALSE(layout.pack({0, 4'096, 0}).has_value());
  CHECK(layout.classify(groupid::GroupId{0}) == Partition);
  CHECK(layout.classify(groupid::GroupId{0x000fffffffffffff}) == NeverIssued);
  CHECK(layout.classify(groupid::GroupId{0x0010000000000000}) == OutsideLayout);
  CHECK(layout.classify(groupid::GroupId{0x8000000000000001}) == OutsideLayout);
  CHECK(layout.classify(groupid::kMetadataSentinel) == MetadataSentinel);
  CHECK(groupid::shardOf(groupid::kMetadataSentinel, 8) == 0);
}

TEST_CASE("widths derive from the maxima, and stop short of the sentinel") {
  CHECK(groupid::Layout::create({1, 2, 3}).value().usedBits() == 1 + 1 + 2);
  CHECK(groupid::Layout::create({std::uint64_t{1} << 31U, 4096, 1'000'000}).value().usedBits() == 63);
  CHECK_FALSE(groupid::Layout::create({(std::uint64_t{1} << 31U) + 1, 4096, 1'000'000}).has_value());
  CHECK_FALSE(groupid::Layout::create({~std::uint64_t{0}, ~std::uint64_t{0}, ~std::uint64_t{0}}).has_value());
  CHECK_FALSE(groupid::Layout::create({1, 0, 1}).has_value());
}

TEST_CASE("any layout unpacks what it packed") {
  Random random(2);
  const auto maximum = [&] { return 1 + random.below(std::uint64_t{2} << random.below(21)); };
  for (int round = 0; round < 2000; ++round) {
    const groupid::Maxima maxima{maximum(), maximum(), maximum()};
    const groupid::Layout layout = groupid::Layout::create(maxima).value();
    const groupid::Parts parts{random.below(maxima.streams), random.below(maxima.topics),
                               random.below(maxima.partitions)};
    const groupid::GroupId id = layout.pack(parts).value();
    CHECK((layout.unpack(id) == parts && layout.classify(id) == groupid::Kind::Partition));
  }
}

TEST_CASE("a group id that could be read two ways is refused") {
  CHECK(groupid::parseGroupId("21476933639") == groupid::GroupId{0x500200007});
  CHECK(groupid::parseGroupId(" 0X5_0020_0007 ") == groupid::GroupId{0x500200007});
  for (const char* bad : {"0000000500200007", "", "0x", "-1", "18446744073709551616", "5002f"}) {
    CHECK_FALSE(groupid::parseGroupId(bad).has_value());
  }
}
