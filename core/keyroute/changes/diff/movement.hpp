#pragma once

#include <cstdint>
#include <optional>

#include <keyroute/routing/table.hpp>

namespace keyroute::diff {

/// True if some key that is not empty lands elsewhere in the second form of a topic. Takes constant time.
[[nodiscard]] bool keysCanMove(const routing::Destination& before, const routing::Destination& after);

/// The share, from 0 to 1, of all possible keys that land elsewhere. It is exact for one formula and for segments,
/// and otherwise measured on generated ASCII keys. Nothing when a client's hash cannot be reproduced.
[[nodiscard]] std::optional<double> shareMoved(const routing::Destination& before, const routing::Destination& after);

}  // namespace keyroute::diff
