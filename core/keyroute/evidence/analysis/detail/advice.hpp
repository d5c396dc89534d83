#pragma once

#include <keyroute/base/finding.hpp>
#include <keyroute/evidence/analysis/report.hpp>

/// The findings that tell a producer's owner what to change, or that nothing needs changing.
namespace keyroute::analysis::detail {

void findStrayClients(const Report& report, Findings& found);
void findSwitches(const Report& report, Findings& found);
void findChangedEncodings(const Report& report, Findings& found);

}  // namespace keyroute::analysis::detail
