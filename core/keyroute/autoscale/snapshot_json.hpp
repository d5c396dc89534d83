#pragma once

#include <keyroute/autoscale/evaluator.hpp>
#include <keyroute/base/json/document.hpp>

namespace keyroute::autoscale {

/// All that one evaluation depends on.
struct Situation {
  policy::Resolution policy;
  Snapshot snapshot;
};

/// Reads `{"policy","segments":[{"id","start","end","mergeDepth","load"}],"consumers","msSinceSplit","msSinceMerge"}`.
/// Policy fields that are left out take Pulsar's defaults.
[[nodiscard]] tl::expected<Situation, Findings> readSituation(json::Node root);

}  // namespace keyroute::autoscale
