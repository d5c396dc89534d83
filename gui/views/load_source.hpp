#pragma once

#include <cstdint>
#include <string>

#include <keyroute/autoscale/simulate/simulation.hpp>

#include "gui/app/settings.hpp"
#include "gui/app/workspace.hpp"
#include "gui/widgets/form.hpp"

namespace keyroute::gui {

/// The load that the Autoscale view runs a policy against: a shape, the open metrics export, or the open dump.
struct LoadSource {
  /// One of `simulate::kShapeNames`, `metrics` or `dump`.
  std::string kind = "daily";
  std::uint32_t scalePercent = 100;
  /// For a metrics export, as the command's options of the same names.
  std::string series;
  std::size_t measures = 0;
  std::size_t values = 0;

  void draw(Form& form, const Workspace& workspace);
  void settings(Settings& settings);
  [[nodiscard]] Result<simulate::Workload> workload(const Workspace& workspace,
                                                    const simulate::Scenario& scenario) const;
  /// The options that give `keyroute simulate` this load, each after a space.
  [[nodiscard]] std::string options(const Workspace& workspace) const;
  /// The file that this load is from, if it is not open. Otherwise empty.
  [[nodiscard]] std::string missingFile(const Workspace& workspace) const;
  /// Which rate to chart.
  [[nodiscard]] std::size_t metric() const { return kind == "metrics" ? measures : 0; }

  friend bool operator==(const LoadSource&, const LoadSource&) = default;
};

}  // namespace keyroute::gui
