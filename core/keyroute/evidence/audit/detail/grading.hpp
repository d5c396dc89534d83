#pragma once

#include <keyroute/evidence/audit/options.hpp>
#include <keyroute/evidence/audit/report.hpp>

namespace keyroute::audit::detail {

/// Sets the findings, grade and summary of a topic whose analysis and coverage are in place.
void gradeTopic(const Options& options, Topic& topic);

/// For what only shows later, beside other topics. The clause joins the summary.
void raiseGrade(Topic& topic, Grade grade, const std::string& clause);

}  // namespace keyroute::audit::detail
