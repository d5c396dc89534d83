#include "gui/widgets/theme.hpp"

#include <algorithm>
#include <array>

namespace keyroute::gui {
namespace {

struct Shades {
  std::uint32_t light;
  std::uint32_t dark;
};

// In the order of `Ink`.
constexpr std::array<Shades, 17> kPalette{{
    {0x14181f, 0xe9ecf1},  // Text
    {0x566070, 0xa0aab9},  // Muted
    {0x868f9d, 0x707a8b},  // Faint
    {0xf6f7f9, 0x0f1217},  // Page
    {0xedeff3, 0x0a0c10},  // Sidebar
    {0xffffff, 0x171b22},  // Card
    {0xf1f3f6, 0x1f242e},  // Sunken
    {0xdde1e7, 0x2b323e},  // Border
    {0x2b68e0, 0x6a9cff},  // Partition
    {0x0a8076, 0x3cc7b7},  // Topic
    {0x7847d6, 0xb18cff},  // Stream
    {0x4f6b85, 0x94b0c9},  // Shard
    {0xe0560b, 0xff9052},  // Hot
    {0xc2318f, 0xf272c0},  // Moved
    {0x1a7f45, 0x4cc882},  // Good
    {0x9c6400, 0xf0b429},  // Caution
    {0xcf2d3a, 0xff7078},  // Fault
}};

bool darkTheme = false;

void applyMetrics(ImGuiStyle& style) {
  style.WindowPadding = {12, 10};
  style.FramePadding = {10, 6};
  style.ItemSpacing = {8, 8};
  style.WindowBorderSize = 0;
  style.FrameBorderSize = 1;
  style.WindowRounding = style.PopupRounding = 8;
  style.FrameRounding = style.ScrollbarRounding = kRounding;
  style.DisabledAlpha = 0.4F;
  // With textured lines off, only glyphs use the atlas, which is how `snapGlyphs` tells them.
  style.AntiAliasedLinesUseTex = false;
  style.CircleTessellationMaxError = 0.1F;
}

}  // namespace

bool isSmallWindow() {
  constexpr ImVec2 kLeastForSidebar(900, 550);
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  return size.x < kLeastForSidebar.x || size.y < kLeastForSidebar.y;
}

void applyTheme(bool dark) {
  darkTheme = dark;
  ImGuiStyle& style = ImGui::GetStyle();
  applyMetrics(style);
  const auto set = [&](ImGuiCol slot, Ink ink, float alpha = 1) {
    style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(colour(ink, alpha));
  };
  set(ImGuiCol_Text, Ink::Text);
  set(ImGuiCol_TextDisabled, Ink::Faint);
  set(ImGuiCol_WindowBg, Ink::Page);
  set(ImGuiCol_ChildBg, Ink::Page, 0);
  set(ImGuiCol_PopupBg, dark ? Ink::Sunken : Ink::Card);
  set(ImGuiCol_Border, Ink::Faint, 0.45F);
  set(ImGuiCol_FrameBg, dark ? Ink::Page : Ink::Card);
  set(ImGuiCol_ScrollbarBg, Ink::Page, 0);
  set(ImGuiCol_ScrollbarGrab, Ink::Faint, 0.45F);
  set(ImGuiCol_ScrollbarGrabHovered, Ink::Faint, 0.7F);
  set(ImGuiCol_ScrollbarGrabActive, Ink::Faint);
  set(ImGuiCol_TextSelectedBg, Ink::Partition, 0.3F);
  set(ImGuiCol_NavHighlight, Ink::Text);
  style.Colors[ImGuiCol_ModalWindowDimBg] = {0, 0, 0, 0.45F};
}

bool isDarkTheme() { return darkTheme; }

ImU32 colour(Ink ink, float alpha) {
  const Shades shades = kPalette[static_cast<std::size_t>(ink)];
  const std::uint32_t rgb = darkTheme ? shades.dark : shades.light;
  return IM_COL32(rgb >> 16U, (rgb >> 8U) & 0xffU, rgb & 0xffU, static_cast<unsigned>(alpha * 255));
}

Ink inkOf(Tone tone) {
  constexpr std::array kInks{Ink::Muted, Ink::Good, Ink::Caution, Ink::Fault};
  return kInks[static_cast<std::size_t>(tone)];
}

Tone toneOf(Severity severity) {
  constexpr std::array kTones{Tone::Neutral, Tone::Caution, Tone::Fault, Tone::Good, Tone::Caution, Tone::Fault};
  return kTones[static_cast<std::size_t>(severity)];
}

Tone toneOf(const Findings& findings) {
  Tone gravest = Tone::Good;
  for (const Finding& finding : findings) {
    gravest = std::max(gravest, toneOf(finding.severity));
  }
  return gravest;
}

}  // namespace keyroute::gui
