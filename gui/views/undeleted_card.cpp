#include "gui/views/undeleted_card.hpp"

#include <array>

#include <keyroute/base/numbers.hpp>

#include "gui/widgets/form.hpp"
#include "gui/widgets/marks.hpp"

namespace keyroute::gui {

void UndeletedCard::draw(Workspace& workspace, const Dataset& dataset, const analysis::Compaction& rows) {
  const Card card("Undeleted rows", analysis::describe(rows));
  const auto figure = [&](std::string_view caption, std::uint64_t keys, Ink ink) {
    return Figure{caption, (rows.estimated ? "≈" : "") + withCommas(keys), "", keys > 0 ? ink : Ink::Text};
  };
  figures({figure("Still live", rows.deletedButLive, Ink::Fault),
           figure("Stale values", rows.staleValues, Ink::Caution), figure("Undecided", rows.undecided, Ink::Caution)});
  if (rows.deletedButLive > 0) {
    offerRepairs(workspace, dataset);
  }
}

void UndeletedCard::offerRepairs(Workspace& workspace, const Dataset& dataset) {
  const audit::Topic& topic = dataset.judged();
  const bool hasKeys =
      dataset.hasRecords() || (topic.analysis.compaction && !topic.analysis.compaction->repairs.empty());
  if (hasKeys && topic.coverage.extent() == sources::Extent::Unknown) {
    constexpr std::array<std::string_view, 2> kExtents{"Maybe a part", "Every record"};
    std::size_t extent = wholeSerial_ == dataset.serial() ? 1 : 0;
    if (Form().segments("The dump holds (--dump-is-whole)", kExtents, extent)) {
      wholeSerial_ = extent == 1 ? dataset.serial() : 0;
    }
  }
  const bool isWhole = wholeSerial_ == dataset.serial();
  const Result<audit::RepairList>& list = repairs_.get(
      {dataset.serial(), isWhole}, [&] { return audit::repairList({{topic}}, {.dumpsAreWhole = isWhole}); });
  if (!list) {
    remark(Tone::Caution, sentence(list.error().message));
    return;
  }
  paragraph(list->summary);
  if (list->tombstones > 0 && button("Save the repair list", Icon::Save, Emphasis::Primary)) {
    workspace.wantsSaved = {"repairs.jsonl", list->lines};
  }
}

}  // namespace keyroute::gui
