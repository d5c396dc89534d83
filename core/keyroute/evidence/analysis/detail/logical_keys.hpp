#pragma once

#include <keyroute/evidence/analysis/detail/agenda.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::analysis::detail {

/// Sets `Report::logicalKeys`, after the survey. Keys that are all encoded alike cost one glance each.
void scheduleLogicalKeys(Agenda& agenda, Report& report);

}  // namespace keyroute::analysis::detail
