#include <keyroute/routing/consumers/detail/anonymous_name.hpp>

#include <array>
#include <bit>

#include <fmt/format.h>

namespace keyroute::consumers::detail {
namespace {

// SHA-256 as in FIPS 180-4, for a message that fits one block.
constexpr std::array<std::uint32_t, 8> kShaInitial{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                   0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
constexpr std::array<std::uint32_t, 64> kShaRounds{
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

std::array<std::uint32_t, 64> shaSchedule(const std::string& message) {
  std::array<std::uint32_t, 64> words{};
  const std::string padded = message + '\x80';
  for (std::size_t i = 0; i < padded.size(); ++i) {
    words[i / 4] |= std::uint32_t{static_cast<std::uint8_t>(padded[i])} << (24 - 8 * (i % 4));
  }
  words[15] = static_cast<std::uint32_t>(message.size() * 8);
  for (std::size_t i = 16; i < words.size(); ++i) {
    const std::uint32_t early = words[i - 15];
    const std::uint32_t late = words[i - 2];
    words[i] = words[i - 16] + (std::rotr(early, 7) ^ std::rotr(early, 18) ^ (early >> 3U)) + words[i - 7] +
               (std::rotr(late, 17) ^ std::rotr(late, 19) ^ (late >> 10U));
  }
  return words;
}

}  // namespace

std::string anonymousName(std::uint32_t counter) {
  const auto words = shaSchedule(std::to_string(counter));
  auto state = kShaInitial;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto [a, b, c, d, e, f, g, h] = state;
    const std::uint32_t first =
        h + (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) + ((e & f) ^ (~e & g)) + kShaRounds[i] + words[i];
    const std::uint32_t second =
        (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    state = {first + second, a, b, c, d + first, e, f, g};
  }
  return fmt::format("{:08x}{:04x}", state[0] + kShaInitial[0], (state[1] + kShaInitial[1]) >> 16U);
}

}  // namespace keyroute::consumers::detail
