#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <keyroute/base/result.hpp>

/// Milliseconds that saturate: a policy may hold any 64-bit number of seconds.
namespace keyroute {

inline constexpr std::int64_t kSecondMs = 1000;
inline constexpr std::int64_t kMinuteMs = 60 * kSecondMs;
inline constexpr std::int64_t kHourMs = 60 * kMinuteMs;
inline constexpr std::int64_t kDayMs = 24 * kHourMs;
inline constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

/// `seconds` is not negative.
[[nodiscard]] constexpr std::int64_t toMs(std::int64_t seconds) {
  return seconds > kNever / kSecondMs ? kNever : seconds * kSecondMs;
}

/// `spanMs` is not negative.
[[nodiscard]] constexpr std::int64_t after(std::int64_t timeMs, std::int64_t spanMs) {
  return timeMs > kNever - spanMs ? kNever : timeMs + spanMs;
}

/// The two largest units: `45s`, `5m`, `2h 10m`, `3d 4h`.
[[nodiscard]] std::string formatDuration(std::int64_t ms);

/// Time since the start of a run: `07:30:00`, or `2d 07:30:00`.
[[nodiscard]] std::string formatElapsed(std::int64_t ms);

/// Takes `90s`, `15m`, `1h30m`, `1.5d`, `2w` or `0`.
[[nodiscard]] Result<std::int64_t> parseDuration(std::string_view text);

}  // namespace keyroute
