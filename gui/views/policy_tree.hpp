#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <keyroute/autoscale/policyedit/edit.hpp>
#include <keyroute/autoscale/standing.hpp>

#include "gui/app/document.hpp"

namespace keyroute::gui {

/// The layers that bear on one place in the tree. Those below it are null.
struct PolicyLayers {
  const config::RoutingFile* file = nullptr;
  const config::Namespace* space = nullptr;
  const config::Topic* topic = nullptr;

  /// `name` is a topic's or a namespace's. Any other gives the defaults.
  [[nodiscard]] static PolicyLayers find(const config::RoutingFile& file, std::string_view name);
  [[nodiscard]] policy::Resolution resolve() const;
  /// Null for a layer below this place.
  [[nodiscard]] const policy::Override* overrideAt(Layer layer) const;
  [[nodiscard]] policyedit::Scope scopeAt(Layer layer) const;
  [[nodiscard]] Layer deepest() const;
};

/// The defaults, the namespaces and their topics, with a mark on each whose policy does not take effect.
class PolicyTree {
 public:
  /// `selected` holds a topic's full name, a namespace's name, or `kDefaults`.
  void draw(const Document& document, std::string& selected, float height);
  /// The full names of the topics whose policy is not valid.
  [[nodiscard]] const std::vector<std::string_view>& invalidTopics(const Document& document) {
    return health(document).invalidNames;
  }

  static constexpr std::string_view kDefaults = "/";

 private:
  struct Health {
    std::vector<autoscale::Standing> topics;
    std::vector<std::string_view> invalidNames;
    /// A namespace is also marked invalid for one of its topics.
    std::vector<autoscale::Standing> namespaces;
    autoscale::Standing defaults = autoscale::Standing::On;
  };
  struct Row {
    Layer layer = Layer::Defaults;
    std::uint32_t index = 0;
  };

  const Health& health(const Document& document);
  [[nodiscard]] std::vector<Row> listRows(const config::RoutingFile& file) const;
  void drawRow(const Document& document, Row row, std::string& selected);

  std::string filter_;
  std::set<std::string, std::less<>> folded_;
  std::uint64_t foldings_ = 0;
  Memo<std::uint64_t, Health> health_;
  Memo<std::tuple<std::uint64_t, std::string, std::uint64_t>, std::vector<Row>> rows_;
};

}  // namespace keyroute::gui
