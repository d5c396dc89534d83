#pragma once

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/clients/partition/report.hpp>
#include <keyroute/routing/table.hpp>

namespace keyroute::routing {

/// `{"topic","topicClass","partition","segment","groupId","shard","status"}`, and `"reason"` unless it was placed.
[[nodiscard]] Json toJson(const Message& message, const Route& route);

using partition::toJson;  // For a route's steps.

}  // namespace keyroute::routing
