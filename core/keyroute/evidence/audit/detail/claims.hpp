#pragma once

#include <keyroute/evidence/audit/options.hpp>
#include <keyroute/evidence/audit/report.hpp>

/// What the routing file claims, held against the records.
namespace keyroute::audit::detail {

void findBrokenClaims(const Options& options, const Topic& topic, Findings& found);

/// Topics that were asked for or are declared, and that no source has.
void findAbsentTopics(const Options& options, Report& report);

}  // namespace keyroute::audit::detail
