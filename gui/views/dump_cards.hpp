#pragma once

#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/analysis/report.hpp>

#include "gui/views/writer_cards.hpp"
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
  std::vector<BarChart::Layer> byHash;
  std::vector<BarChart::Layer> byWriter;  ///< Empty unless a label tells several apart.
  std::vector<BarChart::Part> hotKeys;
  std::vector<ChartedWriter> writers;
  std::vector<analysis::Moment> moments;
};

[[nodiscard]] AsFound chartReport(const analysis::Report& report);
[[nodiscard]] WhatIf chartProjection(analysis::Projection projection, const analysis::Report& report);

/// `byHash` is the user's choice of how to stack the bars. `leastTop` puts two of these on one scale.
void drawFoundCard(const analysis::Report& report, const AsFound& found, bool& byHash, std::uint64_t leastTop);
void drawComputedCard(std::string_view title, const analysis::Report& report, const WhatIf& whatIf,
                      std::uint64_t leastTop);
void drawProducersCard(const analysis::Report& report, const AsFound& found, bool byHash);
void drawMovesCard(const analysis::Report& report, const WhatIf& whatIf);

}  // namespace keyroute::gui
