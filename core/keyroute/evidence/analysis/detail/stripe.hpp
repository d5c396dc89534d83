#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <keyroute/clients/batch/keys.hpp>
#include <keyroute/evidence/analysis/detail/slot_table.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::analysis::detail {

/// Keys are spread over this many tables, so that growing, thinning or reading any one of them is quick.
inline constexpr std::size_t kStripes = 64;
/// The partition of a record whose dump does not say.
inline constexpr std::uint32_t kUnknownPartition = 0xffffffff;

/// A key's XXH3-128, which stands in for its bytes when keys are compared and so saves a cache miss a record.
/// Among a billion keys, the odds that any two share one are below 1 in 10^20.
struct Fingerprint {
  static constexpr std::uint32_t kLots = 1U << 26U;

  std::uint64_t low = 0;
  std::uint64_t high = 0;

  // Three independent parts.
  [[nodiscard]] std::size_t stripe() const { return static_cast<std::size_t>(high % kStripes); }
  /// The sample is the keys whose lot is under a bound.
  [[nodiscard]] std::uint32_t lot() const { return static_cast<std::uint32_t>(low >> 32U) % kLots; }
  [[nodiscard]] std::uint32_t slot() const { return static_cast<std::uint32_t>(low); }

  friend bool operator==(const Fingerprint&, const Fingerprint&) = default;
};

/// In floating point, because a dump's times may lie further apart than an integer holds.
[[nodiscard]] inline double elapsed(std::int64_t fromMs, std::int64_t toMs) {
  return static_cast<double>(toMs) - static_cast<double>(fromMs);
}

/// The first and last of some times. It starts empty.
struct Period {
  std::int64_t firstMs = std::numeric_limits<std::int64_t>::max();
  std::int64_t lastMs = std::numeric_limits<std::int64_t>::min();

  void cover(Period other) {
    firstMs = std::min(firstMs, other.firstMs);
    lastMs = std::max(lastMs, other.lastMs);
  }
  [[nodiscard]] double length() const { return std::max(0.0, elapsed(firstMs, lastMs)); }
  [[nodiscard]] std::optional<TimeRange> range() const {
    return firstMs <= lastMs ? std::optional(TimeRange{firstMs, lastMs}) : std::nullopt;
  }
};

/// The records of one key on one partition.
struct Stay {
  Load load;
  Period period;
  std::uint32_t partition = kUnknownPartition;
  std::uint8_t fits = 0;  ///< A bit for each producer that would put the key here.

  void add(const Stay& more) {
    load += more.load;
    period.cover(more.period);
  }
};

/// One cache line. Most keys stay on one partition, so the first stay is stored with the key.
struct alignas(64) KeyEntry {
  Fingerprint fingerprint;
  batch::Slice slice;
  Stay stay;
};

static_assert(sizeof(KeyEntry) == 64);

struct LaterStay {
  std::uint32_t key = 0;
  Stay stay;
};

/// One key of a sealed stripe.
struct KeyView {
  std::size_t index = 0;
  std::string_view bytes;
  std::uint32_t lot = 0;
  std::uint32_t weight = 1;  ///< How many of the topic's keys it stands for.
  Stay* first = nullptr;
  std::span<LaterStay> later;

  template <typename Visit>
  void forEachStay(Visit visit) const {
    visit(*first);
    for (LaterStay& other : later) {
      visit(other.stay);
    }
  }
  [[nodiscard]] Load load() const {
    Load sum;
    forEachStay([&](const Stay& stay) { sum += stay.load; });
    return sum;
  }
};

/// The bytes that all stripes together may still take.
struct Budget {
  std::size_t left = 0;
  std::size_t longestKey = 0;  ///< A longer one is stored abridged: see `long_keys.hpp`.
};

