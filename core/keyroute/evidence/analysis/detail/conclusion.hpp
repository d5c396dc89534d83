#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <keyroute/evidence/analysis/detail/agenda.hpp>
#include <keyroute/evidence/analysis/detail/history.hpp>
#include <keyroute/evidence/analysis/detail/inference.hpp>
#include <keyroute/evidence/analysis/detail/survey.hpp>
#include <keyroute/evidence/analysis/detail/writers.hpp>
#include <keyroute/evidence/analysis/report.hpp>

/// From the evidence to the report, in this order.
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

/// Sets the report's hashes, with their shares and times, and what they leave unexplained. From then on the bits of
/// `Copy::fits` are in their order.
void scheduleNaming(Agenda& agenda, const Evidence& evidence, const Tally& tally, Report& report);

/// An empty key fits a hash whose client would put it there, or would not hash it at all.
[[nodiscard]] bool fitsEmptyKey(const FittedHash& hash, std::uint32_t partition);

/// Sets each hash's standing, and the report's growth and switches. `intended` is the user's word, if there is any.
void settleStandings(const History& history, const WriterKeys& writers, const Tally& tally,
                     const partition::Partitioner* intended, Report& report);

/// Sets the missing partitions, once the count is in place. `read` is `Options::partitionsRead`.
void findMissingPartitions(const Evidence& evidence, std::span<const std::uint32_t> read, Report& report);

/// Sets the verdict, and what goes with one that names no hash.
void reachVerdict(const Evidence& evidence, const Survey& survey, const Wandering& wandering, Report& report);

/// Needs the report's partitions, hashes and verdict.
[[nodiscard]] Skew measureSkew(const Report& report, const Tally& tally, std::span<const KeyCount> heaviest,
                               std::uint64_t Load::* measure);

/// Tries counts up to twice the present one under `Report::current`, and sets `Report::betterCounts`.
void scheduleCountRanking(Agenda& agenda, HashCache& hashes, Report& report);

/// Sets `Report::writtenBy`.
void scheduleAttribution(Agenda& agenda, const Tally& tally, Report& report);

/// Sets the report's compaction, for a topic that is compacted or has tombstones.
void scheduleCompaction(Agenda& agenda, const Tally& tally, const Options& options, Report& report);

}  // namespace keyroute::analysis::detail
