#pragma once

#include <cstddef>

#include "gui/views/view.hpp"

/// Getting a finding out of the app: as text, as Markdown, or as the audit's HTML page.
namespace keyroute::gui {

[[nodiscard]] float passOnWidth();
/// A menu for the finding at the top of a view.
void passOnMenu(Workspace& workspace, const Summary& summary);

/// The first few findings, each with its fix and a menu that copies it. `list` tells their menus from others'.
void findingsToPassOn(Workspace& workspace, std::string_view list, std::string_view subject, const Findings& findings,
                      std::size_t most);

}  // namespace keyroute::gui
