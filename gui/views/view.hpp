#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <keyroute/base/brief.hpp>
#include <keyroute/hosts/share/snapshot.hpp>

#include "gui/app/settings.hpp"
#include "gui/app/workspace.hpp"
#include "gui/widgets/icons.hpp"
#include "gui/widgets/layout.hpp"

namespace keyroute::gui {

/// What the frame shows of a view above and below it.
struct Summary {
  Tone tone = Tone::Neutral;
  std::string finding;
  /// The command line that gives the same answer.
  std::string command;
  /// What else is copied with the finding. It is called in the same frame, if at all.
  std::function<Brief()> details;
  /// The audit behind it, to be saved as a page.
  std::shared_ptr<const audit::Report> report;
};

/// One page of the explorer. It holds the state of its own controls, and takes every fact and verdict from the core.
class View : Scoped {
 public:
  View() = default;
  virtual ~View() = default;

  virtual Summary draw(Workspace& workspace) = 0;
  /// Binds what a share link should carry. Never a dump's keys.
  virtual void settings(Settings& /*settings*/) {}
  /// The figures that a link should carry, where the receiver could not work them out.
  [[nodiscard]] virtual std::optional<share::Snapshot> snapshot(const Workspace& /*workspace*/) { return std::nullopt; }
  /// Offers a line that was pasted outside any field. True if the view took it.
  virtual bool paste(std::string_view /*line*/, bool /*inFront*/) { return false; }
};

struct ViewEntry {
  /// The user's question, which the views next to each other share.
  std::string_view group;
  std::string_view id;  ///< As share links name it.
  std::string_view title;
  std::string_view question;
  Icon icon = Icon::None;
  std::unique_ptr<View> (*create)() = nullptr;
  /// It shows the compiled routing file, which falls behind while the text does not load.
  bool showsTable = false;
};

/// In the order of the sidebar.
[[nodiscard]] std::span<const ViewEntry> allViews();

std::unique_ptr<View> createClusterView();
std::unique_ptr<View> createKeyView();
std::unique_ptr<View> createDistributionView();
std::unique_ptr<View> createGroupIdView();
std::unique_ptr<View> createPolicyView();
std::unique_ptr<View> createAutoscaleView();
std::unique_ptr<View> createRouteView();
std::unique_ptr<View> createConsumersView();
std::unique_ptr<View> createSubscriptionsView();
std::unique_ptr<View> createFileView();

}  // namespace keyroute::gui
