#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gui/widgets/icons.hpp"
#include "gui/widgets/layout.hpp"

/// A control's name is its identity for ImGui and for tests, so names within a view differ.
namespace keyroute::gui {

enum class Emphasis : std::uint8_t { Quiet, Normal, Primary };

/// A blank area for the pointer and the keyboard, on which a control is painted.
struct Pressable {
  ImRect rect;
  bool pressed = false;
  bool hovered = false;
};
Pressable pressable(std::string_view name, ImVec2 size, std::string_view value = {});

[[nodiscard]] float buttonWidth(std::string_view name, Icon icon = Icon::None);
bool button(std::string_view name, Icon icon = Icon::None, Emphasis emphasis = Emphasis::Normal);
/// Shows its name on hover.
bool iconButton(std::string_view name, Icon icon, bool enabled = true, float size = kControlHeight);

/// One row of a list or a menu, as wide as there is room.
struct ListRow {
  std::string_view text;
  std::string_view detail;  ///< At the right.
  Icon icon = Icon::None;
  Ink iconInk = Ink::Muted;
  float indent = 0;
  bool selected = false;
};
inline constexpr float kListRowHeight = 30;
bool listRow(const ListRow& row, float height = kListRowHeight);

/// A few choices side by side. Gives the one that was clicked.
std::optional<std::size_t> segmented(std::span<const std::string_view> choices, std::size_t current);

/// Opens below the last item. End it with `ImGui::EndPopup` if it gives true.
bool beginMenu(const char* id, bool open, float width);

struct Choices {
  std::size_t count = 0;
  std::function<ListRow(std::size_t)> row;
};
/// A long list gets a search field.
std::optional<std::size_t> dropdown(std::string_view name, std::string_view current, const Choices& choices,
                                    float width);

bool slider(std::string_view name, std::int64_t& value, std::int64_t least, std::int64_t most, float width);

struct FieldLook {
  float width = 0;  ///< 0 takes all the room.
  std::string_view hint;
  bool invalid = false;
  bool compact = false;
  Ink ink = Ink::Text;
  bool verbatim = false;  ///< A paste keeps its tabs and other control characters.
  bool secret = false;    ///< It is not shown, and cannot be copied.
};
bool textField(std::string_view name, std::string& text, const FieldLook& look = {});

bool textArea(std::string_view name, std::string& text, float height);

/// A copied line often brings its line end along, which is no part of the value.
[[nodiscard]] std::string_view withoutLineEnd(std::string_view pasted);

[[nodiscard]] ImGuiID idOfControl(std::string_view name);

}  // namespace keyroute::gui
