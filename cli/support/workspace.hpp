#pragma once

#include <string>

#include <keyroute/autoscale/segments/state_file.hpp>
#include <keyroute/base/json/document.hpp>
#include <keyroute/routing/table.hpp>

/// Opening a routing file. All throw a `Failure` that lists every problem.
namespace keyroute::cli {

/// For commands to which a file that does not load is a finding. Throws a `Failure` only if it is not JSON.
[[nodiscard]] json::Document openJson(const std::string& path);

/// The file alone.
[[nodiscard]] config::RoutingFile openRoutingFile(const std::string& path);

/// The state file beside the routing file at `path`. Empty if there is none.
[[nodiscard]] segments::State openState(const std::string& path);

/// Writes that file atomically. Hold a `WriteLock` from reading to writing.
void saveState(const std::string& path, const segments::State& state);

/// The file, with the live segments of the state file beside it.
[[nodiscard]] routing::Table openTable(const std::string& path);

}  // namespace keyroute::cli
