#include <keyroute/base/elementary.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace keyroute {
namespace {

/// (e^x - 1) / x, for x from -0.5 to 0.5.
double exponentialSeries(double x) {
  double sum = 1;
  for (int term = 15; term >= 2; --term) {
    sum = 1 + (sum * x / term);
  }
  return sum;
}

/// ln(1 + x) / x, for x from -0.3 to 0.42.
double logarithmSeries(double x) {
  const double ratio = x / (2 + x);
  double sum = 0;
  for (int odd = 21; odd >= 1; odd -= 2) {
    sum = (1.0 / odd) + (sum * ratio * ratio);
  }
  return 2 * sum / (2 + x);
}

}  // namespace

double exponential(double x) {
  const double twos = std::floor((std::clamp(x, -700.0, 700.0) / std::numbers::ln2) + 0.5);
  const double rest = std::clamp(x - (twos * std::numbers::ln2), -0.5, 0.5);
  return std::ldexp(1 + (rest * exponentialSeries(rest)), static_cast<int>(twos));
}

double logarithm(double x) {
  int twos = 0;
  double fraction = std::frexp(x, &twos);
  if (fraction < 1 / std::numbers::sqrt2) {
    fraction *= 2;
    --twos;
  }
  return (twos * std::numbers::ln2) + ((fraction - 1) * logarithmSeries(fraction - 1));
}

double exponentialSlope(double x) { return std::abs(x) < 0.25 ? exponentialSeries(x) : (exponential(x) - 1) / x; }

double logarithmSlope(double x) {
  return std::abs(x) < 0.25 ? logarithmSeries(x) : logarithm(std::max(1 + x, 0x1.0p-1000)) / x;
}

}  // namespace keyroute