/// One of the tables of distinct keys. When it may not grow, it forgets the light keys outside a random sample.
/// A key in the sample is never forgotten, so its counts are exact; any other may be short by `undercount`.
class Stripe {
 public:
  // Counting a record misses the cache twice, at these two places. The caller does the prefetching, because GCC takes
  // a function that does nothing else for one without effect, and drops the call.
  [[nodiscard]] const void* likelySlot(Fingerprint key) const { return keyIndex_.firstSlot(key.slot()); }
  [[nodiscard]] std::uint32_t likelyIndex(Fingerprint key) const {
    return keyIndex_.find(key.slot(), [](std::uint32_t) { return true; });
  }
  [[nodiscard]] const void* entryAt(std::uint32_t index) const {
    return keys_.data() + (index < keys_.size() ? index : 0);
  }

  /// `likely` is from `likelyIndex`, and may be stale. `record.slice` lies in `keyBytes`, which only a new key reads.
  void add(const KeyEntry& record, std::uint32_t likely, std::string_view keyBytes, Budget& budget) {
    const bool guessed = likely < keys_.size() && keys_[likely].fingerprint == record.fingerprint;
    const std::uint32_t index = guessed ? likely : find(record.fingerprint);
    if (index != SlotTable::kNone && keys_[index].stay.partition == record.stay.partition) {
      keys_[index].stay.add(record.stay);
    } else if (index == SlotTable::kNone || !addToLaterStay(index, record, budget)) {
      addKey(record, keyBytes.substr(record.slice.offset, record.slice.size), budget);
    }
  }

  /// Ends the counting. What follows needs this first.
  void seal();

  template <typename Visit>
  void forEachKey(Visit visit) {
    std::size_t next = 0;
    for (std::size_t index = 0; index < keys_.size(); ++index) {
      const std::size_t from = next;
      while (next < later_.size() && later_[next].key == index) {
        ++next;
      }
      visit(KeyView{index, bytesOf(keys_[index]), keys_[index].fingerprint.lot(),
                    weights_.empty() ? 1 : weights_[index], &keys_[index].stay,
                    std::span(later_).subspan(from, next - from)});
    }
  }

  /// Lets each key stand for so many, and drops those whose first stay has no records left.
  void reweigh(std::span<const std::uint32_t> weights);

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] std::size_t stays() const { return keys_.size() + later_.size(); }
  [[nodiscard]] std::string_view keyBytes() const { return {bytes_.data(), bytes_.size()}; }
  [[nodiscard]] std::vector<batch::Slice> slices() const;
  [[nodiscard]] std::uint32_t sampledLots() const { return sampledLots_; }
  [[nodiscard]] Load undercount() const { return undercount_; }

 private:
  [[nodiscard]] std::string_view bytesOf(const KeyEntry& entry) const {
    return {bytes_.data() + entry.slice.offset, entry.slice.size};
  }
  [[nodiscard]] std::uint32_t find(Fingerprint key) const {
    return keyIndex_.find(key.slot(), [&](std::uint32_t at) { return keys_[at].fingerprint == key; });
  }
  void addKey(const KeyEntry& record, std::string_view key, Budget& budget);
  /// For a key on another partition than its first. False if making room for that made the stripe forget the key.
  bool addToLaterStay(std::uint32_t index, const KeyEntry& record, Budget& budget);
  /// A table smaller than this may grow past the budget, rather than cost the whole stripe its sample.
  [[nodiscard]] std::size_t minorBytes() const;
  /// Returns true if it had to thin the keys, which moves them.
  bool makeRoom(std::size_t keys, std::size_t bytes, std::size_t later, Budget& budget);
  void thin();
  void reindex();
  /// Asks about each key by its index, in order, before that key is moved.
  void keepOnly(const std::function<bool(std::size_t)>& isKept);

  std::vector<KeyEntry> keys_;
  std::vector<char> bytes_;
  std::vector<LaterStay> later_;
  SlotTable keyIndex_;
  SlotTable laterIndex_;
  std::vector<std::uint32_t> weights_;
  std::uint32_t sampledLots_ = Fingerprint::kLots;
  Load undercount_;
};

}  // namespace keyroute::analysis::detail
