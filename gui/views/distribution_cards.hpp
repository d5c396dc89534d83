#pragma once

#include <keyroute/clients/keyless/trial.hpp>
#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/analysis/report.hpp>
#include <keyroute/evidence/audit/repair_list.hpp>
#include <keyroute/evidence/report/wording.hpp>

#include "gui/views/view.hpp"

/// The cards of the Distribution view.
namespace keyroute::gui {

/// A writer or a hash, in the colour that it has in every chart.
struct Author {
  std::string name;
  Ink ink = Ink::Partition;
  bool hatched = false;
};

struct ChartedWriter {
  Author author;
  const analysis::Writer* writer = nullptr;
};

[[nodiscard]] Author authorOfHash(const analysis::Report& report, std::size_t producer);
/// Strays first. They point into the report.
[[nodiscard]] std::vector<ChartedWriter> chartedWriters(const analysis::Report& report);

void listWriters(const analysis::Report& report, const std::vector<ChartedWriter>& writers);

/// A lane for each writer and each hash, with a numbered line at each moment. Needs `Report::perSlice`.
void drawTimeCard(const analysis::Report& report, const std::vector<ChartedWriter>& writers,
                  const std::vector<analysis::Moment>& moments);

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

/// Says where the figures come from, and offers to read a dump in another way.
/// The controls keep their places while there is no report, as when the dump is read again.
void drawDumpLine(Workspace& workspace, const analysis::Report* report, bool& choosingReading);

/// A card with a dump's hot keys or its split keys, to search, copy and save.
class KeyList {
 public:
  enum class Kind : std::uint8_t { Hot, Split };

  explicit KeyList(Kind kind) : kind_(kind) {}
  /// With a projection, each hot key also shows where that would put it.
  void draw(Workspace& workspace, Dataset& dataset, const analysis::Projection* projection);

 private:
  using Matches = std::vector<const analysis::KeyCount*>;

  [[nodiscard]] std::string_view noun() const { return kind_ == Kind::Hot ? "hot keys" : "split keys"; }
  const Matches& drawSearch(Workspace& workspace, const Dataset& dataset, const std::vector<analysis::KeyCount>& keys);

  Kind kind_;
  Search search_;
  Memo<std::pair<std::uint64_t, std::string>, Matches> matches_;
};

/// The rows of a compacted topic that a delete or an update missed, and the way from the user's erased keys to a repair
/// list.
class UndeletedCard {
 public:
  void draw(Workspace& workspace, const Dataset& dataset, const analysis::Compaction& rows);

 private:
  void askForErased(Workspace& workspace, const Dataset& dataset);
  void offerRepairs(Workspace& workspace, const Dataset& dataset);

  std::string erased_;
  bool isWhole_ = false;
  SetFor setFor_;  ///< The user's word holds for no other records.
  Memo<std::uint64_t, Result<audit::RepairList>> repairs_;
};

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
