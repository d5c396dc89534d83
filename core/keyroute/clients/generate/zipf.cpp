#include <keyroute/clients/generate/zipf.hpp>

#include <algorithm>
#include <cmath>

#include <keyroute/base/elementary.hpp>

namespace keyroute::generate {

// Rank k owns the last `weight(k)` of the area from k - 0.5 to k + 0.5. The curve is convex, so that always fits.
Zipf::Zipf(std::uint64_t ranks, double exponent)
    : ranks_(static_cast<double>(ranks)),
      exponent_(exponent),
      leastArea_(area(1.5) - 1),
      mostArea_(area(ranks_ + 0.5)) {}

std::uint64_t Zipf::draw(Random& random) const {
  while (true) {
    const double point = leastArea_ + (random.unit() * (mostArea_ - leastArea_));
    const double exact = rankAt(point);
    const double rank = std::clamp(std::floor(exact + 0.5), 1.0, ranks_);
    // A rank owns at least the upper half of its area, which spares the full test half the time.
    if (exact >= rank || point >= area(rank + 0.5) - weight(rank)) {
      return static_cast<std::uint64_t>(rank);
    }
  }
}

double Zipf::weight(double rank) const { return exponential(-exponent_ * logarithm(rank)); }

double Zipf::area(double rank) const {
  const double log = logarithm(rank);
  return log * exponentialSlope((1 - exponent_) * log);
}

double Zipf::rankAt(double area) const { return exponential(area * logarithmSlope((1 - exponent_) * area)); }

}  // namespace keyroute::generate
