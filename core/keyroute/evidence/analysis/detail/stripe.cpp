#include <keyroute/evidence/analysis/detail/stripe.hpp>

#include <functional>
#include <type_traits>
#include <utility>

namespace keyroute::analysis::detail {
namespace {

/// What an entry costs beyond itself: its share of an index at its emptiest, which later goes to cached hashes.
constexpr std::size_t kIndexBytesPerEntry = 26;
/// A stripe this small grows whatever the budget says, since thinning it would leave no sample worth having.
constexpr std::size_t kFewestToThin = 16;
/// Thinning always keeps the heaviest key in so many, by records and by bytes.
constexpr std::size_t kHeavyOneIn = 32;

std::uint32_t laterSlot(std::uint32_t key, std::uint32_t partition) {
  return static_cast<std::uint32_t>((((std::uint64_t{key} << 32U) | partition) * 0x9e3779b97f4a7c15U) >> 32U);
}

/// How a table that has run out of room grows.
struct GrowthRule {
  std::size_t spareEighths = 0;  ///< It counts as full with less than this much of its size free.
  std::size_t addedHalves = 1;
};

/// How much capacity `items` must gain to take `more`.
template <typename T>
std::size_t growthOf(const std::vector<T>& items, std::size_t more, GrowthRule rule) {
  const std::size_t needed = items.size() + more;
  const bool fits = needed + (needed / 8 * rule.spareEighths) <= items.capacity();
  return fits ? 0 : needed + (needed / 2 * rule.addedHalves) - items.capacity();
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
  if (keys_.size() == keys_.capacity() || bytes_.size() + key.size() > bytes_.capacity()) {
    makeRoom(1, key.size(), 0, budget);
  }
  keyIndex_.insert(record.fingerprint.slot(), static_cast<std::uint32_t>(keys_.size()));
  keys_.push_back({record.fingerprint, {static_cast<std::uint32_t>(bytes_.size()), record.slice.size}, record.stay});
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
  return (costOf(keys_, keys_.capacity()) + costOf(later_, later_.capacity()) + costOf(bytes_, bytes_.capacity())) / 10;
}

bool Stripe::makeRoom(std::size_t keys, std::size_t bytes, std::size_t later, Budget& budget) {
  const auto cost = [&](GrowthRule rule) {
    return costOf(keys_, growthOf(keys_, keys, rule)) + costOf(later_, growthOf(later_, later, rule)) +
           costOf(bytes_, growthOf(bytes_, bytes, rule));
  };
  const std::size_t leastCost = cost({});
  if (leastCost == 0) {
    return false;
  }
  // A table grows by half at least, so this spares the minor ones.
  const bool thins = leastCost > std::max(budget.left, minorBytes() / 2) && keys_.size() >= kFewestToThin;
  if (thins) {
    thin();
  }
  // Long strides save copying while the budget is far off. After thinning, a table that heavy keys still fill must
  // grow, or thinning would come round again at once.
  const GrowthRule rule{thins ? 1U : 0U, leastCost < budget.left / kStripes / 12 ? 6U : 1U};
  budget.left -= std::min(budget.left, cost(rule));
  keys_.reserve(keys_.capacity() + growthOf(keys_, keys, rule));
  later_.reserve(later_.capacity() + growthOf(later_, later, rule));
  bytes_.reserve(bytes_.capacity() + growthOf(bytes_, bytes, rule));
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
  std::vector<std::uint32_t> kept(keys_.size());
  const auto overHalf = [minor = minorBytes()](const auto& table, std::size_t items) {
    return items * 2 > table.capacity() && costOf(table, table.capacity()) >= minor;
  };
  // Chooses the keys to keep, and says whether the sample would fill more than half of any table.
  const auto crowded = [&] {
    std::size_t keys = 0;
    std::size_t bytes = 0;
    std::size_t later = 0;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      const bool heavy = loads[i].records > light.records || loads[i].bytes > light.bytes;
      const std::size_t sampled = !heavy && keys_[i].fingerprint.lot() < sampledLots_ ? 1 : 0;
      kept[i] = heavy || sampled != 0 ? 1 : 0;
      keys += sampled;
      bytes += sampled * keys_[i].slice.size;
      later += sampled * laterStays[i];
    }
    return overHalf(keys_, keys) || overHalf(bytes_, bytes) || overHalf(later_, later);
  };
  while (crowded() && sampledLots_ > 1) {
    sampledLots_ -= (sampledLots_ + 3) / 4;
  }
  undercount_ += light;
  keepOnly(kept);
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

void Stripe::keepOnly(std::span<const std::uint32_t> flags) {
  std::vector<std::uint32_t> movedTo(keys_.size());
  std::uint32_t count = 0;
  std::uint32_t offset = 0;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    if (flags[i] != 0) {
      const KeyEntry entry = keys_[i];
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
  std::erase_if(later_, [&](const LaterStay& other) { return flags[other.key] == 0; });
  for (LaterStay& other : later_) {
    other.key = movedTo[other.key];
  }
}

void Stripe::seal() {
  keyIndex_ = {};
  laterIndex_ = {};
  std::ranges::sort(later_, {}, [](const LaterStay& other) { return std::pair(other.key, other.stay.partition); });
}

void Stripe::reweigh(std::span<const std::uint32_t> weights) {
  // A heavy key outside the sample stands for no key, but its records still count.
  std::vector<std::uint32_t> flags(keys_.size());
  forEachKey([&](const KeyView& key) { flags[key.index] = key.first->load.records > 0 ? 1 : 0; });
  keepOnly(flags);
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] != 0) {
      weights_.push_back(weights[i]);
    }
  }
}

std::vector<batch::Slice> Stripe::slices() const {
  std::vector<batch::Slice> all(keys_.size());
  std::ranges::transform(keys_, all.begin(), &KeyEntry::slice);
  return all;
}

}  // namespace keyroute::analysis::detail
