#include <keyroute/changes/capacity/spread.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::capacity {
namespace {

std::string describeIdle(const std::vector<std::uint32_t>& idle) {
  constexpr std::size_t kNamed = 8;
  if (idle.empty()) {
    return "No shard is idle.";
  }
  std::vector<std::string> names;
  for (std::size_t index = 0; index < std::min(kNamed, idle.size()); ++index) {
    names.push_back(std::to_string(idle[index]));
  }
  if (idle.size() > kNamed) {
    names.push_back(withCommas(idle.size() - kNamed) + " more");
  }
  return idle.size() == 1 ? fmt::format("Shard {} is idle.", idle.front())
                          : fmt::format("Shards {} are idle.", listInWords(names));
}

}  // namespace

groupid::GroupId groupOf(const routing::Destination& destination, std::uint32_t slot) {
  return groupid::GroupId{groupid::bitsOf(destination.firstGroup) | destination.slotId(slot)};
}

Result<Spread> spreadOf(const routing::Table& table, std::uint32_t shards, const config::Topic* only) {
  Spread spread;
  spread.perShard.resize(shards);
  std::vector<const routing::Destination*> included;
  for (const routing::Destination& destination : table.destinations()) {
    if (destination.declared != nullptr && (only == nullptr || destination.declared == only)) {
      included.push_back(&destination);
      spread.groups += destination.slotCount();
    }
  }
  if (spread.groups > limits::kEnumeratedGroups) {
    return fail(fmt::format("{} partitions are too many to place on shards; the limit is {}", withCommas(spread.groups),
                            withCommas(limits::kEnumeratedGroups)));
  }
  for (const routing::Destination* destination : included) {
    for (std::uint32_t slot = 0, slots = destination->slotCount(); slot < slots; ++slot) {
      ++spread.perShard[groupid::shardOf(groupOf(*destination, slot), shards)];
    }
  }
  for (std::uint32_t shard = 0; shard < shards; ++shard) {
    if (spread.perShard[shard] == 0) {
      spread.idleShards.push_back(shard);
    }
    if (spread.perShard[shard] > spread.perShard[spread.busiestShard]) {
      spread.busiestShard = shard;
    }
  }
  return spread;
}

std::string summarise(const Spread& spread) {
  if (spread.groups == 0) {
    return "No topic is declared, so every shard is idle.";
  }
  if (spread.perShard.size() == 1) {
    return fmt::format("The only shard owns {}.", counted(spread.groups, "partition"));
  }
  const std::uint64_t most = spread.perShard[spread.busiestShard];
  return fmt::format("Shard {} owns {} of {}, {:.1f} times an even share. {}", spread.busiestShard, withCommas(most),
                     counted(spread.groups, "partition"),
                     static_cast<double>(most * spread.perShard.size()) / static_cast<double>(spread.groups),
                     describeIdle(spread.idleShards));
}

Json toJson(const Spread& spread) {
  return {{"shards", spread.perShard.size()},
          {"groups", spread.groups},
          {"perShard", spread.perShard},
          {"idleShards", spread.idleShards}};
}

}  // namespace keyroute::capacity
