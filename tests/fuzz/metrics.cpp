// Prometheus responses and Grafana CSVs, and the start of a simulation on whatever they add up to.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <keyroute/autoscale/simulate/simulation.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keyroute;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  static_cast<void>(traffic::looksLikeExport(bytes));
  const auto read = traffic::readExport(bytes);
  auto curve = read.and_then([&](const traffic::Export& series) {
    return traffic::totalRate(series, {{"*"}, static_cast<traffic::ValueKind>(size % 3)});
  });
  if (!curve) {
    return 0;
  }
  if (!std::ranges::all_of(curve->points,
                           [](const auto& point) { return point.value >= 0 && std::isfinite(point.value); })) {
    std::abort();
  }
  auto workload = simulate::curveWorkload(std::move(*curve), 0);
  workload->durationMs = std::min(workload->durationMs, 3 * kMinuteMs);
  // A high threshold spares most inputs the search for a hot key.
  policy::Override layer;
  layer.set(policy::Field::SplitMsgRateIn, 1e6);
  if (!simulate::run({policy::resolve(layer)}, *workload)) {
    std::abort();
  }
  return 0;
}
