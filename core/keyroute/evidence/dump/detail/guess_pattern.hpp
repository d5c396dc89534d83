#pragma once

#include <vector>

#include <keyroute/evidence/dump/detail/reading.hpp>

/// Format strings for files that name no tool. Each function gives no reading if the lines do not look its way.
namespace keyroute::dump::detail {

/// Columns of numbers, one of which is the length of the key behind it. The rows themselves bear that out.
[[nodiscard]] std::vector<Reading> readingsWithKeyLength(HeadLines head);

/// Columns of numbers, and then a key.
[[nodiscard]] std::vector<Reading> readingsOfNumberedColumns(HeadLines head);

/// Each choice of a partition column and a key column, under each separator that the lines share. All need proof.
[[nodiscard]] std::vector<Reading> readingsOfAnyColumns(HeadLines head);

/// Fields that carry their own names, such as `partition=3 key=a` or a line for each. `bare` names, with no
/// colon or equals sign, may be words of a sentence, so their readings need proof.
[[nodiscard]] std::vector<Reading> readingsOfLabels(HeadLines lines, Head head, bool bare = false);

/// A header whose tabs were pasted as spaces.
[[nodiscard]] std::vector<Reading> readingsOfSpacedHeader(HeadLines head);

/// A key and then its value, with no partition to test that by.
[[nodiscard]] std::vector<Reading> readingsOfKeyAndValue(HeadLines head);

}  // namespace keyroute::dump::detail
