#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/autoscale/segments/metadata.hpp>
#include <keyroute/base/finding.hpp>
#include <keyroute/base/json/document.hpp>
#include <keyroute/routing/policy/override.hpp>

/// Readers of the files that a Pulsar operator has in hand. An error among the findings means "do not use the rest".
namespace keyroute::autoscale {

struct BrokerConf {
  /// For `defaults.autoScale`.
  policy::Override defaults;
  /// The other `scalableTopic…` keys with their values as JSON text, for the section `kBrokerSection`.
  std::vector<policy::Override::LaterSetting> brokerSettings;
  Findings findings;
};

/// True if a line sets a key that only a Pulsar broker has, or comments out a `scalableTopic…` one.
[[nodiscard]] bool looksLikeBrokerConf(std::string_view text);

/// Takes decoded text. Nothing of a line with another key reaches the result: such lines hold credentials.
[[nodiscard]] BrokerConf readBrokerConf(std::string_view text);

/// A response of the admin API. It does not say which namespace or topic it is about.
struct AdminJson {
  std::optional<policy::Override> autoScale;
  /// Set for a topic's metadata. Its graph belongs in the state file.
  std::optional<segments::Metadata> metadata;
  Findings findings;
};

/// True for a topic's metadata, and for an object with a field of an override.
[[nodiscard]] bool looksLikeAdminJson(json::Node root);

[[nodiscard]] AdminJson readAdminJson(json::Node root);

}  // namespace keyroute::autoscale
