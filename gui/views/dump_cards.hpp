#pragma once

#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/analysis/report.hpp>

#include "gui/widgets/charts.hpp"

/// The cards of the Distribution view that show an analysis.
namespace keyroute::gui {

/// A projection in the shapes that the charts take.
struct WhatIf {
  analysis::Projection projection;
  BarValues records;
  std::vector<BarChart::Part> hotKeys;
  FlowChart flows;
};

/// What the input holds, by partition and by who wrote it.
struct AsFound {
  BarValues records;
  std::vector<BarChart::Layer> writers;
  std::vector<BarChart::Part> hotKeys;
};

[[nodiscard]] AsFound chartReport(const analysis::Report& report);
[[nodiscard]] WhatIf chartProjection(analysis::Projection projection, const analysis::Report& report);

/// `leastTop` puts two of these on one scale.
void drawFoundCard(const analysis::Report& report, const AsFound& found, std::uint64_t leastTop);
void drawComputedCard(std::string_view title, const analysis::Report& report, const WhatIf& whatIf,
                      std::uint64_t leastTop);
void drawProducersCard(const analysis::Report& report);
void drawMovesCard(const analysis::Report& report, const WhatIf& whatIf);

}  // namespace keyroute::gui
