#pragma once

#include <keyroute/hosts/admin/detail/call.hpp>

namespace keyroute::admin::detail {

struct Match {
  Handler handler = nullptr;
  Permission permission = Permission::Write;
  Resource resource;
};

/// Refuses with 400, 404 or 405.
[[nodiscard]] OrRefusal<Match> matchRoute(const Request& request);

}  // namespace keyroute::admin::detail
