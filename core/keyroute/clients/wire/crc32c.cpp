#include <keyroute/clients/wire/crc32c.hpp>

#include <array>

#include <keyroute/base/words.hpp>

#if defined(__x86_64__)
#define KEYROUTE_CRC [[gnu::target("sse4.2")]]
#elif defined(__aarch64__) && defined(__linux__)
#include <arm_acle.h>
#include <sys/auxv.h>
#define KEYROUTE_CRC [[gnu::target("+crc")]]
#endif

namespace keyroute::wire {
namespace {

constexpr std::uint32_t kCastagnoli = 0x82f63b78;

/// Table `n` is a byte's effect with `n` more bytes after it, so that eight are taken in a step.
constexpr auto kCrcTables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) {
        crc = (crc >> 1U) ^ ((crc & 1U) * kCastagnoli);
      }
      table[byte] = crc;
    }
  }
  return tables;
}();

std::uint32_t continueByTables(std::uint32_t crc, std::string_view bytes) {
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const auto term = [&](unsigned at, std::uint32_t carried) {
      return kCrcTables[7 - at][static_cast<std::uint8_t>(static_cast<std::uint8_t>(bytes[at]) ^ carried)];
    };
    crc = term(0, crc) ^ term(1, crc >> 8U) ^ term(2, crc >> 16U) ^ term(3, crc >> 24U) ^ term(4, 0) ^ term(5, 0) ^
          term(6, 0) ^ term(7, 0);
  }
  for (const char byte : bytes) {
    crc = (crc >> 8U) ^ kCrcTables[0][static_cast<std::uint8_t>(static_cast<std::uint8_t>(byte) ^ crc)];
  }
  return crc;
}

#ifdef KEYROUTE_CRC

/// The instruction takes three cycles and can start on every one, so three stretches of this length go side by side.
constexpr std::size_t kLaneBytes = 256;

/// What each byte of a checksum becomes after a lane of zeros, which is how the lanes are joined.
constexpr auto kLaneTables = [] {
  std::array<std::array<std::uint32_t, 256>, 4> tables{};
  for (unsigned bit = 0; bit < 32; ++bit) {
    std::uint32_t crc = 1U << bit;
    for (std::size_t zeros = 0; zeros < kLaneBytes; ++zeros) {
      crc = (crc >> 8U) ^ kCrcTables[0][crc & 0xffU];
    }
    for (unsigned byte = 0; byte < 256; ++byte) {
      tables[bit / 8][byte] ^= crc * ((byte >> (bit % 8)) & 1U);
    }
  }
  return tables;
}();

std::uint64_t pastLane(std::uint64_t crc) {
  return kLaneTables[0][crc & 0xffU] ^ kLaneTables[1][(crc >> 8U) & 0xffU] ^ kLaneTables[2][(crc >> 16U) & 0xffU] ^
         kLaneTables[3][crc >> 24U];
}

KEYROUTE_CRC std::uint64_t addWord(std::uint64_t crc, const char* bytes) {
#if defined(__x86_64__)
  return __builtin_ia32_crc32di(crc, loadWord(bytes));
#else
  return __crc32cd(static_cast<std::uint32_t>(crc), loadWord(bytes));
#endif
}

KEYROUTE_CRC std::uint32_t crcByInstruction(std::string_view bytes) {
  std::uint64_t crc = ~std::uint32_t{0};
  for (; bytes.size() >= 3 * kLaneBytes; bytes.remove_prefix(3 * kLaneBytes)) {
    std::uint64_t second = 0;
    std::uint64_t third = 0;
    for (std::size_t at = 0; at < kLaneBytes; at += 8) {
      crc = addWord(crc, &bytes[at]);
      second = addWord(second, &bytes[at + kLaneBytes]);
      third = addWord(third, &bytes[at + (2 * kLaneBytes)]);
    }
    crc = pastLane(pastLane(crc) ^ second) ^ third;
  }
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    crc = addWord(crc, bytes.data());
  }
  return ~continueByTables(static_cast<std::uint32_t>(crc), bytes);
}
#endif

}  // namespace

std::uint32_t portableCrc32c(std::string_view bytes) { return ~continueByTables(~std::uint32_t{0}, bytes); }

std::uint32_t crc32c(std::string_view bytes) {
#if defined(__x86_64__)
  return __builtin_cpu_supports("sse4.2") ? crcByInstruction(bytes) : portableCrc32c(bytes);
#elif defined(KEYROUTE_CRC)
  return (getauxval(AT_HWCAP) & HWCAP_CRC32) != 0 ? crcByInstruction(bytes) : portableCrc32c(bytes);
#else
  return portableCrc32c(bytes);
#endif
}

}  // namespace keyroute::wire
