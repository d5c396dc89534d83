#pragma once

#include <array>
#include <vector>

#include <keyroute/autoscale/segments/graph.hpp>
#include <keyroute/base/json/reader.hpp>

/// What a topic's metadata and its stats spell alike.
namespace keyroute::segments::detail {

/// Leaves room to count on from any stored id, epoch or time without overflow.
inline constexpr std::int64_t kLargestStored = std::int64_t{1} << 62;
inline constexpr std::array<std::string_view, 2> kSegmentStates{"ACTIVE", "SEALED"};

[[nodiscard]] std::vector<SegmentId> readSegmentIds(json::Reader& reader, json::Node node);

}  // namespace keyroute::segments::detail
