#pragma once

#include <keyroute/evidence/analysis/detail/inference.hpp>
#include <keyroute/evidence/analysis/detail/survey.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::analysis::detail {

/// Sets the report's producers, with their shares and times, and what they leave unexplained.
void nameProducers(const Evidence& evidence, const Tally& tally, Report& report);

/// Sets the report's growth, missing partitions and verdict. Its producers and partition count are in place.
void reachVerdict(const Tally& tally, const Survey& survey, Report& report);

}  // namespace keyroute::analysis::detail
