#include <keyroute/evidence/audit/options.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::audit {

bool matchesPattern(std::string_view pattern, std::string_view name) {
  std::size_t at = 0;
  std::size_t star = std::string_view::npos;
  std::size_t starEnd = 0;
  for (std::size_t next = 0; next < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      star = at++;
      starEnd = next;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == name[next])) {
      ++at;
      ++next;
    } else if (star != std::string_view::npos) {
      at = star + 1;
      next = ++starEnd;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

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
