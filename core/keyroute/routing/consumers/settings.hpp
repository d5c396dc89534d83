#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/routing/consumers/config.hpp>

/// What a topic's consumer is really given, which can be less than what Karafka groups by.
namespace keyroute::consumers {

/// A topic as one consumer group reads it.
struct Subscription {
  const Config* config = nullptr;
  std::string_view consumerGroup;
  const Topic* topic = nullptr;
};

/// False for a setting that Karafka drops, such as a producer's `linger.ms`.
[[nodiscard]] bool isConsumerSetting(std::string_view name);

using GivenSettings = std::map<std::string_view, std::string_view>;

/// After filtering and filling in, and before `group.instance.id` gets its suffix. Secret values are among them.
[[nodiscard]] GivenSettings givenSettings(const Subscription& subscription);

/// One setting that keeps two topics from sharing a connection.
struct Difference {
  std::string setting;  ///< Such as `maxMessages` or `kafka.linger.ms`.
  std::string left;     ///< Ready to show, and the placeholder for a secret.
  std::string right;
  std::string explanation;  ///< Both values, and why the difference is needless if it is.
  bool needless = false;    ///< The consumer would behave the same either way.
};

/// Every difference but the subscription group's name, with the left value first.
[[nodiscard]] std::vector<Difference> compareSettings(const Subscription& left, const Subscription& right);

}  // namespace keyroute::consumers
