#include <keyroute/hosts/proxy/scope.hpp>

#include <algorithm>

#include <keyroute/base/escape.hpp>

namespace keyroute::proxy {

Result<void> Scope::add(std::string_view prefix) {
  auto segments = ingressSegments(prefix, true);
  if (!prefix.starts_with('/') || prefix.find_first_of("*?") != std::string_view::npos || !segments) {
    return fail(inQuotes(prefix) + " is not the start of a path, like /events, without a wildcard or a query");
  }
  prefixes_.emplace_back(prefix);
  segments_.push_back(std::move(*segments));
  return {};
}

bool Scope::covers(const Request& request) const {
  const auto segments = prefixes_.empty() ? std::nullopt : ingressSegments(request.path(), true);
  return !segments || std::ranges::any_of(segments_, [&](const std::vector<std::string>& prefix) {
    return std::ranges::mismatch(prefix, *segments).in1 == prefix.end();
  });
}

}  // namespace keyroute::proxy
