#pragma once

#include <keyroute/evidence/audit/report.hpp>

namespace keyroute::cli {

/// A line for each topic, then what concerns several, then the details of the worst.
void printAudit(const audit::Report& report);

}  // namespace keyroute::cli
