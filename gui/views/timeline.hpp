#pragma once

#include <cstdint>

#include <keyroute/autoscale/simulate/simulation.hpp>

#include "gui/views/run_clock.hpp"

namespace keyroute::gui {

struct Timeline {
  const simulate::Simulation* simulation = nullptr;
  /// A second policy under the same load, or null.
  const simulate::Simulation* rival = nullptr;
  /// Which of `policy::kMetricNames` the load is drawn in.
  std::size_t metric = 0;
  float height = 420;
  RunClock clock;
};

/// The load, the segment count and the hash ranges on one time axis, with each decision and a scrubber at `cursorMs`.
void drawTimeline(const Timeline& timeline, std::int64_t& cursorMs);

/// Of all segments that are active then, which is how many consumers they can feed. 0 under rules without buckets.
[[nodiscard]] std::uint64_t bucketsAt(const simulate::Simulation& simulation, std::int64_t timeMs);

}  // namespace keyroute::gui
