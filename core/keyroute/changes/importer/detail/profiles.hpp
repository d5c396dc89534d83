#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace keyroute::importer::detail {

/// Evaluates a Spring profile expression such as `prod & !(eu | us)`. Nothing if it is malformed.
/// With no active profile, `default` is active.
[[nodiscard]] std::optional<bool> matchesProfiles(std::string_view expression, std::span<const std::string> active);

}  // namespace keyroute::importer::detail
