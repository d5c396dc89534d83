#pragma once

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::analysis {

/// What `analyze --json` prints. `moved` is null without a projection.
[[nodiscard]] Json toJson(const Report& report, const Projection* projection = nullptr);

}  // namespace keyroute::analysis
