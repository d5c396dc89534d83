#pragma once

#include <cstdint>

namespace keyroute::limits {

// One consumer group.
inline constexpr std::uint32_t kGroupMembers = 10'000;
inline constexpr std::uint32_t kGroupPartitions = 200'000;
/// Members and partitions, over all groups of a routing file, that are laid out one by one.
inline constexpr std::uint64_t kSeatsOfAllGroups = 2'000'000;

}  // namespace keyroute::limits
