#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/evidence/dump/record.hpp>

namespace keyroute::sources {

/// Counts a record once when several sources hold one topic, by its partition and offset.
class Overlap {
 public:
  /// What follows is from another source. Nothing need be remembered of the last one.
  void nextSource(bool isLast);
  /// The records that no earlier source gave. Valid until the next call.
  [[nodiscard]] std::span<const dump::Record> fresh(std::span<const dump::Record> records);
  /// How many were dropped, and a warning if a source without offsets may have repeated some.
  [[nodiscard]] Findings remarks() const;

 private:
  struct Run {
    std::int64_t first;
    std::int64_t last;
  };
  struct Seen {
    std::vector<Run> earlier;  ///< Sorted, and apart from each other.
    std::vector<Run> current;
    bool earlierLacksOffsets = false;
    bool currentLacksOffsets = false;
  };

  bool isRepeat(Seen& seen, std::optional<std::int64_t> offset);

  std::map<std::uint32_t, Seen> partitions_;
  std::vector<dump::Record> kept_;
  std::uint64_t repeats_ = 0;
  bool isLast_ = false;
  bool unsure_ = false;
};

}  // namespace keyroute::sources
