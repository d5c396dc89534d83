#pragma once

#include <keyroute/evidence/tables/snapshot.hpp>

/// Whether a table adds to those that came before it, or takes their place.
namespace keyroute::tables {

/// Both describe groups, and none that the other does.
[[nodiscard]] bool concernOtherGroups(const Snapshot& later, const Snapshot& earlier);

/// The later one is the same description of the same group, taken again. Together they would show partitions with two
/// members.
[[nodiscard]] bool retakes(const Snapshot& later, const Snapshot& earlier);

}  // namespace keyroute::tables
