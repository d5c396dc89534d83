#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/autoscale/load.hpp>
#include <keyroute/autoscale/segments/graph.hpp>
#include <keyroute/autoscale/traffic/series.hpp>
#include <keyroute/base/time.hpp>

namespace keyroute::simulate {

using autoscale::Rates;

/// The load on a topic over time and over the hash space. Immutable and cheap to copy.
struct Workload {
  std::string description;
  std::int64_t durationMs = 0;
  /// For a recording, when it began, in milliseconds since 1970. All other times count from the start of the run.
  std::optional<std::int64_t> recordedAtMs;
  /// Writes the rates of each range at that time. The ranges tile the hash space, in order.
  std::function<void(std::int64_t timeMs, std::span<const segments::Range> ranges, std::span<Rates> rates)> sample;
  /// The busiest key of a segment hash, or empty. Unset when the keys are not known.
  std::function<std::string(std::uint16_t hash)> keyAt;
  /// What was assumed or repaired.
  std::vector<std::string> notes;
};

/// How traffic falls on the 65,536 segment hashes.
struct KeySpread {
  std::vector<double> shareBelow;  ///< For each hash, and for 65,536, the share of the hashes below it.
  std::function<std::string(std::uint16_t hash)> keyAt;
  double keyless = 0;  ///< The share without a key, which round robin gives to all segments alike.
};

/// What turns one rate into all four of each segment.
struct Traffic {
  double messageBytes = 1000;
  double fanOut = 1;  ///< How many subscriptions read each message.
  double scale = 1;   ///< Multiplies the whole load.
  double noise = 0;   ///< Each sample of each segment is off by up to this share, 0 to 1.
  std::uint64_t seed = 1;
  std::shared_ptr<const KeySpread> keys;  ///< Null spreads the load evenly.

  /// The four rates that one message a second makes, before `scale`.
  [[nodiscard]] Rates perMessage() const { return {1, messageBytes, fanOut, messageBytes * fanOut}; }
  /// `scale`, with the noise of that segment at that time.
  [[nodiscard]] double factor(std::int64_t timeMs, const segments::Range& range) const;
  [[nodiscard]] Result<void> check() const;
};

enum class ShapeKind : std::uint8_t {
  Ramp,    ///< From base to peak over the first 80%, then level.
  Daily,   ///< Base at midnight, peak at noon.
  Spike,   ///< Base, with the peak from 20% to 40% of the run.
  HotKey,  ///< Level at the peak, with one key taking `hotShare` from 10% of the run on.
};
inline constexpr std::array<std::string_view, 4> kShapeNames{"ramp", "daily", "spike", "hot-key"};

struct Shape {
  ShapeKind kind = ShapeKind::Daily;
  std::int64_t durationMs = kDayMs;
  double baseRate = 0;  ///< Messages in per second, for the whole topic.
  double peakRate = 0;
  double hotShare = 0.4;
  std::string hotKey = "hot-key";
};

/// A shape sized to cross the policy's thresholds in both directions, for a topic that starts with `segments`.
[[nodiscard]] Shape shapeFor(ShapeKind kind, const policy::Policy& policy, std::size_t segments = 1);

[[nodiscard]] Result<Workload> shapeWorkload(const Shape& shape, const Traffic& traffic = {});

/// Replays a measured rate, which is the one at `named` in `policy::kMetricNames`. Left out, that is messages in,
/// unless the series' name or unit says otherwise.
[[nodiscard]] Result<Workload> curveWorkload(traffic::RateCurve curve, std::optional<std::size_t> named,
                                             const Traffic& traffic = {});

}  // namespace keyroute::simulate
