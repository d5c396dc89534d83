#pragma once

#include <span>
#include <vector>

#include <keyroute/autoscale/simulate/simulation.hpp>

namespace keyroute::simulate::detail {

/// How long and how often a condition held.
struct Spell {
  std::int64_t fromMs = 0;
  std::int64_t untilMs = 0;
  std::int64_t totalMs = 0;
  std::int64_t longestMs = 0;  ///< Without a break.
  std::int64_t latestMs = 0;   ///< The length of the latest unbroken stretch.
  std::uint32_t times = 0;

  /// Stretches are added in order of time.
  void add(std::int64_t startMs, std::int64_t endMs);
};

/// A segment whose load record says one thing while its true load says another.
struct Misreport {
  Spell spell;
  segments::SegmentId segment = 0;  ///< Of the case that was furthest off.
  std::size_t metric = 0;
  double written = 0;
  double real = 0;
};

/// Sets each evaluation against the true load, which the controller never sees.
class BandWatch {
 public:
  /// `seen` is what the evaluation saw, and `truth` the real rates of those same segments.
  void observe(const autoscale::Evaluation& evaluation, const autoscale::Snapshot& seen, std::span<const Rates> truth,
               const policy::Policy& policy);

  Misreport hiddenHeat;
  Misreport hiddenCold;
  Misreport warmMerges;

 private:
  autoscale::Snapshot corrected_;
  std::int64_t previousMs_ = 0;
};

/// The traps of a run whose events, lifetimes and totals are complete.
[[nodiscard]] std::vector<Trap> findTraps(const Simulation& simulation, const Scenario& scenario,
                                          const Workload& workload, const BandWatch& band);

[[nodiscard]] std::string findingOf(const Simulation& simulation);

}  // namespace keyroute::simulate::detail
