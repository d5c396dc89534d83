#pragma once

#include <keyroute/clients/batch/detail/lanes.hpp>

#ifdef KEYROUTE_VECTOR

#include <array>
#include <bit>
#include <cstdint>

#include <keyroute/clients/hash/hashes.hpp>

/// The hashes of hash/hashes.hpp, with one key in each lane. Each has three steps: `start`, `word` for every whole
/// little-endian word, and `finish` for the last 0 to 3 bytes, which come in a word whose other bytes are zero.
namespace keyroute::batch::detail {

/// Where more than `count` bytes follow the key's whole words.
KEYROUTE_LANEWISE SignedLanes tailExceeds(Lanes sizes, std::int32_t count) { return asSigned(sizes & 3U) > count; }

struct Murmur2Lanes {
  static constexpr std::uint32_t kM = hash::kMurmur2Multiplier;

  KEYROUTE_LANEWISE static Lanes start(Lanes sizes) { return sizes ^ hash::kKafkaMurmur2Seed; }
  KEYROUTE_LANEWISE static Lanes word(Lanes state, Lanes word) {
    word *= kM;
    return (state * kM) ^ ((word ^ (word >> 24U)) * kM);
  }
  KEYROUTE_LANEWISE static Lanes finish(Lanes state, Lanes tail, Lanes sizes) {
    state = tailExceeds(sizes, 0) ? (state ^ tail) * kM : state;
    state = (state ^ (state >> 13U)) * kM;
    return state ^ (state >> 15U);
  }
};

struct KafkaJsMurmur2Lanes {
  /// The low 32 bits of a product that was rounded to a double. No vector converts that, so sums round it into place.
  KEYROUTE_LANEWISE static Lanes multiply(Lanes lanes) {
    using Doubles = double __attribute__((vector_size(kLanes * 8)));
    using Bits = std::uint64_t __attribute__((vector_size(kLanes * 8)));
    const Doubles product = __builtin_convertvector(asSigned(lanes), Doubles) * double{hash::kMurmur2Multiplier};
    const Doubles nearestMultiple = (product + 0x1.8p84) - 0x1.8p84;  // Of 2^32.
    return __builtin_convertvector(reinterpret_cast<Bits>(product - nearestMultiple + 0x1.8p52), Lanes);
  }

  KEYROUTE_LANEWISE static Lanes start(Lanes sizes) { return Murmur2Lanes::start(sizes); }
  KEYROUTE_LANEWISE static Lanes word(Lanes state, Lanes word) {
    word = multiply(word);
    return multiply(state) ^ multiply(word ^ (word >> 24U));
  }
  KEYROUTE_LANEWISE static Lanes finish(Lanes state, Lanes tail, Lanes sizes) {
    const Lanes withTail = multiply(word(state, tail) ^ tail);
    state = tailExceeds(sizes, 0) ? withTail : state;
    state = multiply(state ^ (state >> 13U));
    return state ^ (state >> 15U);
  }
};

/// Not a hash: it gives 0 for a key that is all ASCII.
struct HighBitLanes {
  KEYROUTE_LANEWISE static Lanes start(Lanes /*sizes*/) { return splat(0); }
  KEYROUTE_LANEWISE static Lanes word(Lanes state, Lanes word) { return state | word; }
  KEYROUTE_LANEWISE static Lanes finish(Lanes state, Lanes tail, Lanes /*sizes*/) {
    return (state | tail) & 0x80808080U;
  }
};

struct Murmur3Lanes {
  KEYROUTE_LANEWISE static Lanes rotate(Lanes lanes, unsigned bits) { return (lanes << bits) | (lanes >> (32 - bits)); }
  KEYROUTE_LANEWISE static Lanes scramble(Lanes word) { return rotate(word * 0xcc9e2d51U, 15) * 0x1b873593U; }

