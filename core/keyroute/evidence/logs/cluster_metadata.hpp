#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <keyroute/evidence/logs/storage.hpp>

namespace keyroute::logs {

/// A KRaft broker keeps the whole cluster's metadata in this folder, beside its own partitions.
inline constexpr std::string_view kMetadataTopic = "__cluster_metadata";

struct TopicFacts {
  std::uint32_t partitions = 0;
  std::optional<std::string> cleanupPolicy;  ///< Only if the topic sets its own.
};

/// Every topic that exists at the end of the metadata log. `snapshot` is the newest, with the offset at which it ends.
/// Empty if any of it cannot be read, since a lost record may have changed a count.
[[nodiscard]] std::map<std::string, TopicFacts> readClusterMetadata(const Copy& log,
                                                                    const std::optional<Segment>& snapshot,
                                                                    const ReadAt& read);

}  // namespace keyroute::logs
