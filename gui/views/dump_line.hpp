#pragma once

#include "gui/app/dataset.hpp"
#include "gui/views/view.hpp"

namespace keyroute::gui {

/// Says where the figures come from, and offers to read a dump in another way.
/// The controls keep their places while there is no report, as when the dump is read again.
void drawDumpLine(Workspace& workspace, const analysis::Report* report, bool& choosingReading);

}  // namespace keyroute::gui
