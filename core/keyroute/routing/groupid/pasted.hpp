#pragma once

#include <string_view>

#include <keyroute/routing/groupid/layout.hpp>

namespace keyroute::groupid {

struct PastedId {
  GroupId id{};
  /// The text says that it is a group id: by a label, or by `0x` and sixteen digits. A bare number may be anything.
  bool declared = false;
};

/// The id in a piece of a log or a table: `25771900951,`, `"0x500200007"` or `… group_id=25771900951 view=3`.
[[nodiscard]] Result<PastedId> findGroupId(std::string_view text);

}  // namespace keyroute::groupid
