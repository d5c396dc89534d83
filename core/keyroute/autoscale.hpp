#pragma once

// One autoscale decision, and a topic's life under a load.

#include <keyroute/autoscale/evaluator.hpp>
#include <keyroute/autoscale/simulate/simulation.hpp>
