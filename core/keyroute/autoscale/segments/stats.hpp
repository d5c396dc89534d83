#pragma once

#include <optional>
#include <string>

#include <keyroute/autoscale/segments/graph.hpp>
#include <keyroute/base/json/reader.hpp>

namespace keyroute::segments {

/// The `layout` of a scalable topic's stats, where each segment's name holds the topic's name and its hash range.
struct StatsLayout {
  std::string topicName;  ///< `tenant/namespace/topic`.
  Graph graph;            ///< Stats do not say at which epoch a segment was made or sealed.
};

/// Gives nothing if it reported a problem.
[[nodiscard]] std::optional<StatsLayout> readStatsLayout(json::Reader& reader, json::Node layout);

}  // namespace keyroute::segments
