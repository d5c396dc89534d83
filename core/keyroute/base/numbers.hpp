#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace keyroute {

/// The whole text as one integer: no spaces, no plus sign, nothing out of range.
template <std::integral T>
[[nodiscard]] std::optional<T> parseInteger(std::string_view text, int base = 10) {
  T value{};
  const char* const end = text.data() + text.size();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `end` bounds it.
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  return error == std::errc{} && stop == end ? std::optional<T>(value) : std::nullopt;
}

/// The whole text as one finite decimal number, such as `-1.5e3`.
[[nodiscard]] std::optional<double> parseNumber(std::string_view text);

/// The number if it is whole. Nothing past 2^53, where a double may not be the number that was written.
[[nodiscard]] std::optional<std::int64_t> wholeNumber(double value);

/// `1,234,567`.
[[nodiscard]] std::string withCommas(std::uint64_t value);

/// `1 key`, `1,050 keys`. Give `plural` when adding an s is wrong.
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = {});

/// 0 if there is no whole.
[[nodiscard]] constexpr double shareOf(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// A share from 0 to 1 as `64.7%`. It reads 0% or 100% only when it is exactly that.
[[nodiscard]] std::string percent(double share);

/// `512 B`, `1.5 KiB`, `128 MiB`.
[[nodiscard]] std::string byteSize(std::uint64_t bytes);

/// A number as people type it and charts print it, in plain decimal digits: `3,000`, `3_000` and `3k` give `3000`, and
/// `1.5M` gives `1500000`. Other text comes back as it is, for the parser to refuse. That includes `1,5`, whose comma
/// may be a decimal one, and `10m`, which may be minutes.
[[nodiscard]] std::string plainNumber(std::string_view typed);

}  // namespace keyroute
