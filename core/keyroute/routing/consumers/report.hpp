#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/json/fwd.hpp>
#include <keyroute/routing/consumers/plan.hpp>

/// Puts a `Plan` into words and JSON. No secret value appears in any of it.
namespace keyroute::consumers {

/// `orders, payments and 3 more`.
[[nodiscard]] std::string listTopics(const SubscriptionGroup& group, std::size_t most = 3);

/// The `group.instance.id`s of connections `first` to `last` on every node of a swarm, as `a_0` or `a_0_0 to a_2_1`.
/// Nothing without static membership.
[[nodiscard]] std::optional<std::string> describeInstanceIds(const Config& config, const SubscriptionGroup& group,
                                                             std::uint32_t first, std::uint32_t last);

/// Why the group has a connection of its own. Empty for the first of its consumer group.
[[nodiscard]] std::string explainSplit(const Plan& plan, const SubscriptionGroup& group);

/// Who collides, and whether the broker would fence one of them.
[[nodiscard]] std::string describe(const Plan& plan, const Collision& collision);

/// One sentence: how many connections there are, and how many are needless.
[[nodiscard]] std::string summarise(const Config& config, const Plan& plan);

/// Collisions, needless connections, and settings that are lost or ignored.
[[nodiscard]] Findings checkConsumers(const Config& config, const Plan& plan);

/// `{"groups":[{"consumerGroup","position","topics","groupInstanceId",…}],"collisions","inactiveTopics"}`, with one
/// group for each connection.
[[nodiscard]] Json toJson(const Config& config, const Plan& plan);

}  // namespace keyroute::consumers
