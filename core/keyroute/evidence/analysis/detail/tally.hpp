#pragma once

#include <array>
#include <string>
#include <vector>

#include <keyroute/base/name_index.hpp>
#include <keyroute/evidence/analysis/detail/deletions.hpp>
#include <keyroute/evidence/analysis/detail/labels.hpp>
#include <keyroute/evidence/analysis/detail/stripe.hpp>

namespace keyroute::analysis::detail {

/// Exact, however many keys there are.
struct PartitionTally {
  Load load;
  Period period;
  Load nullKeys;
  Load emptyKeys;
  std::uint64_t lostRecords = 0;
  std::int64_t lastOffset = -1;
};

/// Everything that a census has counted.
struct Tally {
  std::string topic;
  std::vector<TopicCount> otherTopics;
  NameIndex otherTopicIndex;

  std::vector<PartitionTally> partitions;  ///< Up to the highest seen.
  PartitionTally unplaced;                 ///< Records whose dump gives no partition.
  Load lostKeys;
  bool hasValueSizes = false;
  Labels labels;
  Deletions deletions;

  /// On a cache line of their own, since another thread may be filling them.
  alignas(64) std::array<Stripe, kStripes> stripes;
  Budget budget;
  std::size_t grantedBytes = 0;  ///< What the stripes have taken, and what the budget has left.

  [[nodiscard]] PartitionTally sum() const {
    PartitionTally all = unplaced;
    for (const PartitionTally& partition : partitions) {
      all.load += partition.load;
      all.period.cover(partition.period);
      all.nullKeys += partition.nullKeys;
      all.emptyKeys += partition.emptyKeys;
    }
    return all;
  }
};

}  // namespace keyroute::analysis::detail
