#pragma once

#include <cstdint>
#include <vector>

#include <keyroute/evidence/analysis/analysis.hpp>
#include <keyroute/evidence/analysis/detail/agenda.hpp>

namespace keyroute::analysis::detail {

/// A hot key has so many times the average key's load, or half of the topic's.
inline constexpr double kHotOverAverage = 3;

/// What the keys show without any client's hash.
struct Survey {
  /// Those that may be hot, for finding the ones inside the busiest partition.
  std::vector<KeyCount> byRecords;
  std::vector<KeyCount> byBytes;
  std::vector<KeyCount> listed;    ///< `Report::hotKeys`, before long ones are cut.
  std::uint64_t repeatedKeys = 0;  ///< With more than one record, so that they had the chance to split.
};

/// Seals the tables, scales a sample up to the whole, and fills in the report's counts and lists of keys.
void scheduleSurvey(Agenda& agenda, const Tally& tally, const Options& options, Survey& survey, Report& report);

/// If the keys outgrew the budget, lets the sampled ones stand for the rest, and sets `Report::estimate`.
///
/// Heavy keys and the few that are misplaced keep their own counts. The light keys of the sample are scaled until all
/// add up to the exact totals. Every later sum over the keys is then an estimate without knowing it.
void scheduleScaling(Agenda& agenda, const Tally& tally, Report& report);

/// Sets `Report::logicalKeys`, after the survey. Keys that are all encoded alike cost one glance each.
void scheduleLogicalKeys(Agenda& agenda, Report& report);

}  // namespace keyroute::analysis::detail
