#pragma once

#include <cstdint>

namespace keyroute::partition {

/// The low 16 bits of a key's hash pick its entry bucket, so a segment has at most this many.
inline constexpr std::uint32_t kBucketHashes = 0x10000;
inline constexpr std::uint32_t kDefaultMaxEntryBuckets = 1024;

/// The first bucket hash of one of `count` buckets of equal width.
[[nodiscard]] constexpr std::uint32_t bucketStart(std::uint32_t bucket, std::uint32_t count) {
  return static_cast<std::uint32_t>(std::uint64_t{bucket} * kBucketHashes / count);
}

/// The one of those buckets that takes a key, by the key's whole MurmurHash3.
[[nodiscard]] constexpr std::uint32_t bucketFor(std::uint32_t murmur3, std::uint32_t count) {
  return static_cast<std::uint32_t>(((std::uint64_t{murmur3 % kBucketHashes} + 1) * count - 1) / kBucketHashes);
}

}  // namespace keyroute::partition
