#pragma once

#include <span>
#include <vector>

#include <keyroute/evidence/analysis/key_sketch.hpp>
#include <keyroute/evidence/audit/options.hpp>
#include <keyroute/evidence/audit/report.hpp>

namespace keyroute::audit::detail {

/// Those of the options, and those of the routing file whose topics are all wanted.
[[nodiscard]] std::vector<JoinedTopics> declaredJoins(const Options& options);

/// Checks the declared joins, then looks for topics that share keys. There is a sketch for each of the report's topics.
void compareJoins(std::span<const JoinedTopics> declared, std::span<const analysis::KeySketch> sketches,
                  Report& report);

}  // namespace keyroute::audit::detail
