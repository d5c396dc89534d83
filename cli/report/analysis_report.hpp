#pragma once

#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::cli {

/// The finding first, then its evidence. `projection` may be null.
void printAnalysis(const analysis::Report& report, const analysis::Projection* projection);

}  // namespace keyroute::cli
