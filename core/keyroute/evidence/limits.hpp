#pragma once

#include <cstddef>
#include <cstdint>

#include <keyroute/base/limits.hpp>

namespace keyroute::limits {

// Log segments and live clusters.
/// One record batch, as stored and once inflated. Kafka's default limit on a stored one is 1 MiB.
inline constexpr std::size_t kBatchBytes = 64 * kMiB;
/// Those of one record that are looked at.
inline constexpr std::size_t kRecordHeaders = 256;
/// Folders below the one that is named.
inline constexpr int kFolderDepth = 8;

}  // namespace keyroute::limits
