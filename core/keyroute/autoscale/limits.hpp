#pragma once

#include <keyroute/base/limits.hpp>

namespace keyroute::limits {

/// Of Pulsar's admin API. A topic with tens of thousands of segments still fits.
inline constexpr std::size_t kAdminReplyBytes = 32 * kMiB;
/// A proxy and two brokers need three.
inline constexpr std::uint32_t kAdminRedirects = 5;

}  // namespace keyroute::limits
