#pragma once

#include <functional>
#include <span>

#include <keyroute/evidence/dump/record.hpp>
#include <keyroute/evidence/sources/coverage.hpp>
#include <keyroute/evidence/sources/sample.hpp>

#include "native/cluster/client.hpp"

namespace keyroute::native {

/// Called for one topic after another. Each may throw.
struct ClusterSink {
  std::function<void(const sources::Coverage&)> begin;
  dump::Sink add;
  std::function<void(sources::Coverage)> finish;
};

/// Reads the committed records of the cluster's topics, up to where each ended when its turn came. What cannot be read
/// is a fault in that topic's coverage, and the rest goes on. The client's isolation is `Uncommitted`.
void readCluster(const KafkaClient& client, const ClusterInfo& cluster, const sources::Budget& budget,
                 const ClusterSink& sink);

}  // namespace keyroute::native
