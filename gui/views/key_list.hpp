#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <keyroute/evidence/analysis/projection.hpp>

#include "gui/app/dataset.hpp"
#include "gui/app/workspace.hpp"

namespace keyroute::gui {

/// A card with a dump's hot keys or its split keys, to search, copy and save.
class KeyList {
 public:
  enum class Kind : std::uint8_t { Hot, Split };

  explicit KeyList(Kind kind) : kind_(kind) {}
  /// With a projection, each hot key also shows where that would put it.
  void draw(Workspace& workspace, Dataset& dataset, const analysis::Projection* projection);

 private:
  using Matches = std::vector<const analysis::KeyCount*>;

  [[nodiscard]] std::string_view noun() const { return kind_ == Kind::Hot ? "hot keys" : "split keys"; }
  const Matches& drawSearch(Workspace& workspace, const Dataset& dataset, const std::vector<analysis::KeyCount>& keys);

  Kind kind_;
  std::string search_;
  Memo<std::pair<std::uint64_t, std::string>, Matches> matches_;
};

}  // namespace keyroute::gui
