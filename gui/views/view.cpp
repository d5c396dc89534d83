#include "gui/views/view.hpp"

#include <array>

namespace keyroute::gui {

std::span<const ViewEntry> allViews() {
  static constexpr std::array<ViewEntry, 9> kViews{{
      {"key", "Key", "Where does each client send it?", Icon::Key, createKeyView},
      {"distribution", "Distribution", "Who wrote it, and what would move?", Icon::Bars, createDistributionView},
      {"group-id", "Group id", "What is in these 64 bits?", Icon::Bits, createGroupIdView, true},
      {"policy", "Policy", "Which layer sets each field?", Icon::Layers, createPolicyView, true},
      {"autoscale", "Autoscale", "What will it do under load?", Icon::Wave, createAutoscaleView, true},
      {"route", "Route", "Where does this message go?", Icon::Route, createRouteView, true},
      {"consumers", "Consumers", "Which topics share a connection?", Icon::Consumers, createConsumersView, true},
      {"file", "File", "Is it sound, and what changed?", Icon::File, createFileView},
      {"cluster", "Cluster", "Which topics are broken?", Icon::Layers, createClusterView},
  }};
  return kViews;
}

}  // namespace keyroute::gui
