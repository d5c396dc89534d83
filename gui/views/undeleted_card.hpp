#pragma once

#include <cstdint>
#include <utility>

#include <keyroute/evidence/audit/repair_list.hpp>

#include "gui/app/dataset.hpp"
#include "gui/app/memo.hpp"
#include "gui/app/workspace.hpp"

namespace keyroute::gui {

/// The rows of a compacted topic that a delete or an update missed, and the repair list to save.
class UndeletedCard {
 public:
  void draw(Workspace& workspace, const Dataset& dataset, const analysis::Compaction& rows);

 private:
  void offerRepairs(Workspace& workspace, const Dataset& dataset);

  /// The dump that the user has vouched for. Their word holds for no other.
  std::uint64_t wholeSerial_ = 0;
  Memo<std::pair<std::uint64_t, bool>, Result<audit::RepairList>> repairs_;
};

}  // namespace keyroute::gui
