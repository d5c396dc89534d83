#pragma once

#include <keyroute/evidence/assignment/report.hpp>
#include <keyroute/evidence/tables/counts.hpp>

namespace keyroute::cli {

void printAssignment(const assignment::Report& report);

/// What `analyze` says of a table of offsets or sizes.
void printCounts(const tables::Counts& counts);

}  // namespace keyroute::cli
