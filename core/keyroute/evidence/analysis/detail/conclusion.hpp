#pragma once

#include <span>

#include <keyroute/evidence/analysis/detail/inference.hpp>
#include <keyroute/evidence/analysis/detail/survey.hpp>
#include <keyroute/evidence/analysis/detail/wandering.hpp>
#include <keyroute/evidence/analysis/report.hpp>

/// From the evidence to the report, in this order.
namespace keyroute::analysis::detail {

/// Sets the report's producers, with their shares and times, and what they leave unexplained.
void nameProducers(const Evidence& evidence, const Tally& tally, Report& report);

/// An empty key fits a producer that would hash it there, and one that would not hash it at all.
[[nodiscard]] bool fitsEmptyKey(const Producer& producer, std::uint32_t partition);

/// Sets the report's growth and switches, and which producers have stopped.
void dateProducers(const Tally& tally, Report& report);

/// Sets the missing partitions, once the count is in place. `read` is `Options::partitionsRead`.
void findMissingPartitions(const Evidence& evidence, std::span<const std::uint32_t> read, Report& report);

/// Sets the verdict, and what goes with one that names no producer.
void reachVerdict(const Evidence& evidence, const Survey& survey, const Wandering& wandering, Report& report);

/// Sets `Report::writtenBy`.
void scheduleAttribution(Agenda& agenda, const Evidence& evidence, const Tally& tally, Report& report);

}  // namespace keyroute::analysis::detail
