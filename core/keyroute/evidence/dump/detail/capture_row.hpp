#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <keyroute/base/limits.hpp>
#include <keyroute/evidence/dump/record.hpp>

/// The quick path for rows of `kCapturePattern`, eight bytes at a time. It takes only the plainest rows and leaves
/// the rest to the general pattern parser, which is its specification.
namespace keyroute::dump::detail::capture {

inline constexpr std::uint64_t kEachByte = 0x0101010101010101;
/// Enough for the four numbers, and for a whole word to be loaded at the last of them.
inline constexpr std::size_t kNumbersBytes = 48;

inline std::uint64_t loadWord(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// How many of the word's first bytes are digits.
inline unsigned digitsIn(std::uint64_t word) {
  const std::uint64_t values = word ^ (kEachByte * '0');
  return static_cast<unsigned>(std::countr_zero((values | (values + (kEachByte * 0x76))) & (kEachByte * 0x80))) / 8;
}

/// The number in the word's first 1 to 8 bytes: neighbouring digits are joined in pairs, then fours, then eights.
inline std::uint32_t valueOf(std::uint64_t word, unsigned digits) {
  word = (word << (64 - (8 * digits))) & (kEachByte * 0x0f);
  word = ((word * ((10U << 8U) + 1)) >> 8U) & 0x00ff00ff00ff00ff;
  word = ((word * ((100U << 16U) + 1)) >> 16U) & 0x0000ffff0000ffff;
  return static_cast<std::uint32_t>((word * ((std::uint64_t{10'000} << 32U) + 1)) >> 32U);
}

/// Reads up to eight digits and the tab behind them.
inline bool takeNumber(const char*& cursor, std::uint32_t& value) {
  const std::uint64_t word = loadWord(cursor);
  const unsigned digits = digitsIn(word);
  if (digits == 0 || cursor[digits] != '\t') {
    return false;
  }
  value = valueOf(word, digits);
  cursor += digits + 1;
  return true;
}

/// Reads the thirteen digits of a time between 2001 and 2286, and the tab behind them.
inline bool takeTime(const char*& cursor, std::int64_t& timeMs) {
  const std::uint64_t high = loadWord(cursor);
  const std::uint64_t low = loadWord(cursor + 8);
  if (digitsIn(high) != 8 || digitsIn(low) != 5 || cursor[13] != '\t') {
    return false;
  }
  timeMs = (std::int64_t{valueOf(high, 8)} * 100'000) + valueOf(low, 5);
  cursor += 14;
  return true;
}

/// The length of the row that starts `text`, or 0 if it is not a plain one. The key holds no line end.
inline std::size_t readRow(std::string_view text, Record& record) {
  if (std::endian::native != std::endian::little || text.size() < kNumbersBytes) {
    return 0;
  }
  const char* cursor = text.data();
  std::uint32_t partition = 0;
  std::int64_t timeMs = 0;
  std::uint32_t valueBytes = 0;
  std::uint32_t keyBytes = 0;
  if (!takeNumber(cursor, partition) || !takeTime(cursor, timeMs) || !takeNumber(cursor, valueBytes) ||
      !takeNumber(cursor, keyBytes) || partition >= limits::kDumpPartitions) {
    return 0;
  }
  const auto keyStart = static_cast<std::size_t>(cursor - text.data());
  if (text.find('\n', keyStart) != keyStart + keyBytes || keyBytes > limits::kKeyBytes) {
    return 0;
  }
  record.key = std::string_view(cursor, keyBytes);
  record.partition = partition;
  record.timeMs = timeMs;
  record.valueBytes = valueBytes;
  return keyStart + keyBytes + 1;
}

}  // namespace keyroute::dump::detail::capture
