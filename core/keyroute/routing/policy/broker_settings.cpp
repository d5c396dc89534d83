#include <keyroute/routing/policy/broker_settings.hpp>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/routing/policy/fields.hpp>

namespace keyroute::policy {

namespace {

constexpr std::string_view kTickKey = "scalableTopicAutoScaleIntervalSeconds";
constexpr std::string_view kReportIntervalKey = "scalableTopicLoadReportIntervalSeconds";
constexpr std::string_view kChangeThresholdKey = "scalableTopicLoadReportRateChangeThreshold";

void checkBrokerKey(json::Reader& reader, json::Node member) {
  if (!member.name().starts_with(kBrokerKeyPrefix)) {
    reader.unknownField(member,
                        fmt::format("this section takes broker.conf keys that start with {}", kBrokerKeyPrefix));
  } else if (member.isObject() || member.isArray()) {
    reader.wrongType(member, "a string, a number, true or false");
  }
  for (const FieldInfo& field : allFields()) {
    if (field.brokerKey == member.name()) {
      reader.unknownField(member, fmt::format("set {} in defaults.autoScale", inQuotes(field.name)));
    }
  }
}

}  // namespace

BrokerSettings readBrokerSettings(json::Reader& reader, json::Node section) {
  BrokerSettings settings;
  if (!reader.map(section)) {
    return settings;
  }
  for (const json::Node member : section) {
    if (!isModelledBrokerKey(member.name())) {
      checkBrokerKey(reader, member);
    }
  }
  if (const auto seconds = reader.integer(section[kTickKey], INT32_MIN, INT32_MAX)) {
    settings.tickMs = *seconds * kSecondMs;
  }
  if (const auto seconds = reader.integer(section[kReportIntervalKey], 1, INT32_MAX)) {
    settings.reportIntervalMs = *seconds * kSecondMs;
  }
  if (const auto share = reader.number(section[kChangeThresholdKey])) {
    settings.reportChangeThreshold = *share;
    if (*share < 0) {
      reader.wrongType(section[kChangeThresholdKey], "a share of 0 or more");
    }
  }
  return settings;
}

bool isModelledBrokerKey(std::string_view key) {
  return key == kTickKey || key == kReportIntervalKey || key == kChangeThresholdKey;
}

}  // namespace keyroute::policy
