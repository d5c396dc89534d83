#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace keyroute {

/// A quick 64-bit hash for our own tables (XXH3). No routing decision may depend on it.
[[nodiscard]] std::uint64_t tableHash(std::string_view bytes);

/// A map from names to numbers, laid out for look-ups on the message path: flat, and free of allocation.
/// It has no iteration, so no result can come to depend on its order.
class NameIndex {
 public:
  struct Entry {
    std::uint32_t& value;  ///< Valid until the next insertion.
    bool isNew;
  };

  void reserve(std::size_t names);
  /// Adds the name unless it is there already.
  Entry insert(std::string_view name, std::uint32_t value);

  /// Null when the name is unknown.
  [[nodiscard]] const std::uint32_t* find(std::string_view name) const {
    if (slots_.empty()) {
      return nullptr;
    }
    const Slot& slot = slots_[slotFor(name, digestOf(name))];
    return slot.size == kVacant ? nullptr : &slot.value;
  }

 private:
  static constexpr std::uint32_t kVacant = 0xffffffff;
  static constexpr std::size_t kShortName = 16;

  /// With its size, a short name is wholly told by these two words, so most look-ups read nothing but their slot.
  struct Digest {
    std::uint64_t head = 0;  ///< Of a longer name, its hash.
    std::uint64_t tail = 0;  ///< Of a longer name in a slot, its offset in `longNames_`.
  };
  struct Slot {
    Digest digest;
    std::uint32_t size = kVacant;
    std::uint32_t value = 0;
  };

  template <typename Word>
  static Digest endsOf(std::string_view name) {
    Word head = 0;
    Word tail = 0;
    std::memcpy(&head, &name.front(), sizeof head);
    std::memcpy(&tail, &name[name.size() - sizeof tail], sizeof tail);
    return {head, tail};
  }

  static Digest digestOf(std::string_view name) {
    if (name.size() >= 8) {
      return name.size() <= kShortName ? endsOf<std::uint64_t>(name) : Digest{tableHash(name), 0};
    }
    if (name.size() >= 2) {
      return name.size() >= 4 ? endsOf<std::uint32_t>(name) : endsOf<std::uint16_t>(name);
    }
    return name.empty() ? Digest() : endsOf<std::uint8_t>(name);
  }

  [[nodiscard]] std::size_t firstSlot(Digest digest, std::size_t size) const {
    const std::uint64_t spread = (digest.head + size) * 0x9e3779b97f4a7c15U;
    const std::uint64_t mixed =
        (spread ^ (spread >> 32U) ^ (size <= kShortName ? digest.tail : 0)) * 0xbf58476d1ce4e5b9U;
    return static_cast<std::size_t>(mixed >> shift_);
  }

  /// The name's slot, or the vacant one where it belongs.
  [[nodiscard]] std::size_t slotFor(std::string_view name, Digest digest) const {
    for (std::size_t at = firstSlot(digest, name.size());; at = (at + 1) & lastSlot_) {
      const Slot& slot = slots_[at];
      if (slot.size == kVacant ||
          (slot.digest.head == digest.head && slot.size == name.size() &&
           (name.size() <= kShortName ? slot.digest.tail == digest.tail : longNameAt(slot) == name))) {
        return at;
      }
    }
  }

  [[nodiscard]] std::string_view longNameAt(const Slot& slot) const {
    return {&longNames_[static_cast<std::size_t>(slot.digest.tail)], slot.size};
  }

  std::vector<Slot> slots_;
  std::size_t lastSlot_ = 0;
  unsigned shift_ = 0;  ///< Leaves as many of a hash's high bits as number the slots.
  std::string longNames_;
  std::size_t count_ = 0;
};

}  // namespace keyroute
