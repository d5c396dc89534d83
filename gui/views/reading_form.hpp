#pragma once

#include "gui/app/workspace.hpp"

namespace keyroute::gui {

/// The dump's topic, format, key format and schema id. A change has the file read again.
void drawReadingForm(Workspace& workspace);

}  // namespace keyroute::gui
