#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/json/fwd.hpp>
#include <keyroute/base/json/reader.hpp>
#include <keyroute/base/layered.hpp>
#include <keyroute/routing/mapping/topic_mapping.hpp>

/// The settings that Tabellarium gives the Kafka producer of each topic class.
namespace keyroute::producer {

struct UserSetting {
  std::string value;
  json::Node node;
};

/// The routing file's `producer` section, which all classes share.
using UserSettings = std::map<std::string, UserSetting, std::less<>>;

/// Also reports settings under which the producer of a class in use would not start.
[[nodiscard]] UserSettings readProducer(json::Reader& reader, json::Node node,
                                        const std::optional<mapping::TopicMapping>& topicMapping);

/// True if a Java producer with this setting does not place keys by their murmur2 hash.
[[nodiscard]] bool replacesKeyHash(std::string_view name, std::string_view value);

struct Setting {
  Layered<std::string> layered;           ///< A secret value is the placeholder.
  std::optional<std::string> overridden;  ///< The user's value, where a stronger layer replaced it.
};

struct ClassSettings {
  mapping::TopicClass topicClass = mapping::TopicClass::Technical;
  std::map<std::string, Setting, std::less<>> settings;

  /// Empty when the setting is left to Kafka.
  [[nodiscard]] std::string_view valueOf(std::string_view name) const;
  [[nodiscard]] bool idempotent() const;
};

/// Applies the layers: class default, user, mandatory, cap. `component` is the appender's, for `client.id`.
[[nodiscard]] ClassSettings resolve(const UserSettings& user, mapping::TopicClass topicClass,
                                    std::optional<std::string_view> component = {});

/// Strongest first.
[[nodiscard]] std::vector<mapping::TopicClass> allClasses();

/// The classes that get a producer, strongest first. None without a mapping.
[[nodiscard]] std::vector<mapping::TopicClass> classesInUse(const std::optional<mapping::TopicMapping>& topicMapping);

/// Such as `class default`, or `mandatory, replacing your "1"`.
[[nodiscard]] std::string describeSource(const Setting& setting);

/// A warning for each user value that a class in use replaces, or that changes how keys are placed.
[[nodiscard]] Findings checkProducer(const UserSettings& user,
                                     const std::optional<mapping::TopicMapping>& topicMapping);

/// `{name: {"value","source","overridden"}}`.
[[nodiscard]] Json toJson(const ClassSettings& resolved);

}  // namespace keyroute::producer
