#include <keyroute/autoscale/load.hpp>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>

namespace keyroute::autoscale {

std::string formatRate(double rate, std::size_t metric) {
  const std::string_view direction = metric < 2 ? "in" : "out";
  std::string_view unit = "msg";
  if (countsBytes(metric)) {
    // Decimal units, as Pulsar's default thresholds are.
    unit = "B";
    for (const std::string_view larger : {"kB", "MB", "GB", "TB"}) {
      if (rate >= 1000) {
        rate /= 1000;
        unit = larger;
      }
    }
  }
  const bool whole = rate >= 100 && rate < 1e15;
  return fmt::format("{} {}/s {}",
                     whole ? withCommas(static_cast<std::uint64_t>(std::round(rate))) : fmt::format("{:.3g}", rate),
                     unit, direction);
}

}  // namespace keyroute::autoscale
