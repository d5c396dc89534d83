#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/date.hpp>
#include <keyroute/base/finding.hpp>
#include <keyroute/evidence/dump/record.hpp>

/// The small readings that every format shares.
namespace keyroute::dump::detail {

/// How far down a file its first record or header may stand.
inline constexpr std::uint64_t kTitleLines = 12;

/// Below this, a number is not taken for a time in milliseconds: it would be before 1973.
inline constexpr std::int64_t kEarliestGuessedTime = 100'000'000'000;
/// The end of the year 9999.
inline constexpr std::int64_t kLatestTimeMs = 253'402'300'799'999;
[[nodiscard]] constexpr bool isTimeInMs(std::int64_t number) {
  return number >= kEarliestGuessedTime && number <= kLatestTimeMs;
}

/// What a JSON member or a table's column holds.
enum class Column : std::uint8_t {
  Other,
  Key,
  KeyHex,
  KeyBase64,
  KeySize,
  KeySchema,
  Topic,
  Partition,
  Offset,
  Time,
  Value,
  ValueSize,
  ProducerId,
  KeyError,
  ValueError,
  Headers,
};
inline constexpr std::size_t kColumns = static_cast<std::size_t>(Column::Headers) + 1;

/// Ignores case, spaces and punctuation, so `partitionID` and `Partition id` are one name.
[[nodiscard]] Column columnNamed(std::string_view name);

[[nodiscard]] constexpr bool isDigit(char character) { return character >= '0' && character <= '9'; }
[[nodiscard]] std::size_t leadingDigits(std::string_view text);

/// Nearly every number of a dump is digits alone, too few to overflow, which spares the checks of `parseInteger`.
/// Anything else gives -1.
[[nodiscard]] constexpr std::int64_t plainNumber(std::string_view text) {
  if (text.empty() || text.size() > std::numeric_limits<std::int64_t>::digits10) {
    return -1;
  }
  std::int64_t number = 0;
  for (const char character : text) {
    if (!isDigit(character)) {
      return -1;
    }
    number = (number * 10) + (character - '0');
  }
  return number;
}

/// Nothing but white space.
[[nodiscard]] bool isBlank(std::string_view line);

/// A line that turns up in pasted output: what kcat or the console consumer writes to standard error, or a code fence.
[[nodiscard]] bool isToolMessage(std::string_view line);

[[nodiscard]] constexpr bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
/// Removes `prefix` if the text starts with it.
bool takePrefix(std::string_view& text, std::string_view prefix);

/// Nine in ten, which leaves room for a title and some damage.
[[nodiscard]] constexpr bool isNearlyAll(std::size_t part, std::size_t whole) { return part * 10 >= whole * 9; }

[[nodiscard]] constexpr bool isQuoted(std::string_view text) {
  return text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
}
[[nodiscard]] constexpr bool opensJsonObject(std::string_view text) { return text.starts_with("{\""); }

/// Where a tab most likely stood before a terminal turned it into spaces: the first gap that is wide or has JSON
/// behind it, or else the first space.
[[nodiscard]] std::size_t findPastedTab(std::string_view text);

/// Lines with a tab for each run of spaces, if most look as if a terminal did the reverse.
class Retabbed {
 public:
  explicit Retabbed(std::span<const std::string_view> lines);
  Retabbed(const Retabbed&) = delete;
  Retabbed& operator=(const Retabbed&) = delete;

  [[nodiscard]] std::span<const std::string_view> lines() const { return lines_; }
  [[nodiscard]] bool changed() const { return !texts_.empty(); }

 private:
  std::vector<std::string> texts_;
  std::vector<std::string_view> lines_;
};

/// Also as a data frame or a spreadsheet writes one: `3.0`, `3E+00`. Not one that it rounded, as `1.76E+12`.
[[nodiscard]] std::optional<std::int64_t> readWholeNumber(std::string_view text);
/// An offset or a producer id, where -1 stands for none.
[[nodiscard]] std::optional<std::int64_t> readOffset(std::string_view text);

[[nodiscard]] std::optional<std::uint32_t> readPartition(std::string_view text);
/// Why `readPartition` gave nothing.
[[nodiscard]] std::string whyNotPartition(std::string_view text);

/// A byte count, where -1 stands for null and reads as 0.
[[nodiscard]] std::optional<std::uint32_t> readSize(std::string_view text);

/// Sets the value's size from such a count, and whether the record is a tombstone.
void setValueSize(Record& record, std::string_view text);

/// A date, or a count since the epoch in seconds or in milli-, micro- or nanoseconds.
[[nodiscard]] std::optional<std::int64_t> readTime(std::string_view text, DateOrder order);
/// Stricter, for a column without a name: a small number is no time.
[[nodiscard]] bool looksLikeTime(std::string_view text);

[[nodiscard]] Place atLine(std::uint64_t line);

}  // namespace keyroute::dump::detail
