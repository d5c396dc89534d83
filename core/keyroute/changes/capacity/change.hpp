#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/routing/groupid/layout.hpp>
#include <keyroute/routing/table.hpp>

namespace keyroute::capacity {

/// A topic's highest partition or segment. If a layout admits that one, it admits all of the topic's.
struct IdInUse {
  std::string_view topic;
  groupid::Parts parts;
};

/// One for each declared topic. The names point into the table.
[[nodiscard]] std::vector<IdInUse> idsInUse(const routing::Table& table);

/// One partition under both layouts.
struct Reencoding {
  groupid::Parts parts;
  groupid::GroupId before{};
  groupid::GroupId after{};
};

struct LayoutChange {
  Severity verdict = Severity::Safe;  ///< The gravest of the findings.
  /// None if the layouts are the same. A place holds only a path, such as `layout.maxTopics`.
  Findings findings;
  std::optional<Reencoding> example;  ///< An id that changes, from those in use if possible.
};

[[nodiscard]] LayoutChange compareLayouts(const groupid::Layout& before, const groupid::Layout& after,
                                          std::span<const IdInUse> inUse = {});

}  // namespace keyroute::capacity
