#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <keyroute/base/words.hpp>

namespace keyroute::wire {

/// Reads the primitive types of Kafka's protocol. A read past the end, or a malformed one, gives nothing and sets
/// `failed` for good, so a caller checks once.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view bytes(std::uint64_t count) {
    if (count > rest_.size()) {
      giveUp();
      return {};
    }
    const std::string_view taken(rest_.data(), static_cast<std::size_t>(count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Big-endian.
  template <std::integral T>
  T fixed() {
    return static_cast<T>(bigEndianOf(bytes(sizeof(T))));
  }

  std::uint64_t unsignedVarint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    giveUp();
    return 0;
  }

  /// Zigzag, as inside a record.
  std::int64_t varint() {
    const std::uint64_t zigzag = unsignedVarint();
    return static_cast<std::int64_t>((zigzag >> 1U) ^ (0 - (zigzag & 1U)));
  }

  /// A record's key or value: a length of -1 is null.
  std::optional<std::string_view> varintBytes() {
    std::optional<std::string_view> read;
    varintBytes(read);
    return read;
  }

  /// In place, since copying a value that was just written stalls the processor.
  void varintBytes(std::optional<std::string_view>& into) {
    if (const std::int64_t length = varint(); length == -1) {
      into.reset();
    } else {
      into.emplace(bytes(static_cast<std::uint64_t>(length)));
    }
  }

  /// A string of a flexible message: its length plus one, where 0 is null.
  std::optional<std::string_view> compactString() {
    const std::uint64_t length = unsignedVarint();
    return length == 0 ? std::nullopt : std::optional(bytes(length - 1));
  }

 private:
  void giveUp() {
    failed_ = true;
    rest_ = {};
  }

  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace keyroute::wire
