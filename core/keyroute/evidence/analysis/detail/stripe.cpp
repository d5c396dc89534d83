#include <keyroute/evidence/analysis/detail/stripe.hpp>

#include <type_traits>
#include <utility>

#include <keyroute/evidence/analysis/detail/long_keys.hpp>

namespace keyroute::analysis::detail {
namespace {

// A stripe has three tables: keys, their bytes, and later stays. When one is full it grows if the budget allows.
// If not, the stripe is thinned: it keeps its heavy keys and a random sample of the rest.
constexpr std::size_t kIndexBytesPerEntry = 26;  ///< Its share of an index at its emptiest; later, of cached hashes.
constexpr std::size_t kFewestToThin = 16;        ///< Fewer keys would leave no sample worth having.
constexpr std::size_t kHeavyOneIn = 32;          ///< The heaviest key in so many is kept, by records and by bytes.
constexpr std::size_t kMinorOneIn = 10;          ///< A table under this part of its stripe is not worth thinning for.
constexpr std::size_t kShortStride = 1;          ///< A full table gains this many halves of its size.
constexpr std::size_t kLongStride = 6;           ///< While memory is plentiful, which saves copying.

std::uint32_t laterSlot(std::uint32_t key, std::uint32_t partition) {
  return static_cast<std::uint32_t>((((std::uint64_t{key} << 32U) | partition) * 0x9e3779b97f4a7c15U) >> 32U);
}

/// The capacity that `items` must gain to take `more`. With `headroom`, a table counts as full an eighth early.
template <typename T>
std::size_t growthOf(const std::vector<T>& items, std::size_t more, std::size_t stride, bool headroom) {
  const std::size_t needed = items.size() + more;
  const bool fits = needed + (headroom ? needed / 8 : 0) <= items.capacity();
  return fits ? 0 : needed + (needed / 2 * stride) - items.capacity();
}

template <typename T>
std::size_t costOf(const std::vector<T>& /*table*/, std::size_t items) {
  return items * (sizeof(T) + (std::is_same_v<T, char> ? 0 : kIndexBytesPerEntry));
}

/// The greatest load that does not count as heavy.
std::uint64_t heavyAbove(std::span<const Load> loads, std::uint64_t Load::* measure) {
  std::vector<std::uint64_t> values(loads.size());
  std::ranges::transform(loads, values.begin(), [&](const Load& load) { return load.*measure; });
  const auto cut = values.begin() + static_cast<std::ptrdiff_t>(values.size() / kHeavyOneIn);
  std::ranges::nth_element(values, cut, std::greater{});
  return *cut;
}

}  // namespace

void Stripe::addKey(const KeyEntry& record, std::string_view key, Budget& budget) {
  const std::string abridged = key.size() > budget.longestKey ? abridge(key) : std::string();
  key = abridged.empty() ? key : abridged;
  if (keys_.size() == keys_.capacity() || bytes_.size() + key.size() > bytes_.capacity()) {
    makeRoom(1, key.size(), 0, budget);
  }
  keyIndex_.insert(record.fingerprint.slot(), static_cast<std::uint32_t>(keys_.size()));
  keys_.push_back({record.fingerprint,
                   {static_cast<std::uint32_t>(bytes_.size()), static_cast<std::uint32_t>(key.size())},
                   record.stay});
  bytes_.insert(bytes_.end(), key.begin(), key.end());
}

bool Stripe::addToLaterStay(std::uint32_t index, const KeyEntry& record, Budget& budget) {
  const std::uint32_t partition = record.stay.partition;
  const std::uint32_t found = laterIndex_.find(laterSlot(index, partition), [&](std::uint32_t at) {
    return later_[at].key == index && later_[at].stay.partition == partition;
  });
  if (found != SlotTable::kNone) {
    later_[found].stay.add(record.stay);
    return true;
  }
  index = makeRoom(0, 0, 1, budget) ? find(record.fingerprint) : index;
  if (index != SlotTable::kNone) {
    laterIndex_.insert(laterSlot(index, partition), static_cast<std::uint32_t>(later_.size()));
    later_.push_back({index, record.stay});
  }
  return index != SlotTable::kNone;
}

std::size_t Stripe::minorBytes() const {
  const auto cost = [](const auto& table) { return costOf(table, table.capacity()); };
  return (cost(keys_) + cost(later_) + cost(bytes_)) / kMinorOneIn;
}

bool Stripe::makeRoom(std::size_t keys, std::size_t bytes, std::size_t later, Budget& budget) {
  const auto cost = [](const auto& table, std::size_t more) {
    return costOf(table, growthOf(table, more, kShortStride, false));
  };
  const std::size_t leastCost = cost(keys_, keys) + cost(later_, later) + cost(bytes_, bytes);
  const bool onlyMinorTablesGrow = leastCost <= minorBytes() * kShortStride / 2;
  const bool thins = leastCost > budget.left && !onlyMinorTablesGrow && keys_.size() >= kFewestToThin;
  if (thins) {
    thin();
  }
  // Memory is plentiful while every stripe could take two long strides.
  const std::size_t stride = leastCost < budget.left / kStripes / (2 * kLongStride) ? kLongStride : kShortStride;
  const auto grow = [&](auto& table, std::size_t more) {
    // After thinning, a table that heavy keys still fill needs headroom, or thinning would come round again at once.
    const std::size_t added = growthOf(table, more, stride, thins);
    budget.left -= std::min(budget.left, costOf(table, added));
    table.reserve(table.capacity() + added);
  };
  grow(keys_, keys);
  grow(later_, later);
  grow(bytes_, bytes);
  return thins;
}

void Stripe::thin() {
  std::vector<Load> loads(keys_.size());
  std::vector<std::uint32_t> laterStays(keys_.size());
  std::ranges::transform(keys_, loads.begin(), [](const KeyEntry& entry) { return entry.stay.load; });
  for (const LaterStay& other : later_) {
    loads[other.key] += other.stay.load;
    ++laterStays[other.key];
  }
  const Load light{heavyAbove(loads, &Load::records), heavyAbove(loads, &Load::bytes)};
  const auto isHeavy = [&](std::size_t i) { return loads[i].records > light.records || loads[i].bytes > light.bytes; };
  const auto isSampled = [&](std::size_t i) { return !isHeavy(i) && keys_[i].fingerprint.lot() < sampledLots_; };
  // `use` says how much of the table a key takes.
  const auto sampleFillsHalf = [&](const auto& table, auto use) {
    std::size_t used = 0;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      used += isSampled(i) ? use(i) : 0;
    }
    return used * 2 > table.capacity() && costOf(table, table.capacity()) >= minorBytes();
  };
  while (sampledLots_ > 1 && (sampleFillsHalf(keys_, [](std::size_t) { return 1U; }) ||
                              sampleFillsHalf(bytes_, [&](std::size_t i) { return keys_[i].slice.size; }) ||
                              sampleFillsHalf(later_, [&](std::size_t i) { return laterStays[i]; }))) {
    sampledLots_ -=
        (sampledLots_ + 3) / 4;  // A quarter at a time, so that the sample ends little smaller than it must.
  }
  undercount_ += light;
  keepOnly([&](std::size_t i) { return isHeavy(i) || isSampled(i); });
  reindex();
}

