#include <keyroute/clients/hash/hashes.hpp>

#include <array>
#include <bit>
#include <cstring>

#include <xxhash.h>

#include <keyroute/base/unicode.hpp>

namespace keyroute::hash {
namespace {

constexpr std::uint32_t byteAt(std::string_view bytes, std::size_t at) { return static_cast<std::uint8_t>(bytes[at]); }

/// Four bytes as a little-endian number.
std::uint32_t wordAt(std::string_view bytes, std::size_t at) {
  if constexpr (std::endian::native == std::endian::little) {  // GCC 12 does not merge the four loads below.
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    return word;
  }
  return byteAt(bytes, at) | byteAt(bytes, at + 1) << 8U | byteAt(bytes, at + 2) << 16U | byteAt(bytes, at + 3) << 24U;
}

/// The one to three bytes after the last whole word, as a little-endian number.
constexpr std::uint32_t tailOf(std::string_view bytes) {
  const std::size_t at = bytes.size() & ~std::size_t{3};
  const std::size_t count = bytes.size() - at;
  return byteAt(bytes, at) | (count > 1 ? byteAt(bytes, at + 1) << 8U : 0) |
         (count > 2 ? byteAt(bytes, at + 2) << 16U : 0);
}

template <typename Multiply>
std::uint32_t murmur2With(std::string_view bytes, Multiply multiply, bool tailAlsoAsWord) {
  std::uint32_t hash = kKafkaMurmur2Seed ^ static_cast<std::uint32_t>(bytes.size());
  const auto mixWord = [&](std::uint32_t word) {
    word = multiply(word);
    hash = multiply(hash) ^ multiply(word ^ (word >> 24U));
  };
  for (std::size_t at = 0; at + 4 <= bytes.size(); at += 4) {
    mixWord(wordAt(bytes, at));
  }
  if (bytes.size() % 4 != 0) {
    if (tailAlsoAsWord) {
      mixWord(tailOf(bytes));
    }
    hash = multiply(hash ^ tailOf(bytes));
  }
  hash = multiply(hash ^ (hash >> 13U));
  return hash ^ (hash >> 15U);
}

constexpr std::array<std::uint32_t, 256> kCrcOfByte = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) {
      crc = (crc >> 1U) ^ ((crc & 1U) * kCrc32Polynomial);
    }
    table[byte] = crc;
  }
  return table;
}();

}  // namespace

std::uint32_t kafkaMurmur2(std::string_view bytes) {
  return murmur2With(bytes, [](std::uint32_t value) { return value * kMurmur2Multiplier; }, false);
}

std::uint32_t kafkaJsLegacyMurmur2(std::string_view bytes) {
  // JavaScript's `*`: the operand is signed, and the product is rounded to 53 bits before it is cut to 32.
  const auto multiply = [](std::uint32_t value) {
    const double product = static_cast<double>(static_cast<std::int32_t>(value)) * kMurmur2Multiplier;
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(product));
  };
  return murmur2With(bytes, multiply, true);
}

std::uint32_t crc32Ieee(std::string_view bytes) {
  std::uint32_t crc = 0xffffffff;
  for (const char byte : bytes) {
    crc = (crc >> 8U) ^ kCrcOfByte[(crc ^ static_cast<std::uint8_t>(byte)) & 0xffU];
  }
  return ~crc;
}

std::uint32_t crc32OfCharacterCount(std::string_view utf8) {
  std::size_t characters = 0;
  for (std::string_view rest = utf8; !rest.empty(); ++characters) {
    takeCodePoint(rest);
  }
  return crc32Ieee(utf8.substr(0, characters));
}

std::uint32_t fnv1a(std::string_view bytes) {
  std::uint32_t hash = kFnvOffsetBasis;
  for (const char byte : bytes) {
    hash = (hash ^ static_cast<std::uint8_t>(byte)) * kFnvPrime;
  }
  return hash;
}

std::uint32_t murmur3(std::string_view bytes) {
  std::uint32_t hash = 0;
  for (std::size_t at = 0; at + 4 <= bytes.size(); at += 4) {
    hash = murmur3Mix(hash, wordAt(bytes, at));
  }
  if (bytes.size() % 4 != 0) {
    hash ^= murmur3Scramble(tailOf(bytes));
  }
  return murmur3Finish(hash, bytes.size());
}

std::uint32_t xxh32(std::string_view bytes) { return XXH32(bytes.data(), bytes.size(), 0); }

std::optional<std::uint32_t> javaString(std::string_view utf8) {
  std::uint32_t hash = 0;
  while (!utf8.empty()) {
    const std::optional<char32_t> codePoint = takeCodePoint(utf8);
    if (!codePoint) {
      return std::nullopt;
    }
    forEachUtf16Unit(*codePoint, [&](char32_t unit) { hash = (31 * hash) + unit; });
  }
  return hash;
}

std::uint32_t javaStringOfUnsignedBytes(std::string_view bytes) {
  std::uint32_t hash = 0;
  for (const char byte : bytes) {
    hash = (31 * hash) + static_cast<std::uint8_t>(byte);
  }
  return hash;
}

std::uint32_t javaStringOfSignedBytes(std::string_view bytes) {
  std::uint32_t hash = 0;
  for (const char byte : bytes) {
    hash = (31 * hash) + static_cast<std::uint32_t>(static_cast<std::int8_t>(byte));
  }
  return hash;
}

}  // namespace keyroute::hash
