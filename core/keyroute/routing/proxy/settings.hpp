#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/json/reader.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/clients/partition/partitioner.hpp>

/// The routing file's `proxy` section.
namespace keyroute::proxy {

/// The HTTP service behind the filter, if the filter is to read its produce requests.
enum class Ingress : std::uint8_t { None, Confluent, Strimzi, Redpanda, Iggy, Karapace };

enum class KeylessRule : std::uint8_t { RoundRobin, Sticky };
enum class Explain : std::uint8_t { Never, OnRequest, Always };

/// A place in a request where one field of a message may stand.
struct Source {
  enum class Kind : std::uint8_t { Header, Query, Path, Json, CloudEvent };

  Kind kind = Kind::Header;
  /// A header in lower case, a query parameter or a CloudEvents attribute.
  std::string name;
  /// The tokens of a JSON pointer, or the segments of a path, where an empty one matches anything.
  std::vector<std::string> steps;
  /// Which segment of the path holds the value.
  std::size_t capture = 0;
};

enum class Field : std::uint8_t { Topic, Markers, Key, Partition };
inline constexpr std::array<std::string_view, 4> kFieldNames{"topic", "markers", "key", "partition"};

struct Settings {
  /// Reads each field from `x-message-<field>`.
  Settings();

  bool shadow = false;
  Ingress ingress = Ingress::None;
  std::vector<std::string> pathPrefix;  ///< The segments before an ingress's own paths.
  /// By `Field`. The first source that has a value gives it.
  std::array<std::vector<Source>, kFieldNames.size()> sources;
  const keys::KeyFormat* keyFormat = nullptr;  ///< Null takes keys as they come.
  bool allowExplicitPartition = true;
  /// Unset leaves an ingress's keyless records to it, and is round robin otherwise.
  std::optional<KeylessRule> keyless;
  std::uint32_t stickyBytes = 16'384;
  bool refuseMixedBatch = false;
  bool refuseUnknownKey = false;
  /// What places keys without the filter. Null is the ingress's own default.
  const partition::Partitioner* baseline = nullptr;
  Explain explain = Explain::Never;
  std::uint32_t maxBodyBytes = 1'048'576;
  std::uint32_t bodyTimeoutMs = 30'000;

  [[nodiscard]] const std::vector<Source>& sourcesOf(Field field) const {
    return sources[static_cast<std::size_t>(field)];
  }
  /// True if the headers of some request may have to wait for its body, which not every host allows.
  [[nodiscard]] bool holdsHeaders() const;
};

/// Problems go to the reader. A missing section gives the defaults.
[[nodiscard]] Settings readSettings(json::Reader& reader, json::Node section);

}  // namespace keyroute::proxy
