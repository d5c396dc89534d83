#pragma once

#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::cli {

/// The finding first, then its evidence. `projection` may be null.
void printAnalysis(const analysis::Report& report, const analysis::Projection* projection);

/// A finding about a topic, with its fix.
void printRemark(const Finding& finding, std::size_t indent);

void printWriters(const analysis::Report& report, std::size_t indent);

}  // namespace keyroute::cli
