#include <keyroute/evidence/audit/options.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/pattern.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::audit {

bool Options::wants(std::string_view topic) const {
  return patterns.empty() ||
         std::ranges::any_of(patterns, [&](const std::string& pattern) { return matchesPattern(pattern, topic); }) ||
         std::ranges::any_of(joins, [&](const JoinedTopics& join) { return std::ranges::count(join, topic) > 0; });
}

std::vector<std::string> Options::namedTopics() const {
  std::vector<std::string> named = patterns;
  std::erase_if(named, [](const std::string& pattern) { return pattern.find_first_of("*?") != std::string::npos; });
  for (const JoinedTopics& join : joins) {
    named.insert(named.end(), join.begin(), join.end());
  }
  std::ranges::sort(named);
  named.erase(std::ranges::unique(named).begin(), named.end());
  return named;
}

Result<JoinedTopics> parseJoin(std::string_view text) {
  JoinedTopics topics;
  for (const std::string_view piece : split(text, ',')) {
    if (const std::string_view name = trim(piece); !name.empty() && std::ranges::count(topics, name) == 0) {
      topics.emplace_back(name);
    }
  }
  if (topics.size() < 2 || topics.size() > config::Join::kMostTopics) {
    return fail(fmt::format("{} is no join: name 2 to {} different topics, as in orders,customers", inQuotes(text),
                            config::Join::kMostTopics));
  }
  return topics;
}

}  // namespace keyroute::audit
