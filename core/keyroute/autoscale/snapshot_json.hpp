#pragma once

#include <keyroute/autoscale/evaluator.hpp>
#include <keyroute/base/json/document.hpp>

namespace keyroute::autoscale {

/// All that one evaluation depends on.
struct Situation {
  policy::Resolution policy;
  Snapshot snapshot;
  bool rulesAssumed = false;  ///< The input names none.
};

/// Reads `{"policy","segments":[{"id","start","end","mergeDepth","load"}],"consumers","msSinceSplit","msSinceMerge"}`.
/// Also `rules`, and for Pulsar 5.0 `maxEntryBuckets`, `consumersShareBuckets`, `msSinceRebucket` and each segment's
/// `entryBuckets`. What is left out takes Pulsar's defaults.
[[nodiscard]] tl::expected<Situation, Findings> readSituation(json::Node root);

/// If the snapshot names no rules and Pulsar 5.0 would answer otherwise: says so, with the line to add. Else empty.
[[nodiscard]] std::string rulesNote(const Situation& situation);

}  // namespace keyroute::autoscale
