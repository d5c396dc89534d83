#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/routing/groupid/layout.hpp>

/// What a group-id layout can hold, what changing it does, and how it spreads a file over shards.
namespace keyroute::capacity {

struct Capacity {
  std::uint64_t groups = 0;       ///< How many ids can be issued.
  std::uint64_t neverIssued = 0;  ///< Ids that fit the masks but not the maxima.
  unsigned spareBits = 0;         ///< Between the stream field and the sentinel.
  groupid::GroupId largest{};
};

[[nodiscard]] Capacity capacityOf(const groupid::Layout& layout);

/// The field's values that fit its mask but not its maximum, such as `1,000,000 to 1,048,575`. Empty if none do.
[[nodiscard]] std::string neverIssuedRange(const groupid::Field& field);

/// A sentence each on capacity, spare bits and ids that are never issued.
[[nodiscard]] std::vector<std::string> describeCapacity(const groupid::Layout& layout);

/// `{"fields":[{"name","maximum","shift","width","mask","neverIssued"}],"usedBits","spareBits","capacity",…}`.
[[nodiscard]] Json toJson(const groupid::Layout& layout);

}  // namespace keyroute::capacity