  KEYROUTE_LANEWISE static Lanes start(Lanes /*sizes*/) { return splat(0); }
  KEYROUTE_LANEWISE static Lanes word(Lanes state, Lanes word) {
    return (rotate(state ^ scramble(word), 13) * 5U) + 0xe6546b64U;
  }
  KEYROUTE_LANEWISE static Lanes finish(Lanes state, Lanes tail, Lanes sizes) {
    state ^= scramble(tail) ^ sizes;
    state = (state ^ (state >> 16U)) * 0x85ebca6bU;
    state = (state ^ (state >> 13U)) * 0xc2b2ae35U;
    return state ^ (state >> 16U);
  }
};

/// A hash that takes a byte at a time. `Step::byte` gets a word and the byte's place in it.
template <typename Step>
struct BytewiseLanes {
  KEYROUTE_LANEWISE static Lanes start(Lanes /*sizes*/) { return splat(Step::kStart); }
  KEYROUTE_LANEWISE static Lanes word(Lanes state, Lanes word) {
    return Step::byte(Step::byte(Step::byte(Step::byte(state, word, 0), word, 1), word, 2), word, 3);
  }
  KEYROUTE_LANEWISE static Lanes finish(Lanes state, Lanes tail, Lanes sizes) {
    const Lanes one = Step::byte(state, tail, 0);
    const Lanes two = Step::byte(one, tail, 1);
    state = tailExceeds(sizes, 0) ? one : state;
    state = tailExceeds(sizes, 1) ? two : state;
    return tailExceeds(sizes, 2) ? Step::byte(two, tail, 2) : state;
  }
};

struct Fnv1aStep {
  static constexpr std::uint32_t kStart = hash::kFnvOffsetBasis;
  KEYROUTE_LANEWISE static Lanes byte(Lanes state, Lanes word, unsigned place) {
    Lanes prime = splat(hash::kFnvPrime);
#if defined(__x86_64__)
    // Hides the constant, which GCC would otherwise expand into a slower chain of shifts and additions.
    __asm__("" : "+x"(prime));
#endif
    return (state ^ ((word >> (8 * place)) & 0xffU)) * prime;
  }
};

struct JavaUnsignedStep {
  static constexpr std::uint32_t kStart = 0;
  KEYROUTE_LANEWISE static Lanes byte(Lanes state, Lanes word, unsigned place) {
    return (state * 31U) + ((word >> (8 * place)) & 0xffU);
  }
};

struct JavaSignedStep {
  static constexpr std::uint32_t kStart = 0;
  KEYROUTE_LANEWISE static Lanes byte(Lanes state, Lanes word, unsigned place) {
    return (state * 31U) + asUnsigned(asSigned(word << (24 - (8 * place))) >> 24);
  }
};

// Shifting a CRC's register by 32 bits is linear, so it is the exclusive or of what each few bits of the register
// become alone. With as many bits as index one vector, those tables are looked up without touching memory.
inline constexpr unsigned kCrcDigitBits = std::countr_zero(kLanes);
inline constexpr unsigned kCrcDigits = (32 + kCrcDigitBits - 1) / kCrcDigitBits;
inline constexpr auto kCrcTables = [] {
  std::array<std::array<std::uint32_t, kLanes>, kCrcDigits> tables{};
  for (unsigned digit = 0; digit < kCrcDigits; ++digit) {
    for (std::uint32_t value = 0; value < kLanes; ++value) {
      std::uint32_t state = value << (digit * kCrcDigitBits);
      for (int bit = 0; bit < 32; ++bit) {
        state = (state >> 1U) ^ ((state & 1U) * hash::kCrc32Polynomial);
      }
      tables[digit][value] = state;
    }
  }
  return tables;
}();

struct Crc32Lanes {
  KEYROUTE_LANEWISE static Lanes shiftOut(Lanes state) {
    Lanes shifted = splat(0);
#pragma GCC unroll 16
    for (unsigned digit = 0; digit < kCrcDigits; ++digit) {
      shifted ^= lookUp(load(kCrcTables[digit].data()), state >> (digit * kCrcDigitBits));
    }
    return shifted;
  }

  KEYROUTE_LANEWISE static Lanes start(Lanes /*sizes*/) { return ~splat(0); }
  KEYROUTE_LANEWISE static Lanes word(Lanes state, Lanes word) { return shiftOut(state ^ word); }
  KEYROUTE_LANEWISE static Lanes finish(Lanes state, Lanes tail, Lanes sizes) {
    // Only as many bits leave the register as the tail has. Zero bits shifted out ahead of them change nothing.
    const Lanes bits = (sizes & 3U) * 8U;
    state ^= tail;
    return ~((state >> bits) ^ shiftOut((state << 8U) << (24U - bits)));
  }
};

}  // namespace keyroute::batch::detail

#endif
