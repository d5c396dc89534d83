#pragma once

#include <vector>

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/routing/table.hpp>

namespace keyroute::routing {

/// `{"topic","topicClass","partition","segment","groupId","shard","status"}`, and `"reason"` unless it was placed.
[[nodiscard]] Json toJson(const Message& message, const Route& route);

/// `[{"stage","result","why"}]`.
[[nodiscard]] Json toJson(const std::vector<Step>& steps);

}  // namespace keyroute::routing
