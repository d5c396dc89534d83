#pragma once

#include <keyroute/base/finding.hpp>
#include <keyroute/routing/table.hpp>

namespace keyroute::routing {

/// Runs the file's own `tests`. Each expectation that does not hold gives a `test-failed` error.
[[nodiscard]] Findings runRouteTests(const Table& table);

}  // namespace keyroute::routing
