// How the app lays out its window. What its commands do is in app.cpp.

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "gui/app/app.hpp"
#include "gui/app/chrome.hpp"
#include "gui/widgets/assets.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/dialog.hpp"
#include "gui/widgets/marks.hpp"
#include "gui/widgets/pace.hpp"
#include "gui/widgets/probe.hpp"
#include "gui/widgets/value_field.hpp"

namespace keyroute::gui {
namespace {

constexpr float kToolbarHeight = 56;
constexpr float kFindingHeight = 74;
constexpr float kCommandHeight = 42;
constexpr float kPageMargin = 24;
constexpr float kWidestPage = 1560;

/// Cuts a strip off the top of the rectangle, or off the bottom for a negative height.
ImRect cutStrip(ImRect& rect, float height) {
  if (height >= 0) {
    rect.Min.y += height;
    return {rect.Min.x, rect.Min.y - height, rect.Max.x, rect.Min.y};
  }
  rect.Max.y += height;
  return {rect.Min.x, rect.Max.y, rect.Max.x, rect.Max.y - height};
}

ImRect withinMargins(ImRect rect) {
  rect.Expand({-std::max(kPageMargin, std::floor((rect.GetWidth() - kWidestPage) / 2)), 0});
  return rect;
}

std::string_view toneName(Tone tone) {
  constexpr std::array<std::string_view, 4> kNames{"neutral", "good", "caution", "fault"};
  return kNames[static_cast<std::size_t>(tone)];
}

void beginRootWindow() {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize + ImVec2(1, 1));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::Begin("keyroute", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar(2);
}

}  // namespace

void App::draw() {
  beginRootWindow();
  // A file that came in since the last frame is not the one that a field was being filled for.
  if (std::exchange(drawnRevision_, workspace_.document.revision()) != workspace_.document.revision()) {
    abandonTyping();
  }
  handleShortcuts();
  if (!commands_.empty()) {
    finishTyping();
  }
  workspace_.notices.expire();
  ImRect rest({0, 0}, ImFloor(ImGui::GetIO().DisplaySize));
  rest.Min.x = drawSidebar(workspace_, platform_, rest);
  drawToolbar(withinMargins(cutStrip(rest, kToolbarHeight)));
  const ImRect findingArea = withinMargins(cutStrip(rest, kFindingHeight));
  const ImRect commandArea = cutStrip(rest, -kCommandHeight);
  const ImRect statusArea = cutStrip(rest, -statusHeight(workspace_, intake_, withinMargins(rest).GetWidth()));

  // The finding is painted after the view, so that it never lags a frame behind a control.
  workspace_.document.loadTyped(workspace_.view != "file" || workspace_.pendingImport);
  Summary summary = drawView(rest);
  summary.finding = sentence(std::move(summary.finding));
  drawFinding(summary, findingArea);
  drawStatus(workspace_, intake_, statusArea, withinMargins(statusArea));
  drawCommand(workspace_, summary.command, commandArea, withinMargins(commandArea));

  endFrame();
  drawQuitDialog();
  platform_.drawDialogs();
  ImGui::End();
  if (takeCjkFontRequest()) {
    platform_.fetchCjkFont(*this);
  }

  const Platform::Announcement announcement{allViews()[viewIndex()].title, summary.finding, summary.command,
                                            noticeAsText(workspace_)};
  std::string all = fmt::format("{}{}{}{}", announcement.view, summary.finding, summary.command, announcement.notice);
  if (all != announced_) {
    announced_ = std::move(all);
    platform_.announce(announcement);
  }
  probe::fact("view", allViews()[viewIndex()].id);
  probe::fact("tone", toneName(summary.tone));
  probe::fact("missingGlyphs", missingGlyphs());
  probe::fact("finding", summary.finding);
  probe::fact("command", summary.command);
  probe::fact("notice", announcement.notice);
  probe::fact("file", workspace_.document.name());
}

bool App::drawDocumentCaveats() {
  Document& document = workspace_.document;
  if (!document.loads()) {
    const Card card;
    remark(Tone::Caution, document.hasLoaded()
                              ? "The file's text does not load, so this shows the last version that did."
                              : "The file's text does not load.");
    if (button("Show the problem")) {
      workspace_.showInFile(document.findings().front().place);
    }
  }
  return document.hasLoaded();
}

Summary App::drawView(const ImRect& rect) {
  const std::size_t index = viewIndex();
  const ImRect page = withinMargins(rect);
  Summary summary;
  moveTo(rect.Min);
  ImGui::BeginChild(std::string(allViews()[index].id).c_str(), ImMax(rect.GetSize(), {1, 1}), ImGuiChildFlags_None,
                    ImGuiWindowFlags_NavFlattened);
  {
    const Region region({page.Min.x, ImGui::GetCursorScreenPos().y}, page.Max.x);
    const std::optional<Summary> importing = importForm_.draw(workspace_);
    if (!allViews()[index].showsTable || drawDocumentCaveats()) {
      summary = views_[index]->draw(workspace_);
    } else {
      summary = {Tone::Fault, "There is nothing to show until the file loads",
                 "keyroute check " + workspace_.fileArgument()};
    }
    summary = importing.value_or(summary);
    ImGui::Dummy({0, 0});
  }
  if (ImGui::GetScrollY() > 0) {
    fill({rect.Min, ImVec2(rect.Max.x, rect.Min.y + 1)}, colour(Ink::Border));
  }
  ImGui::EndChild();
  return summary;
}

void App::drawToolbar(const ImRect& rect) {
  Document& document = workspace_.document;
  const float buttons = buttonWidth("Examples", Icon::Down) + buttonWidth("Open", Icon::Folder) +
                        buttonWidth("Save", Icon::Save) + buttonWidth("Share", Icon::Link) + 2 * kControlHeight + 32;
  const ViewEntry& view = allViews()[viewIndex()];
  const float left = rect.Min.x + drawText(rect.Min + ImVec2(0, 18), view.title, {Font::Title}) + 12;
  drawText({left, rect.Min.y + 20}, view.question, kMuted, Align::Left, rect.Max.x - buttons - left - 12);

  moveTo({rect.Max.x - buttons, rect.Min.y + 14});
  if (iconButton("Undo", Icon::Undo, document.canUndo())) {
    document.undo();
  }
  ImGui::SameLine(0, 0);
  if (iconButton("Redo", Icon::Redo, document.canRedo())) {
    document.redo();
  }
  ImGui::SameLine();
  drawExamplesMenu();
  ImGui::SameLine();
  workspace_.wantsFiles = button("Open", Icon::Folder) || workspace_.wantsFiles;
  ImGui::SameLine();
  if (button("Save", Icon::Save)) {
    afterTyping([this] { save(false); });
  }
  ImGui::SameLine();
  if (button("Share", Icon::Link, Emphasis::Primary)) {
    afterTyping([this] { copyLink(); });
  }
}

void App::drawExamplesMenu() {
  if (!beginMenu("examples", button("Examples", Icon::Down, Emphasis::Quiet), 320)) {
    return;
  }
  const auto offer = [&](std::span<const Asset> examples, std::string_view kind, Icon icon) {
    for (const Asset& example : examples) {
      if (listRow({example.name, kind, icon})) {
        intake_.take({.name = std::string(example.name), .isExample = true},
                     std::make_shared<const std::string>(example.bytes));
        ImGui::CloseCurrentPopup();
      }
    }
  };
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  offer(embeddedRoutingFiles(), "routing file", Icon::File);
  offer(embeddedDumps(), "dump", Icon::Bars);
  ImGui::PopStyleVar();
  ImGui::EndPopup();
}

void App::drawQuitDialog() {
  const Dialog dialog("Close without saving?", askingToQuit_, 460);
  if (!dialog.shown()) {
    return;
  }
  const Document& document = workspace_.document;
  paragraph(document.unsaved() ? document.name() + " has changes that are not saved."
                               : "A file that was open earlier has unsaved changes. Undo goes back to it.",
            kMuted);
  space(8);
  if (button("Keep working")) {
    askingToQuit_ = false;
  }
  ImGui::SameLine();
  quit_ = button("Discard changes");
  if (document.unsaved()) {
    ImGui::SameLine();
    if (button("Save and close", Icon::None, Emphasis::Primary)) {
      askingToQuit_ = false;
      save(false, true);
    }
  }
}

}  // namespace keyroute::gui
