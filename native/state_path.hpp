#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#include <keyroute/autoscale/segments/state_file.hpp>

namespace keyroute::native {

/// The state file of a routing file. Behind a symbolic link, one that is already beside the target counts too. A new
/// one goes beside the link, where it outlives a deployment that points the link elsewhere.
[[nodiscard]] inline std::string statePathOf(const std::string& routingPath) {
  std::error_code error;
  std::string besideName = segments::statePathFor(routingPath);
  if (!std::filesystem::is_symlink(routingPath, error) || std::filesystem::exists(besideName, error)) {
    return besideName;
  }
  std::string besideTarget = segments::statePathFor(std::filesystem::canonical(routingPath, error).string());
  return !error && std::filesystem::exists(besideTarget, error) ? besideTarget : besideName;
}

}  // namespace keyroute::native
