#include <keyroute/evidence/audit/options.hpp>

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::audit {

bool Options::wants(std::string_view topic) const {
  const auto matches = [&](const std::string& pattern) { return matchesPattern(pattern, topic); };
  return ((patterns.empty() || std::ranges::any_of(patterns, matches)) && std::ranges::none_of(excluded, matches)) ||
         std::ranges::any_of(joins, [&](const JoinedTopics& join) { return std::ranges::count(join, topic) > 0; });
}

bool Options::isInShard(std::string_view topic) const {
  if (!shard) {
    return true;
  }
  const std::vector<JoinedTopics> declared = declaredJoins();
  std::set<std::string_view> joined{topic};
  for (std::size_t before = 0; std::exchange(before, joined.size()) != joined.size();) {
    for (const JoinedTopics& join : declared) {
      if (std::ranges::any_of(join, [&](const std::string& name) { return joined.contains(name); })) {
        joined.insert(join.begin(), join.end());
      }
    }
  }
  return hash::xxh32(*joined.begin()) % shard->count == shard->index;
}

std::vector<JoinedTopics> Options::declaredJoins() const {
  std::vector<JoinedTopics> all = joins;
  for (const config::Join& join : file ? file->joins : std::span<const config::Join>()) {
    JoinedTopics topics = collect(join.members, [&](const config::Join::Member& member) {
      const config::Topic* const declared = file->findTopic(member.name);
      return declared != nullptr ? declared->name : member.name;
    });
    if (!topics.empty() && std::ranges::all_of(topics, [&](const std::string& name) { return wants(name); })) {
      all.push_back(std::move(topics));
    }
  }
  return all;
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
    if (const std::string_view name = trim(piece); !name.empty()) {
      appendOnce(topics, name);
    }
  }
  if (topics.size() < 2 || topics.size() > config::Join::kMostTopics) {
    return fail(fmt::format("{} is no join: name 2 to {} different topics, as in orders,customers", inQuotes(text),
                            config::Join::kMostTopics));
  }
  return topics;
}

Result<Shard> parseShard(std::string_view text) {
  const auto index = parseInteger<std::uint32_t>(splitOnce(text, '/').first);
  const auto count = parseInteger<std::uint32_t>(splitOnce(text, '/').second);
  if (!index || !count || *index >= *count || *count > limits::kDumpTopics) {
    return fail(fmt::format("{} is no shard: give I/N with I from 0 to N - 1, as in 0/3", inQuotes(text)));
  }
  return Shard{*index, *count};
}

}  // namespace keyroute::audit
