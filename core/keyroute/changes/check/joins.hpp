#pragma once

#include <optional>
#include <string>

#include <keyroute/routing/config/routing_file.hpp>

namespace keyroute::check {

/// Why two topics would put one key on different partitions. Nothing if they agree, or if one is not declared.
[[nodiscard]] std::optional<std::string> whyNotCoPartitioned(const config::RoutingFile& file, std::string_view one,
                                                             std::string_view other);

inline constexpr std::string_view kJoinRemedy =
    "give both one count and one partitioner. Existing rows stay where they are, so they must be published again";

[[nodiscard]] Findings checkJoins(const config::RoutingFile& file);

}  // namespace keyroute::check
