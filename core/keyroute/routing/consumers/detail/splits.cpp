#include <keyroute/routing/consumers/detail/splits.hpp>

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/name_index.hpp>

namespace keyroute::consumers::detail {
namespace {

/// The most similar group is looked for among this many, and only for this many, so that time stays linear.
constexpr std::size_t kSimilarGroups = 32;

Subscription subscriptionOf(const Config& config, const SubscriptionGroup& group) {
  return {&config, group.consumerGroup, group.topics.front()};
}

/// Equal for groups whose consumers behave alike. A match is only a candidate, which `splitFrom` confirms.
auto behaviourOf(const Config& config, const SubscriptionGroup& group) {
  std::uint64_t settings = 0;
  for (const auto& [name, value] : givenSettings(subscriptionOf(config, group))) {
    settings += tableHash(name) * (tableHash(value) | 1U);
  }
  const Topic& topic = *group.topics.front();
  return std::tuple(settings, topic.polling.maxMessages, topic.polling.maxWaitTime, topic.connections,
                    topic.subscriptionGroup.value_or(""));
}

Difference nameDifference(const Topic& topic, const Topic& earlier) {
  const auto show = [](const Topic& of) { return of.subscriptionGroup ? inQuotes(*of.subscriptionGroup) : "unset"; };
  const bool unnamed = !topic.subscriptionGroup && !earlier.subscriptionGroup;
  return {"subscriptionGroup", show(topic), show(earlier),
          unnamed ? "a named block lies between them, and Karafka starts a new unnamed group after it"
                  : fmt::format("subscriptionGroup is {} against {}", show(topic), show(earlier)),
          unnamed};
}

Split splitFrom(const Config& config, const std::vector<SubscriptionGroup>& groups, std::size_t index,
                std::size_t from) {
  const SubscriptionGroup& group = groups[index];
  const SubscriptionGroup& earlier = groups[from];
  Split split{from, compareSettings(subscriptionOf(config, group), subscriptionOf(config, earlier))};
  if (group.name != earlier.name) {
    split.differences.push_back(nameDifference(*group.topics.front(), *earlier.topics.front()));
  }
  split.needless = std::ranges::all_of(split.differences, &Difference::needless);
  return split;
}

Split closestSplit(const Config& config, const std::vector<SubscriptionGroup>& groups, std::size_t index,
                   std::size_t first) {
  Split best = splitFrom(config, groups, index, first);
  const std::size_t end = index - first < kSimilarGroups ? index : first;
  for (std::size_t from = first + 1; from < end && best.differences.size() > 1; ++from) {
    Split split = splitFrom(config, groups, index, from);
    if (split.differences.size() < best.differences.size()) {
      best = std::move(split);
    }
  }
  return best;
}

}  // namespace

void findSplits(const Config& config, std::vector<SubscriptionGroup>& groups) {
  std::map<decltype(behaviourOf(config, groups.front())), std::size_t> firstAlike;
  std::size_t first = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (groups[index].consumerGroup != groups[first].consumerGroup) {
      first = index;
      firstAlike.clear();
    }
    const std::size_t alike = firstAlike.try_emplace(behaviourOf(config, groups[index]), index).first->second;
    if (alike != index) {
      groups[index].split = splitFrom(config, groups, index, alike);
    } else if (first != index) {
      groups[index].split = closestSplit(config, groups, index, first);
    }
  }
}

}  // namespace keyroute::consumers::detail
