#pragma once

#include <string_view>

#include "gui/views/view.hpp"

/// What a view shows in place of its figures when the file that they are about is not open.
namespace keyroute::gui {

/// Asks for the file. True if the user chose `instead`, the name of a button that is left out when empty.
bool askForFile(Workspace& workspace, std::string_view name, std::string_view instead = {});

/// The headline that goes with it.
[[nodiscard]] Summary waitingFor(std::string_view name, std::string command);

/// Asks for the document's state file.
Summary askForState(Workspace& workspace, std::string command);

/// Says whether a scalable topic's segments are the live ones.
void showSegmentSource(const Document& document, std::string_view topicFullName);

}  // namespace keyroute::gui
