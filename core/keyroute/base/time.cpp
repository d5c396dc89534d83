#include <keyroute/base/time.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute {

namespace {

struct TimeUnit {
  char letter;
  std::int64_t ms;
};
constexpr std::array<TimeUnit, 5> kTimeUnits{
    {{'w', 7 * kDayMs}, {'d', kDayMs}, {'h', kHourMs}, {'m', kMinuteMs}, {'s', kSecondMs}}};

}  // namespace

std::string formatDuration(std::int64_t ms) {
  for (std::size_t index = 1; index + 1 < kTimeUnits.size(); ++index) {
    const TimeUnit large = kTimeUnits[index];
    const TimeUnit small = kTimeUnits[index + 1];
    if (ms >= large.ms) {
      const std::int64_t rest = ms % large.ms / small.ms;
      return fmt::format("{}{}", ms / large.ms, large.letter) +
             (rest == 0 ? "" : fmt::format(" {}{}", rest, small.letter));
    }
  }
  return ms > 0 && ms < kSecondMs ? fmt::format("{}ms", ms) : fmt::format("{}s", ms / kSecondMs);
}

std::string formatElapsed(std::int64_t ms) {
  return (ms < kDayMs ? "" : fmt::format("{}d ", ms / kDayMs)) +
         fmt::format("{:02}:{:02}:{:02}", ms % kDayMs / kHourMs, ms % kHourMs / kMinuteMs, ms % kMinuteMs / kSecondMs);
}

Result<std::int64_t> parseDuration(std::string_view text) {
  if (text == "0") {
    return 0;
  }
  double total = 0;
  std::string_view rest = trim(text);
  do {
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789."), rest.size());
    const auto amount = parseNumber(rest.substr(0, digits));
    const auto unit = std::ranges::find(kTimeUnits, digits < rest.size() ? rest[digits] : ' ', &TimeUnit::letter);
    if (!amount || unit == kTimeUnits.end()) {
      return fail(fmt::format("{} is not a duration such as 90s, 15m, 1h30m or 7d", inQuotes(text)));
    }
    total += *amount * static_cast<double>(unit->ms);
    rest = trim(rest.substr(digits + 1));
  } while (!rest.empty());
  if (total >= 0x1p62) {
    return fail(fmt::format("{} is too long to count in milliseconds", inQuotes(text)));
  }
  return static_cast<std::int64_t>(std::round(total));
}

}  // namespace keyroute
