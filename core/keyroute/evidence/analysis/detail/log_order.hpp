#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include <keyroute/evidence/analysis/report.hpp>
#include <keyroute/evidence/count/tally.hpp>

namespace keyroute::analysis::detail {

/// The first and last of some positions in one log. It starts empty.
struct Span {
  double first = std::numeric_limits<double>::infinity();
  double last = -std::numeric_limits<double>::infinity();

  void cover(Span other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
  [[nodiscard]] bool empty() const { return first > last; }
  [[nodiscard]] double length() const { return std::max(0.0, last - first); }
};

/// Which record came first. With offsets, each partition is a log and two of them cannot be compared. Without, the
/// topic is one log in the order of its times.
class LogOrder {
 public:
  explicit LogOrder(const Tally& tally) : tally_(tally), times_(spanOf(tally.sum().period)) {
    if (!tally.lacksOffsets && !tally.partitions.empty()) {
      basis_ = Order::Offsets;
      for (std::size_t log = 0; log < logs(); ++log) {
        longest_ = std::max(longest_, whole(log).length());
      }
    } else if (times_.length() > 0) {
      basis_ = Order::Times;
      longest_ = times_.length();
    }
  }

  [[nodiscard]] Order basis() const { return basis_; }
  [[nodiscard]] std::size_t logs() const { return hasOffsets() ? tally_.partitions.size() : 1; }
  [[nodiscard]] std::size_t logOf(std::uint32_t partition) const { return hasOffsets() ? partition : 0; }
  [[nodiscard]] Span whole(std::size_t log) const {
    return hasOffsets() ? Span{tally_.partitions[log].firstOffset, tally_.partitions[log].lastOffset} : times_;
  }

  /// The tombstone that cleared a copy was aimed at its partition, and says nothing of who hashes so now.
  [[nodiscard]] Span spanOf(const Copy& copy) const {
    const Span span = hasOffsets() ? Span{copy.firstOffset, copy.lastOffset} : spanOf(copy.period);
    return copy.isCleared() && !span.empty() ? Span{span.first, span.first} : span;
  }
  [[nodiscard]] double positionOf(const KeySample::Kept& key) const {
    return hasOffsets() ? key.offset : static_cast<double>(key.timeMs);
  }
  /// As `fit::PlacedKey::age`. It goes by the longest log, so all of a partition that was just added is young.
  [[nodiscard]] std::optional<float> ageOf(std::uint32_t partition, double position) const {
    const double age = (whole(logOf(partition)).last - position) / longest_;
    return age >= 0 && age <= 1 ? std::optional(static_cast<float>(age)) : std::nullopt;
  }

 private:
  static Span spanOf(Period period) {
    return period.range() ? Span{static_cast<double>(period.firstMs), static_cast<double>(period.lastMs)} : Span{};
  }
  [[nodiscard]] bool hasOffsets() const { return basis_ == Order::Offsets; }

  const Tally& tally_;
  Span times_;
  Order basis_ = Order::None;
  double longest_ = 1;
};

}  // namespace keyroute::analysis::detail
