#pragma once

#include <imgui.h>
#include <imgui_internal.h>

/// What a dragging finger does. The platform tells a drag from a tap, and calls these between frames.
namespace keyroute::gui {

/// A finger that moves sideways from the last item works it, as a held mouse would.
void takeSidewaysDrags();

/// Takes hold of the list or page at this point. True if a control there takes sideways drags.
bool beginDrag(ImVec2 point);
/// Scrolls what is held, or at its end what lies around it. False if nothing can go further.
bool scrollHeld(ImGuiAxis axis, float pixels);

}  // namespace keyroute::gui
