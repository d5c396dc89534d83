#include "gui/app/chrome.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/changes/check/report.hpp>

#include "gui/widgets/controls.hpp"
#include "gui/widgets/marks.hpp"
#include "gui/widgets/pace.hpp"

namespace keyroute::gui {
namespace {

/// Below this width of the window, the sidebar becomes a rail.
constexpr float kRoomyWindow = 1240;
constexpr float kStatusPadding = 12;
constexpr float kProgressHeight = 52;
constexpr std::size_t kShownNotices = 4;
/// Shared among the notices on show.
constexpr std::size_t kNoticeDetails = 4;

void drawLogo(ImVec2 at) {
  fill({at, at + ImVec2(28, 28)}, colour(Ink::Text), 7);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 source = at + ImVec2(8, 14);
  for (const float y : {7.5F, 20.5F, 14.F}) {
    const ImVec2 target = at + ImVec2(20.5F, y);
    list.AddBezierCubic(source, source + ImVec2(7, 0), target - ImVec2(7, 0), target, colour(Ink::Card), 1.5F);
    list.AddCircleFilled(target, 2.2F, colour(Ink::Card));
  }
  list.AddCircleFilled(source, 3.2F, colour(Ink::Card));
}

bool railItem(const ViewEntry& view, bool selected, float height) {
  const Pressable area = pressable(view.title, {roomAcross(), height});
  if (selected || area.hovered) {
    fill(area.rect, colour(Ink::Text, selected ? 0.09F : 0.05F), kRounding);
  }
  const Ink ink = selected ? Ink::Text : Ink::Muted;
  drawIcon(view.icon, area.rect.GetCenter() - ImVec2(0, 9), ink, 18);
  drawText(area.rect.GetCenter() + ImVec2(0, 2), view.title, {Font::Small, ink}, Align::Centre);
  return area.pressed;
}

void drawDocumentBadge(Workspace& workspace, bool roomy) {
  const Document& document = workspace.document;
  const Tone tone = std::max(toneOf(document.findings()), Tone::Good);
  const std::string state = check::tally(document.findings(), "no problems");
  const Pressable area = pressable("Open file", {roomAcross(), 58}, document.unsaved() ? "unsaved" : "saved");
  fill(area.rect, colour(area.hovered ? Ink::Sunken : Ink::Card), 8);
  outline(area.rect, colour(Ink::Border), 8);
  if (roomy) {
    const float room = area.rect.GetWidth() - 24;
    const float edited =
        document.unsaved() ? drawText(area.rect.GetTR() + ImVec2(-12, 31), "edited", kSmall, Align::Right) + 6 : 0;
    drawText(area.rect.Min + ImVec2(12, 9), document.name(), kStrong, Align::Left, room);
    drawIcon(iconOf(tone), area.rect.Min + ImVec2(18, 40), inkOf(tone), 12);
    drawText(area.rect.Min + ImVec2(30, 31), state, kSmall, Align::Left, room - 18 - edited);
  } else {
    const float centre = area.rect.GetCenter().x;
    drawIcon(iconOf(tone), {centre, area.rect.Min.y + 19}, inkOf(tone));
    drawText({centre, area.rect.Min.y + 32}, document.unsaved() ? "edited" : document.name(), kSmall, Align::Centre,
             area.rect.GetWidth() - 8);
    if (area.hovered) {
      tooltip(document.name(), state);
    }
  }
  if (area.pressed) {
    workspace.view = "file";
  }
}

std::span<const Notice> shownNotices(const Workspace& workspace) {
  const std::vector<Notice>& all = workspace.notices.all();
  return std::span(all).first(std::min(all.size(), kShownNotices));
}

std::size_t shownDetails(const Workspace& workspace, const Notice& notice) {
  return std::min(notice.details.size(), kNoticeDetails / shownNotices(workspace).size());
}

float noticeButtonsWidth(const Notice& notice) {
  float width = 16 + kControlHeight + (notice.details.empty() ? 0 : kControlHeight + 8);
  for (const Notice::Action& action : notice.actions) {
    width += buttonWidth(action.name) + 8;
  }
  return width;
}

std::string noticeDetails(const Workspace& workspace, const Notice& notice) {
  const std::size_t shown = shownDetails(workspace, notice);
  std::vector<std::string> lines(notice.details.begin(), notice.details.begin() + static_cast<std::ptrdiff_t>(shown));
  if (shown < notice.details.size()) {
    lines.push_back("and " + withCommas(notice.details.size() - shown) + " more, which Copy includes");
  }
  const std::size_t waiting = workspace.notices.all().size() - shownNotices(workspace).size();
  if (waiting > 0 && &notice == &shownNotices(workspace).back()) {
    lines.push_back("Dismiss a message to see " + withCommas(waiting) + " more.");
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

float noticeHeight(const Workspace& workspace, const Notice& notice, float width) {
  const float room = width - noticeButtonsWidth(notice) - kIconSize - 10;
  const auto heightOf = [&](std::string_view text, Font font) {
    return lineHeight(font) * static_cast<float>(wrapLines(text, font, room).size());
  };
  return 2 * kStatusPadding + heightOf(notice.text, Font::Body) +
         heightOf(noticeDetails(workspace, notice), Font::Small);
}

void fillStrip(const ImRect& area, Ink ink) {
  fill(area, colour(Ink::Card));
  fill(area, colour(ink, 0.09F));
  fill({area.Min, ImVec2(area.Max.x, area.Min.y + 1)}, colour(ink, 0.4F));
}

void drawProgress(Intake& intake, const ImRect& content) {
  const Intake::Progress progress = intake.progress();
  const float right = content.Max.x - buttonWidth("Cancel");
  {
    const Region region(content.Min + ImVec2(0, 8), right - kGap);
    label(progress.text);
    space(-10);
    meter(progress.share.value_or(0), Ink::Text);
  }
  moveTo({right, content.GetCenter().y - kControlHeight / 2});
  if (button("Cancel")) {
    intake.cancel();
  }
}

/// Gives what to do if the user has answered it.
std::optional<Notice::Action> drawNotice(const Workspace& workspace, const Notice& notice, const ImRect& content) {
  const float right = content.Max.x - noticeButtonsWidth(notice);
  {
    const Region region(content.Min + ImVec2(0, kStatusPadding), right);
    remark(notice.tone, notice.text, noticeDetails(workspace, notice));
  }
  moveTo({right + 16, content.Min.y + 6});
  std::optional<Notice::Action> answer;
  for (const Notice::Action& action : notice.actions) {
    answer = button(action.name) ? action : answer;
    ImGui::SameLine();
  }
  if (!notice.details.empty()) {
    if (iconButton("Copy the message", Icon::Copy)) {
      ImGui::SetClipboardText(fmt::format("{}\n{}\n", notice.text, fmt::join(notice.details, "\n")).c_str());
    }
    ImGui::SameLine();
  }
  return iconButton("Dismiss", Icon::Close) ? Notice::Action() : answer;
}

}  // namespace

float drawSidebar(Workspace& workspace, Platform& platform, const ImRect& window) {
  const bool roomy = window.GetWidth() >= kRoomyWindow;
  const float width = roomy ? 208 : 92;
  const float margin = roomy ? 12 : 7;
  fill({0, 0, width, window.Max.y + 1}, colour(Ink::Sidebar));
  fill({width - 1, 0, width, window.Max.y + 1}, colour(Ink::Border));
  drawLogo({roomy ? 20 : (width - 28) / 2, 16});
  if (roomy) {
    drawText({58, 16}, "keyroute", {Font::Headline});
  }
  const Region region({margin, roomy ? 68.F : 56.F}, width - margin - 1);
  const float railHeight = std::clamp((window.Max.y - 180) / static_cast<float>(allViews().size()) - 2, 40.F, 54.F);
  ImGui::PushID("sidebar");
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 2});
  for (const ViewEntry& view : allViews()) {
    const bool selected = view.id == workspace.view;
    if (roomy ? listRow({view.title, "", view.icon, selected ? Ink::Text : Ink::Muted, 0, selected}, 36)
              : railItem(view, selected, std::floor(railHeight))) {
      workspace.view = view.id;
    }
  }
  ImGui::PopStyleVar();

