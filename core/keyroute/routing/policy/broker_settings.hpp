#pragma once

#include <cstdint>
#include <string_view>

#include <keyroute/base/json/reader.hpp>
#include <keyroute/base/time.hpp>

namespace keyroute::policy {

/// The routing file's section for `scalableTopic…` keys of broker.conf that are no policy field.
inline constexpr std::string_view kBrokerSection = "pulsarBroker";
inline constexpr std::string_view kBrokerKeyPrefix = "scalableTopic";

/// How a broker paces the controller. No namespace or topic can override these.
struct BrokerSettings {
  std::int64_t tickMs = kMinuteMs;  ///< At 0 or below there is no tick.
  std::int64_t reportIntervalMs = 10 * kSecondMs;
  double reportChangeThreshold = 0.25;
};

/// Reads that section, which may be missing. Other `scalableTopic…` keys are let through: see `policyFindings`.
[[nodiscard]] BrokerSettings readBrokerSettings(json::Reader& reader, json::Node section);

/// True for the three keys behind `BrokerSettings`.
[[nodiscard]] bool isModelledBrokerKey(std::string_view key);

}  // namespace keyroute::policy
