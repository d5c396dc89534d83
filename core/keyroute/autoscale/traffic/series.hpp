#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/result.hpp>

/// Time series as monitoring systems export them, and the one rate that they add up to.
namespace keyroute::traffic {

struct Point {
  std::int64_t timeMs = 0;
  double value = 0;

  friend bool operator==(const Point&, const Point&) = default;
};

/// The value on the straight line between the points on either side, or the nearest one outside them.
/// There is at least one point, and time rises.
[[nodiscard]] double valueAt(std::span<const Point> points, std::int64_t timeMs);

struct Series {
  std::string name;
  /// Equal for series that are parts of one whole, such as the partitions of a topic.
  std::string family;
  bool namedLikeCounter = false;
  bool inBytes = false;       ///< Going by its name or its unit.
  bool outbound = false;      ///< Going by its name.
  std::vector<Point> points;  ///< Finite, and in rising time.
  std::size_t missing = 0;    ///< Samples that were blank, NaN or infinite.
};

struct Export {
  std::vector<Series> series;
  std::vector<std::string> notes;
};

/// Goes by the start of the file: a Prometheus response, or a table whose header names a time column.
[[nodiscard]] bool looksLikeExport(std::string_view bytes);

/// A Prometheus range query's JSON or a Grafana CSV, in any encoding that `decodeText` knows.
[[nodiscard]] Result<Export> readExport(std::string bytes);

enum class ValueKind : std::uint8_t { Detect, Rate, Counter };

struct Selection {
  /// Series with one of these names, or else with it in their name; `*` is all. Without any, they must be one family.
  std::vector<std::string> names;
  ValueKind values = ValueKind::Detect;
};

struct RateCurve {
  std::vector<Point> points;  ///< Per second. At least two.
  bool inBytes = false;
  bool outbound = false;
  /// What was summed, converted or bridged.
  std::vector<std::string> notes;
};

/// The sum of the selected series. Fails, rather than guess, when they may be counters or may be unrelated.
[[nodiscard]] Result<RateCurve> totalRate(const Export& data, const Selection& selection = {});

}  // namespace keyroute::traffic
