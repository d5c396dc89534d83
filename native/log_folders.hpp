#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/evidence/logs/storage.hpp>

namespace keyroute::native {

/// What some paths hold, by their names and first bytes.
struct FoundSources {
  std::vector<std::string> dumps;  ///< And after them, tables of counts.
  std::map<std::string, logs::StoredTopic> topics;
  /// In the cluster's metadata, when a whole data folder was given, but without a folder here.
  std::vector<std::string> absentTopics;
  Findings remarks;
};

/// Sorts files and folders, at any depth, into dumps and log segments. A file that is named and is not a broker's is
/// taken for a dump. Throws a `FileError` if a path cannot be read, or none holds anything.
[[nodiscard]] FoundSources findSources(std::span<const std::string> paths);

/// Reads segments from disk, keeping the last one open.
[[nodiscard]] logs::ReadAt segmentFiles();

}  // namespace keyroute::native
