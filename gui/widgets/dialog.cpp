#include "gui/widgets/dialog.hpp"

#include "gui/widgets/pace.hpp"

namespace keyroute::gui {

Dialog::Dialog(const char* title, bool& open, float width) : open_(open) {
  if (open && !ImGui::IsPopupOpen(title)) {
    ImGui::OpenPopup(title);
    requestFrames();
  }
  ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize / 2, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({ImMin(width, ImGui::GetIO().DisplaySize.x - 16), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {22, 20});
  shown_ = ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  // The veil would fade in over frames that a still window does not draw.
  ImGui::GetCurrentContext()->DimBgRatio = ImGui::GetTopMostPopupModal() != nullptr ? 1 : 0;
  if (shown_) {
    label(title, {Font::Headline});
    open = open && !ImGui::IsKeyPressed(ImGuiKey_Escape, false);
  }
}

Dialog::~Dialog() {
  if (shown_) {
    if (!open_) {
      ImGui::CloseCurrentPopup();
      requestFrames();
    }
    ImGui::EndPopup();
  }
}

}  // namespace keyroute::gui
