#pragma once

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/clients/partition/placement.hpp>

namespace keyroute::partition {

/// Every step from the key's bytes to its partition.
[[nodiscard]] std::vector<Step> explainFromKey(const Partitioner& partitioner, Key key, std::uint32_t partitions);

/// A key's answer in `partition --json`. Without a `chosen` client it is the default's, with all others' beside it.
[[nodiscard]] Json toJson(const Partitioner* chosen, Key key, std::uint32_t partitions, bool withSteps);
/// A row of `partition --list --json`.
[[nodiscard]] Json toJson(const Partitioner& entry);
/// `[{"stage","result","why"}]`.
[[nodiscard]] Json toJson(const std::vector<Step>& steps);

}  // namespace keyroute::partition
