#pragma once

#include <cstdint>
#include <vector>

#include <keyroute/evidence/analysis/detail/agenda.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::analysis::detail {

/// How keys move between partitions when no hash is known. A move that comes with new partitions does not count.
struct Wandering {
  std::vector<Growth> resizes;  ///< Where higher partitions came into use long after the lower ones.
  std::uint32_t usedPartitions = 0;
  double repeatedKeys = 0;     ///< With more than one record, so that they had the chance to move.
  double movedKeys = 0;        ///< On several partitions between two resizes.
  double restlessKeys = 0;     ///< On three or more.
  double scatteredKeys = 0;    ///< On four or more.
  double moves = 0;            ///< Each key's partitions beyond its first, summed.
  bool looksCompacted = true;  ///< No key has two records on one partition.
  double movesIfIgnored = 0;   ///< As many as random partitions would give.
  double movesIfMixed = 0;     ///< As many as an even mix of two hashes would give.
};

/// After the survey.
void scheduleWandering(Agenda& agenda, const Tally& tally, Wandering& wandering);

}  // namespace keyroute::analysis::detail
