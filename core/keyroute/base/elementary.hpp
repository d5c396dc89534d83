#pragma once

/// The C library's exp and log differ between platforms in their last bit, which would now and then change a draw or
/// a verdict. These use only operations that IEEE 754 rounds one way.
namespace keyroute {

[[nodiscard]] double exponential(double x);

/// Natural. `x` is above 0.
[[nodiscard]] double logarithm(double x);

/// (e^x - 1) / x, which stays accurate near 0.
[[nodiscard]] double exponentialSlope(double x);

/// ln(1 + x) / x, likewise.
[[nodiscard]] double logarithmSlope(double x);

}  // namespace keyroute
