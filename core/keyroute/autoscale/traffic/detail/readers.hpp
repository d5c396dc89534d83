#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <keyroute/autoscale/traffic/series.hpp>

namespace keyroute::traffic::detail {

[[nodiscard]] Result<Export> readPrometheus(std::string text);
[[nodiscard]] Result<Export> readGrafanaCsv(std::string text);
[[nodiscard]] bool hasGrafanaHeader(std::string_view text);

/// A series without points, with all that its name tells. Names that differ only in digits are one family.
[[nodiscard]] Series seriesNamed(std::string name);

/// Adds a sample, or counts one without a value as missing. Time may run either way, but only one way.
[[nodiscard]] Result<void> addSample(Series& series, std::int64_t timeMs, std::optional<double> value);

}  // namespace keyroute::traffic::detail
