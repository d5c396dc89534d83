#pragma once

#include <cstdint>
#include <vector>

#include <keyroute/clients/assignors/assignor.hpp>

namespace keyroute::assignors {

/// Both ends are included.
struct Interval {
  std::uint64_t least = 0;
  std::uint64_t most = 0;

  friend bool operator==(const Interval&, const Interval&) = default;
};

/// By topic and partition: records, bytes or any other load.
using Weights = std::vector<std::vector<std::uint64_t>>;

/// What no history can take a group outside of, once it has settled.
struct Bounds {
  std::vector<Interval> members;  ///< Each one's load, as `Group::members`.
  Interval busiest;               ///< The highest load in the group: the best case and the worst.
};

/// A weight of 1 for each partition, so that loads are counts of partitions.
[[nodiscard]] Weights unitWeights(const Group& group);

/// Each member's load under a given assignment.
[[nodiscard]] std::vector<std::uint64_t> loadsOf(const Owners& owners, const Weights& weights, std::size_t members);

/// Single values for an assignor that `isExact`. With equal subscriptions, some history reaches the worst case.
[[nodiscard]] Bounds boundsOf(const Assignor& assignor, const Group& group, const Weights& weights);

}  // namespace keyroute::assignors
