#pragma once

#include <span>
#include <string>

#include <keyroute/evidence/inputs/reading.hpp>

namespace keyroute::native {

/// Sorts files and folders, at any depth, into dumps and log segments. A file that is named and is not a broker's is
/// taken for a dump. Fails if a path cannot be read, or none holds anything.
[[nodiscard]] Result<inputs::Found> findSources(std::span<const std::string> paths);

/// Reads segments from disk, keeping the last one open.
[[nodiscard]] logs::ReadAt segmentFiles();

}  // namespace keyroute::native
