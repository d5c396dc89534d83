#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/json/fwd.hpp>

/// Compaction works partition by partition, so a tombstone deletes nothing on any other.
namespace keyroute::analysis {

struct Report;

/// A value that a tombstone missed.
struct Repair {
  std::string key;
  std::uint32_t partition = 0;
};

/// All but `tombstones` count keys that lie on several partitions.
struct Compaction {
  std::uint64_t tombstones = 0;
  std::uint64_t deletedButLive = 0;  ///< The newest record is a tombstone, and a value survives elsewhere.
  std::uint64_t staleValues = 0;     ///< Live, with an older value elsewhere.
  std::uint64_t recreated = 0;       ///< Live, with an older tombstone elsewhere.
  std::uint64_t undecided = 0;       ///< The times do not say whether the tombstone or the value is newer.
  // Two kinds of `deletedButLive` that might be live after all, and so get no repair.
  std::uint64_t withinClockSkew = 0;
  std::uint64_t maybeMoved = 0;  ///< The tombstone may only have cleared a copy that the key left behind.
  std::uint64_t clockSkewMs = 0;
  std::optional<std::uint64_t> closestMs;  ///< The least by which a repair's tombstone is newer than its value.
  bool estimated = false;                  ///< From a sample of the keys.
  /// In order. Safe to apply only if the records were the whole topic, which `audit::repairList` checks.
  std::vector<Repair> repairs;

  [[nodiscard]] std::uint64_t repairableKeys() const { return deletedButLive - withinClockSkew - maybeMoved; }
};

/// What the tombstones show, and what they cannot.
[[nodiscard]] std::string describe(const Compaction& compaction);

void findCompaction(const Report& report, Findings& found);

[[nodiscard]] Json compactionJson(const Report& report);

}  // namespace keyroute::analysis
