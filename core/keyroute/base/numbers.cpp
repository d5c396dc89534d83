#include <keyroute/base/numbers.hpp>

#include <array>
#include <cmath>
#include <cstdlib>

#include <fmt/format.h>

namespace keyroute {

std::optional<double> parseNumber(std::string_view text) {
  // Emscripten's library has no from_chars for doubles. strtod would also take spaces, hex, "inf" and "nan".
  if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) {
    return std::nullopt;
  }
  const std::string terminated(text);
  char* stop = nullptr;
  const double value = std::strtod(terminated.c_str(), &stop);
  return *stop == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> wholeNumber(double value) {
  return std::abs(value) <= 0x1p53 && value == std::floor(value) ? std::optional(static_cast<std::int64_t>(value))
                                                                 : std::nullopt;
}

std::string withCommas(std::uint64_t value) {
  std::string digits = std::to_string(value);
  for (std::size_t at = digits.size(); at > 3; at -= 3) {
    digits.insert(at - 3, 1, ',');
  }
  return digits;
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1 || !plural.empty()) {
    return fmt::format("{} {}", withCommas(count), count == 1 ? singular : plural);
  }
  return fmt::format("{} {}s", withCommas(count), singular);
}

std::string percent(double share) {
  if (share == 0 || share == 1) {
    return share == 0 ? "0%" : "100%";
  }
  if (share > 0 && share < 0.0005) {
    return "<0.1%";
  }
  return share >= 0.9995 && share < 1 ? ">99.9%" : fmt::format("{:.1f}%", share * 100);
}

std::string byteSize(std::uint64_t bytes) {
  constexpr std::array<std::string_view, 7> kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024; ++unit) {
    size /= 1024;
  }
  return fmt::format("{:.{}f} {}", size, size >= 100 || size == std::floor(size) ? 0 : 1, kUnits[unit]);
}

}  // namespace keyroute
