#pragma once

#include <cstdint>

#include <keyroute/autoscale/simulate/simulation.hpp>

#include "gui/views/run_clock.hpp"

namespace keyroute::gui {

/// Every decision of a run, or of the second policy's, to step through. Choosing one moves the timeline's cursor.
class DecisionList {
 public:
  void draw(const simulate::Simulation& first, const simulate::Simulation* second, const RunClock& clock,
            std::int64_t& cursorMs);

 private:
  std::size_t policy_ = 0;
  std::size_t scope_ = 0;
  /// Among the events. Several can share a moment, so the cursor alone does not tell.
  std::size_t chosen_ = 0;
  /// Where the cursor was when the list last scrolled to it.
  std::int64_t followedMs_ = -1;
};

}  // namespace keyroute::gui
