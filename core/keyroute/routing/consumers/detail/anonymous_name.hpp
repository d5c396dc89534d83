#pragma once

#include <cstdint>
#include <string>

namespace keyroute::consumers::detail {

/// The name of a subscription group that has none: the first 12 hex digits of the SHA-256 of a counter in decimal.
[[nodiscard]] std::string anonymousName(std::uint32_t counter);

}  // namespace keyroute::consumers::detail
