#pragma once

#include <keyroute/evidence/audit/report.hpp>

namespace keyroute::audit::detail {

/// What a topic's sentences and charts are made from, and `analyze --json` leaves out or rounds.
[[nodiscard]] Json drawingJson(const Topic& topic);

}  // namespace keyroute::audit::detail
