#include "gui/views/rules_line.hpp"

#include <keyroute/autoscale/policyedit/choose_rules.hpp>

#include "gui/widgets/controls.hpp"
#include "gui/widgets/marks.hpp"
#include "gui/widgets/probe.hpp"

namespace keyroute::gui {

void drawRulesLine(Workspace& workspace, std::string_view note) {
  Document& document = workspace.document;
  const policy::BrokerSettings broker = document.file().broker;
  const std::string_view name = policy::rulesName(broker.rules);
  const ImVec2 origin = ImGui::GetCursorScreenPos();
  const float right = origin.x + roomAcross();
  chip(name, broker.rulesAssumed ? Ink::Caution : Ink::Text, Icon::Layers);
  {
    const Region beside({ImGui::GetItemRectMax().x + 10, origin.y + 1}, right);
    paragraph(policyedit::describeRules(broker), kSmall);
  }
  moveTo({origin.x, ImGui::GetCursorScreenPos().y});
  probe::fact("rules", name);
  if (note.empty()) {
    return;
  }
  remark(Tone::Caution, sentence(std::string(note)));
  if (button("Add the line", Icon::File)) {
    const Result<void> changed = document.change(policyedit::chooseRules(document.file(), policy::Rules::Pulsar5));
    workspace.notify(changed ? Notice{Tone::Good, document.name() + " now has " + std::string(policy::kPulsar5Line)}
                             : Notice{Tone::Fault, "The line cannot be added: " + changed.error().message});
  }
}

}  // namespace keyroute::gui
