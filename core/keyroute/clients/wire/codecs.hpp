#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <keyroute/base/result.hpp>

namespace keyroute::wire {

/// As numbered in a batch's attributes.
enum class Codec : std::uint8_t { None, Gzip, Snappy, Lz4, Zstd };

/// Undoes a batch's compression. It keeps its buffer and the libraries' state from one batch to the next.
class Decompressor {
 public:
  /// Data that inflates past `limitBytes` is refused.
  explicit Decompressor(std::size_t limitBytes);
  ~Decompressor();
  Decompressor(Decompressor&&) noexcept;
  Decompressor& operator=(Decompressor&&) noexcept;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  /// Valid until the next call. Snappy may be raw, as librdkafka writes it, or in Java's framing.
  [[nodiscard]] Result<std::string_view> decompress(Codec codec, std::string_view packed);

 private:
  class Libraries;
  std::unique_ptr<Libraries> libraries_;
};

}  // namespace keyroute::wire
