#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <keyroute/base/finding.hpp>

/// The small readings that every format shares.
namespace keyroute::dump::detail {

/// How far down a file its first record or header may stand.
inline constexpr std::uint64_t kTitleLines = 12;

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
  Headers,
};
inline constexpr std::size_t kColumns = static_cast<std::size_t>(Column::Headers) + 1;

/// Ignores case, spaces and punctuation, so `partitionID` and `Partition id` are one name.
[[nodiscard]] Column columnNamed(std::string_view name);

[[nodiscard]] constexpr bool isDigit(char character) { return character >= '0' && character <= '9'; }
[[nodiscard]] std::size_t leadingDigits(std::string_view text);

/// Nothing but white space.
[[nodiscard]] bool isBlank(std::string_view line);

/// A line that turns up in pasted output: what kcat or the console consumer writes to standard error, or a code fence.
[[nodiscard]] bool isToolMessage(std::string_view line);

/// True if the text holds U+FFFD, which a decoder leaves where it met bytes that are not UTF-8.
[[nodiscard]] bool hasReplacementCharacter(std::string_view text);

[[nodiscard]] std::optional<std::uint32_t> readPartition(std::string_view text);
/// Why `readPartition` gave nothing.
[[nodiscard]] std::string whyNotPartition(std::string_view text);

/// A byte count, where -1 stands for null and reads as 0.
[[nodiscard]] std::optional<std::uint32_t> readSize(std::string_view text);

/// Milliseconds or seconds since the epoch, or a date that starts with its year.
[[nodiscard]] std::optional<std::int64_t> readTime(std::string_view text);

[[nodiscard]] Place atLine(std::uint64_t line);

}  // namespace keyroute::dump::detail
