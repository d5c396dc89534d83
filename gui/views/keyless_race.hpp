#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <keyroute/clients/keyless/trial.hpp>

#include "gui/views/view.hpp"
#include "gui/widgets/form.hpp"

namespace keyroute::gui {

/// Producers with different strategies send the same keyless records side by side, slowed down to be watched.
class KeylessRace {
 public:
  KeylessRace();

  void drawControls(Form& form);
  Summary draw();
  void settings(Settings& settings);

 private:
  struct Runner {
    const keyless::Strategy* strategy = nullptr;
    /// Where each record of the whole run goes.
    std::vector<std::uint32_t> picks;
    keyless::Summary result;
  };

  /// The runs are worked out to their end at once, and the animation only reveals them.
  void simulate();
  void togglePartition(std::uint32_t partition);
  [[nodiscard]] const keyless::Outage* outageOf(std::uint32_t partition) const;
  void drawRunner(const Runner& runner);
  void drawLane(const Runner& runner, std::uint32_t partition, std::uint64_t records, std::uint64_t most);
  [[nodiscard]] std::string command() const;

  keyless::Scenario scenario_;
  std::vector<Runner> runners_;
  std::vector<std::string> observations_;
  /// How many records have been shown. One is sent each simulated millisecond.
  double sent_ = 0;
  bool playing_ = true;
  bool stale_ = true;
};

}  // namespace keyroute::gui
