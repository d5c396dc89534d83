#pragma once

#include <string>
#include <string_view>

#include <imgui.h>
#include <imgui_internal.h>

#include "gui/app/intake.hpp"
#include "gui/platform/platform.hpp"
#include "gui/views/view.hpp"

/// The fixed parts around a view. A strip's `area` runs from edge to edge, and its `content` keeps the page's margins.
namespace keyroute::gui {

/// Returns its right edge.
float drawSidebar(Workspace& workspace, Platform& platform, const ImRect& window);

void drawFinding(const Summary& summary, const ImRect& area);

/// The strip for a file's progress or the notices. Its height is 0 when there is neither.
[[nodiscard]] float statusHeight(const Workspace& workspace, const Intake& intake, float width);
void drawStatus(Workspace& workspace, Intake& intake, const ImRect& area, const ImRect& content);
[[nodiscard]] std::string noticeAsText(const Workspace& workspace);

void drawCommand(Workspace& workspace, const std::string& command, const ImRect& area, const ImRect& content);

}  // namespace keyroute::gui
