#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keyroute/base/result.hpp>

namespace keyroute::admin {

/// A request's path and query, decoded. Every piece is valid UTF-8.
struct Target {
  std::vector<std::string> path;
  std::vector<std::pair<std::string, std::string>> query;

  /// The first of that name.
  [[nodiscard]] std::optional<std::string_view> parameter(std::string_view name) const;
};

/// Splits before it decodes, so `%2F` stays inside its piece. One final slash is dropped.
[[nodiscard]] Result<Target> parseTarget(std::string_view text);

}  // namespace keyroute::admin
