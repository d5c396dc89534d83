#pragma once

#include <vector>

#include <keyroute/routing/consumers/plan.hpp>

namespace keyroute::consumers::detail {

/// Sets `split` on every group but the first of each consumer group.
void findSplits(const Config& config, std::vector<SubscriptionGroup>& groups);

}  // namespace keyroute::consumers::detail