void Stripe::reindex() {
  keyIndex_.clear();
  for (std::uint32_t i = 0; i < keys_.size(); ++i) {
    keyIndex_.insert(keys_[i].fingerprint.slot(), i);
  }
  laterIndex_.clear();
  for (std::uint32_t i = 0; i < later_.size(); ++i) {
    laterIndex_.insert(laterSlot(later_[i].key, later_[i].stay.partition), i);
  }
}

void Stripe::keepOnly(const std::function<bool(std::size_t)>& isKept) {
  std::vector<std::uint32_t> movedTo(keys_.size(), SlotTable::kNone);
  std::uint32_t count = 0;
  std::uint32_t offset = 0;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    if (const KeyEntry entry = keys_[i]; isKept(i)) {
      if (offset != entry.slice.offset) {
        std::ranges::copy(bytesOf(entry), bytes_.begin() + static_cast<std::ptrdiff_t>(offset));
      }
      movedTo[i] = count;
      keys_[count++] = {entry.fingerprint, {offset, entry.slice.size}, entry.stay};
      offset += entry.slice.size;
    }
  }
  keys_.resize(count);
  bytes_.resize(offset);
  for (LaterStay& other : later_) {
    other.key = movedTo[other.key];
  }
  std::erase_if(later_, [](const LaterStay& other) { return other.key == SlotTable::kNone; });
}

void Stripe::seal() {
  keyIndex_ = {};
  laterIndex_ = {};
  std::ranges::sort(later_, {}, [](const LaterStay& other) { return std::pair(other.key, other.stay.partition); });
}

void Stripe::reweigh(std::span<const std::uint32_t> weights) {
  // A heavy key outside the sample stands for no key, but its records still count.
  const auto hasRecords = [this](std::size_t i) { return keys_[i].stay.load.records > 0; };
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    if (hasRecords(i)) {
      weights_.push_back(weights[i]);
    }
  }
  keepOnly(hasRecords);
}

std::vector<batch::Slice> Stripe::slices() const {
  std::vector<batch::Slice> all(keys_.size());
  std::ranges::transform(keys_, all.begin(), &KeyEntry::slice);
  return all;
}

}  // namespace keyroute::analysis::detail
