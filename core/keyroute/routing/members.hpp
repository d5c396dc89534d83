#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/clients/assignors/bounds.hpp>
#include <keyroute/routing/consumers/plan.hpp>
#include <keyroute/routing/table.hpp>

/// The members of the routing file's consumer groups: each connection, of each swarm node, of each process.
namespace keyroute::routing {

/// The members that one subscription group brings to its Kafka group.
struct Crew {
  const consumers::SubscriptionGroup* group = nullptr;
  std::uint64_t members = 0;
  std::uint64_t partitions = 0;
  std::uint32_t mostOfOneTopic = 0;
  assignors::Interval idle;
  std::vector<std::string> idleIds;  ///< Where the file fixes the members' order.
};

/// All who share a `group.id`.
struct Roster {
  std::string groupId;
  const assignors::Assignor* assignor = nullptr;
  std::optional<std::uint32_t> processes;  ///< As the file gives it. One is counted otherwise.
  std::vector<Crew> crews;
  std::string whyUnknown;  ///< Set when nothing can be said of who gets what.

  assignors::Group group;
  bool hasFixedOrder = false;  ///< Every member is static, and its instance id is known.
  assignors::Owners owners;    ///< Empty when they depend on history, or on the order of random member ids.
};

/// Where one group reads a partition.
struct Reader {
  std::string groupId;
  std::optional<std::string> instanceId;
  std::optional<std::uint32_t> position;  ///< From 1, among the topic's subscribers, in the order of their ids.
  std::uint32_t subscribers = 0;
  Step step;
};

/// The file must outlive the rosters, and the plan too.
[[nodiscard]] std::vector<Roster> rostersOf(const config::RoutingFile& file, const consumers::Plan& plan);

/// In each group whose size the file gives. None unless the route has a partition.
[[nodiscard]] std::vector<Reader> readersOf(std::span<const Roster> rosters, const Route& route);

/// Who would sit idle and why, a sentence each, or else that nobody would.
[[nodiscard]] std::vector<std::string> describeMembers(const Roster& roster);

[[nodiscard]] Json toJson(std::span<const Roster> rosters);
[[nodiscard]] Json toJson(std::span<const Reader> readers);

}  // namespace keyroute::routing
