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
  /// Where the dump found its records, if that differs and is on as many partitions.
  std::vector<std::uint64_t> recorded;
  std::vector<BarChart::Part> hotKeys;
  FlowChart flows;
};

/// By partition, where the dump has them.
[[nodiscard]] std::vector<std::uint64_t> recordsAsFound(const analysis::Report& report);
[[nodiscard]] WhatIf chartProjection(analysis::Projection projection, const analysis::Report& report);

/// Without a what-if, the bars are `found`.
void drawBarsCard(const analysis::Report& report, const BarValues& found, const WhatIf* whatIf);
void drawProducersCard(const analysis::Report& report);
void drawMovesCard(const analysis::Report& report, const WhatIf& whatIf);
void drawHotKeysCard(const analysis::Report& report, const WhatIf* whatIf);
void drawSplitKeysCard(const analysis::Report& report);

}  // namespace keyroute::gui
