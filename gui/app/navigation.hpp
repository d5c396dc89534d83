#pragma once

#include <imgui.h>
#include <imgui_internal.h>

#include "gui/platform/platform.hpp"
#include "gui/views/view.hpp"

/// The ways to a view: a sidebar, a rail, or in a small window a menu.
namespace keyroute::gui {

/// Returns its right edge.
float drawSidebar(Workspace& workspace, Platform& platform, const ImRect& window);
/// A button that names the view in front, and opens the list of all.
void drawViewsMenu(Workspace& workspace, const ViewEntry& current, float width);
/// A row of a menu. True if it was pressed.
bool drawThemeRow(Platform& platform, float height);
/// The digits choose a view, in the order of the keyboard.
void chooseViewByKey(Workspace& workspace, ImWchar key);

}  // namespace keyroute::gui
