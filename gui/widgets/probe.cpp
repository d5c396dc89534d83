#include "gui/widgets/probe.hpp"

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/document.hpp>

namespace keyroute::gui::probe {
namespace {

/// Each text is a run of JSON members or elements, with a comma before every one.
struct Recording {
  bool enabled = false;
  std::string items;
  std::string series;
  std::string facts;
} recording;

std::string_view withoutFirstComma(std::string_view run) { return run.substr(run.empty() ? 0 : 1); }

void addItem(std::string_view role, std::string_view label, const ImRect& rect, std::string_view value, bool focused) {
  const ImRect clip = ImGui::GetCurrentWindow()->ClipRect;
  const bool cut = rect.Min.x < clip.Min.x - 1 || rect.Max.x > clip.Max.x + 1;
  recording.items +=
      fmt::format(R"(,{{"role":"{}","label":{},"value":{},"rect":[{},{},{},{}],"visible":{},"cut":{},"focused":{}}})",
                  role, json::quote(printable(label)), json::quote(printable(value)), int(rect.Min.x), int(rect.Min.y),
                  int(rect.GetWidth()), int(rect.GetHeight()), clip.Contains(rect.GetCenter()), cut, focused);
}

}  // namespace

void enable() { recording.enabled = true; }

bool enabled() { return recording.enabled; }

void beginFrame() { recording = {recording.enabled}; }

void item(std::string_view role, std::string_view label, const ImRect& rect, std::string_view value) {
  if (recording.enabled) {
    addItem(role, label, rect, value, false);
  }
}

void lastItem(std::string_view role, std::string_view label, std::string_view value) {
  if (recording.enabled) {
    addItem(role, label, {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}, value, ImGui::IsItemFocused());
  }
}

void series(std::string_view name, std::span<const std::uint64_t> values) {
  if (recording.enabled) {
    recording.series += fmt::format(",{}:[{}]", json::quote(name), fmt::join(values, ","));
  }
}

void fact(std::string_view name, std::string_view value) {
  if (recording.enabled) {
    recording.facts += fmt::format(",{}:{}", json::quote(name), json::quote(value));
  }
}

std::string report(std::uint64_t frames, std::uint64_t strokes, bool settled) {
  const ImVec2 pointer = ImMax(ImGui::GetIO().MousePos, {-1, -1});
  return fmt::format(R"({{"frames":{},"strokes":{},"pointer":[{},{}],"settled":{},"items":[{}],"series":{{{}}}{}}})",
                     frames, strokes, int(pointer.x), int(pointer.y), settled, withoutFirstComma(recording.items),
                     withoutFirstComma(recording.series), recording.facts);
}

}  // namespace keyroute::gui::probe
