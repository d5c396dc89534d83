#include "gui/views/missing_input.hpp"

#include <utility>

#include <fmt/format.h>

#include "gui/widgets/controls.hpp"
#include "gui/widgets/marks.hpp"

namespace keyroute::gui {

bool askForFile(Workspace& workspace, std::string_view name, std::string_view instead) {
  const Card card;
  remark(Tone::Caution, fmt::format("This is about {}, which is not open.", name),
         "Only the routing file is kept in a link or over a reload. The settings above apply when this one comes.");
  workspace.wantsFiles = button("Open it", Icon::Folder, Emphasis::Primary) || workspace.wantsFiles;
  if (instead.empty()) {
    return false;
  }
  ImGui::SameLine();
  return button(instead);
}

Summary waitingFor(std::string_view name, std::string command) {
  return {Tone::Caution,
          name == kPastedName ? "Paste the same text again to see its figures"
                              : fmt::format("Open {} to see its figures", name),
          std::move(command)};
}

Summary askForState(Workspace& workspace, std::string command) {
  Summary summary{Tone::Caution,
                  fmt::format("Open {}: the answer depends on the live segments in it", workspace.document.stateName()),
                  std::move(command)};
  if (askForFile(workspace, workspace.document.stateName(), "Use the initial segments")) {
    workspace.document.missState("");
  }
  return summary;
}

void showSegmentSource(const Document& document, std::string_view topicFullName) {
  paragraph(
      document.state().topics.contains(topicFullName)
          ? fmt::format("With the live segments of {}.", document.stateName())
          : fmt::format("With the initial segments that {} declares. If the topic has split or merged since, open "
                        "its state file.",
                        document.name()),
      kSmall);
}

}  // namespace keyroute::gui
