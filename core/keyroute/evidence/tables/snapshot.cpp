#include <keyroute/evidence/tables/snapshot.hpp>

#include <algorithm>

namespace keyroute::tables {

std::uint32_t TopicFacts::leastCount() const {
  return std::max(partitionCount.value_or(0), partitions.empty() ? 0 : partitions.rbegin()->first + 1);
}

bool TopicFacts::isCompacted() const { return cleanupPolicy && cleanupPolicy->find("compact") != std::string::npos; }

std::optional<std::uint64_t> Snapshot::records(const PartitionFacts& partition) const {
  if (spansTwoListings && partition.listings > 0) {
    return partition.listings > 1 ? std::optional(partition.highestListed - partition.lowestListed) : std::nullopt;
  }
  if (!partition.end) {
    return std::nullopt;
  }
  return *partition.end - std::min(*partition.end, partition.start.value_or(0));
}

}  // namespace keyroute::tables
