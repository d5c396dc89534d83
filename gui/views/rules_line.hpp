#pragma once

#include <string_view>

#include "gui/app/workspace.hpp"

namespace keyroute::gui {

/// Names the autoscale rules in use. Under a `note` on what Pulsar 5.0 would do otherwise, it offers to add the line
/// that chooses its rules. That replaces the document's table.
void drawRulesLine(Workspace& workspace, std::string_view note);

}  // namespace keyroute::gui
