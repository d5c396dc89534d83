#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/base/result.hpp>
#include <keyroute/routing/table.hpp>

namespace keyroute::capacity {

/// How a file's partitions and active segments fall on shards.
struct Spread {
  std::uint64_t groups = 0;
  std::vector<std::uint64_t> perShard;
  std::vector<std::uint32_t> idleShards;
  std::uint32_t busiestShard = 0;
};

/// Counts the declared topics, or only the one given, over `shards` (at least 1; the file's own count is
/// `table.file().shards`). Refuses more than `limits::kEnumeratedGroups` partitions.
[[nodiscard]] Result<Spread> spreadOf(const routing::Table& table, std::uint32_t shards,
                                      const config::Topic* only = nullptr);

/// The group id of a declared topic's partition or active segment. `slot` is below `slotCount()`.
[[nodiscard]] groupid::GroupId groupOf(const routing::Destination& destination, std::uint32_t slot);

/// The busiest shard against an even share, and which shards are idle.
[[nodiscard]] std::string summarise(const Spread& spread);

/// `{"shards","groups","perShard","idleShards"}`.
[[nodiscard]] Json toJson(const Spread& spread);

}  // namespace keyroute::capacity