  moveTo({margin, std::max(window.Max.y - 108, ImGui::GetCursorScreenPos().y)});
  drawDocumentBadge(workspace, roomy);
  const std::string_view other = isDarkTheme() ? "Light theme" : "Dark theme";
  const Icon icon = isDarkTheme() ? Icon::Sun : Icon::Moon;
  if (!roomy) {
    ImGui::SetCursorPosX((width - kControlHeight) / 2);
  }
  if (roomy ? listRow({other, "", icon}, kControlHeight) : iconButton(other, icon)) {
    applyTheme(!isDarkTheme());
    platform.rememberTheme(isDarkTheme());
  }
  ImGui::PopID();
  return width;
}

void drawFinding(const Summary& summary, const ImRect& area) {
  const float left = area.Min.x + 34;
  const float room = area.Max.x - left;
  Font font = Font::Headline;
  std::vector<std::string_view> lines = wrapLines(summary.finding, font, room);
  for (const Font smaller : {Font::Title, Font::Strong}) {
    if (lines.size() > 2) {
      font = smaller;
      lines = wrapLines(summary.finding, font, room);
    }
  }
  if (lines.size() > 3) {
    lines[2] =
        std::string_view(summary.finding).substr(static_cast<std::size_t>(lines[2].data() - summary.finding.data()));
    lines.resize(3);
  }
  float y = std::round(area.GetCenter().y - 4 - lineHeight(font) * static_cast<float>(lines.size()) / 2);
  drawIcon(iconOf(summary.tone), {area.Min.x + 11, y + lineHeight(font) / 2}, inkOf(summary.tone), 22);
  for (const std::string_view line : lines) {
    drawText({left, y}, line, {font}, Align::Left, room);
    y += lineHeight(font);
  }
}

float statusHeight(const Workspace& workspace, const Intake& intake, float width) {
  if (intake.busy()) {
    return kProgressHeight;
  }
  float height = 0;
  for (const Notice& notice : shownNotices(workspace)) {
    height += noticeHeight(workspace, notice, width);
  }
  return height;
}

void drawStatus(Workspace& workspace, Intake& intake, const ImRect& area, const ImRect& content) {
  if (area.GetHeight() == 0) {
    return;
  }
  if (intake.busy()) {
    fillStrip(area, Ink::Muted);
    drawProgress(intake, content);
    return;
  }
  float top = area.Min.y;
  for (std::size_t i = 0; i < shownNotices(workspace).size(); ++i) {
    const Notice& notice = shownNotices(workspace)[i];
    const float bottom = top + noticeHeight(workspace, notice, content.GetWidth());
    fillStrip({area.Min.x, top, area.Max.x, bottom}, inkOf(notice.tone));
    ImGui::PushID(static_cast<int>(i));
    const std::optional<Notice::Action> answer =
        drawNotice(workspace, notice, {content.Min.x, top, content.Max.x, bottom});
    ImGui::PopID();
    top = bottom;
    if (answer) {
      workspace.notices.dismiss(i);
      if (answer->run) {
        answer->run();
      }
      return;
    }
  }
}

std::string noticeAsText(const Workspace& workspace) {
  std::string text;
  for (const Notice& notice : workspace.notices.all()) {
    const std::string details = noticeDetails(workspace, notice);
    text += (text.empty() ? "" : "\n") + notice.text + (details.empty() ? "" : "\n") + details;
  }
  return text;
}

void drawCommand(Workspace& workspace, const std::string& command, const ImRect& area, const ImRect& content) {
  fill({area.Min, area.Max + ImVec2(1, 1)}, colour(Ink::Card));
  fill({area.Min, ImVec2(area.Max.x, area.Min.y + 1)}, colour(Ink::Border));
  if (command.empty()) {
    return;
  }
  const float right = content.Max.x - buttonWidth("Copy command", Icon::Copy);
  const float top = content.GetCenter().y - lineHeight(Font::Mono) / 2;
  drawText({content.Min.x, top}, "$", {Font::Mono, Ink::Faint});
  drawText({content.Min.x + 16, top}, command, {Font::Mono, Ink::Muted}, Align::Left, right - content.Min.x - 24);
  moveTo({right, content.Min.y + 5});
  if (button("Copy command", Icon::Copy, Emphasis::Quiet)) {
    ImGui::SetClipboardText(command.c_str());
    const bool stale = workspace.document.unsaved() && command.find(workspace.fileArgument()) != std::string::npos;
    workspace.notify(
        {Tone::Good, stale ? "Copied the command. Save first, so that it reads your changes" : "Copied the command"});
  }
}

}  // namespace keyroute::gui
