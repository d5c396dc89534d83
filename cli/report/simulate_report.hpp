#pragma once

#include <span>
#include <string>

#include <keyroute/autoscale/simulate/simulation.hpp>

namespace keyroute::cli {

struct SimulatedPolicy {
  std::string label;
  simulate::Scenario scenario;
  simulate::Simulation simulation;
};

/// One run, or two side by side. Unless `everyDecision`, only the first actions are listed.
void printSimulations(const simulate::Workload& workload, std::span<const SimulatedPolicy> runs, bool everyDecision);

}  // namespace keyroute::cli
