#pragma once

#include <cstdint>

namespace keyroute {

/// SplitMix64 (Steele, Lea and Flood, 2014). One seed gives one sequence on every platform, which the standard
/// library's distributions do not promise. Not for secrets.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  /// Uniform over 0 to `bound` - 1. `bound` is at least 1.
  constexpr std::uint64_t below(std::uint64_t bound) {
    const std::uint64_t biased = (0 - bound) % bound;
    std::uint64_t draw = next();
    while (draw < biased) {
      draw = next();
    }
    return draw % bound;
  }

  /// Uniform over [0, 1).
  constexpr double unit() { return static_cast<double>(next() >> 11U) * 0x1.0p-53; }

 private:
  std::uint64_t state_;
};

}  // namespace keyroute
