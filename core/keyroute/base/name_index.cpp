#include <keyroute/base/name_index.hpp>

#include <algorithm>
#include <bit>
#include <utility>

#include <xxhash.h>

namespace keyroute {

std::uint64_t tableHash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void NameIndex::reserve(std::size_t names) {
  // At most half full, which keeps probes short and guarantees a vacant slot.
  // A small index can afford to be sparser, and then a look-up seldom needs a second probe.
  constexpr std::size_t kSparseUpTo = 32'768;
  const std::size_t wanted = std::max(names * 2, std::min(names * 8, kSparseUpTo));
  if (wanted <= slots_.size()) {
    return;
  }
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(wanted)));
  lastSlot_ = slots_.size() - 1;
  shift_ = 64 - static_cast<unsigned>(std::countr_zero(slots_.size()));
  for (const Slot& slot : old) {
    if (slot.size != kVacant) {
      std::size_t at = firstSlot(slot.digest, slot.size);
      while (slots_[at].size != kVacant) {
        at = (at + 1) & lastSlot_;
      }
      slots_[at] = slot;
    }
  }
}

NameIndex::Entry NameIndex::insert(std::string_view name, std::uint32_t value) {
  reserve(count_ + 1);
  Digest digest = digestOf(name);
  Slot& slot = slots_[slotFor(name, digest)];
  if (slot.size != kVacant) {
    return {slot.value, false};
  }
  if (name.size() > kShortName) {
    digest.tail = longNames_.size();
    longNames_ += name;
  }
  slot = {digest, static_cast<std::uint32_t>(name.size()), value};
  ++count_;
  return {slot.value, true};
}

}  // namespace keyroute
