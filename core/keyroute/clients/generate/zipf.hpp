#pragma once

#include <cstdint>

#include <keyroute/base/random.hpp>

namespace keyroute::generate {

/// Draws ranks from 1 to `ranks` in proportion to 1 / rank^exponent, in constant time and memory, by
/// rejection-inversion (Hörmann and Derflinger, 1996).
class Zipf {
 public:
  /// `ranks` is at least 1, and `exponent` is not negative.
  Zipf(std::uint64_t ranks, double exponent);

  [[nodiscard]] std::uint64_t draw(Random& random) const;

 private:
  [[nodiscard]] double weight(double rank) const;
  /// The area under `weight` from 1 to `rank`.
  [[nodiscard]] double area(double rank) const;
  [[nodiscard]] double rankAt(double area) const;

  double ranks_;
  double exponent_;
  double leastArea_;
  double mostArea_;
};

}  // namespace keyroute::generate
