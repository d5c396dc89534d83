#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <keyroute/evidence/analysis/detail/slot_table.hpp>
#include <keyroute/evidence/analysis/detail/stripe.hpp>
#include <keyroute/evidence/dump/record.hpp>

namespace keyroute::analysis::detail {

/// What the stripes do not know of a key on a partition: its tombstones, and whether a value came after them.
/// It costs nothing until the first tombstone. When full, it keeps a random sample of the keys.
class Deletions {
 public:
  static constexpr std::int64_t kUnknown = std::numeric_limits<std::int64_t>::min();
  /// An entry with its share of the index.
  static constexpr std::size_t kEntryBytes = 64;

  struct Entry {
    Fingerprint key;
    std::int64_t offset = kUnknown;  ///< Of the last record.
    std::int64_t timeMs = kUnknown;  ///< Of the last tombstone.
    std::uint32_t partition = 0;
    std::uint32_t tombstones = 0;
    bool overwritten = false;
  };

  /// For every record, with its partition's newest time and last offset so far.
  void watchOrder(const dump::Record& record, std::int64_t newestMs, std::int64_t& lastOffset) {
    backstepMs_ = std::max(backstepMs_, static_cast<std::uint64_t>(newestMs) -
                                            static_cast<std::uint64_t>(record.timeMs.value_or(newestMs)));
    const std::int64_t offset = record.offset.value_or(kUnknown);
    inOffsetOrder_ = inOffsetOrder_ && offset > lastOffset;
    lastOffset = offset;
  }

  void add(const dump::Record& record, Fingerprint key, std::uint32_t partition) {
    if (record.tombstone || !entries_.empty()) {
      note(record, key, partition);
    }
  }

  /// Lets it take so much more memory.
  void allow(std::size_t bytes);

  [[nodiscard]] const Entry* find(Fingerprint key, std::uint32_t partition) const;
  [[nodiscard]] std::uint64_t tombstones() const { return tombstones_; }
  [[nodiscard]] std::size_t bytes() const { return entries_.size() * kEntryBytes; }
  /// It knows the keys whose lot is under this.
  [[nodiscard]] std::uint32_t sampledLots() const { return sampledLots_; }
  /// The furthest that a time fell behind an earlier record's on its partition. Clocks differ by about this, at least.
  [[nodiscard]] std::uint64_t backstepMs() const { return backstepMs_; }
  /// True if every record had an offset, and each partition's rose.
  [[nodiscard]] bool inOffsetOrder() const { return inOffsetOrder_; }

 private:
  void note(const dump::Record& record, Fingerprint key, std::uint32_t partition);
  [[nodiscard]] std::uint32_t positionOf(Fingerprint key, std::uint32_t partition) const;
  void halveSample();

  std::vector<Entry> entries_;
  SlotTable index_;
  std::size_t most_ = 0;
  std::uint64_t tombstones_ = 0;
  std::uint64_t backstepMs_ = 0;
  std::uint32_t sampledLots_ = Fingerprint::kLots;
  bool inOffsetOrder_ = true;
};

}  // namespace keyroute::analysis::detail
