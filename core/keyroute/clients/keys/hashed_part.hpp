#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace keyroute::keys {

/// The part of each key that a producer hashes in place of the whole.
struct HashedPart {
  enum class Rule : std::uint8_t {
    WithoutWindow,             ///< Kafka Streams' windowed key: 8 bytes of start time follow the key.
    WithoutWindowAndSequence,  ///< A window store's changelog: and then 4 bytes of sequence number.
    WithoutSession,            ///< A session's end and start, 8 bytes each.
    BeforeSeparator,
    AfterSeparator,
    JsonField,
  };

  Rule rule = Rule::BeforeSeparator;
  char separator = ':';
  std::uint32_t occurrence = 0;  ///< Which separator, from 1. The last is 0.
  std::string field;             ///< A member of the key, or of its payload in Connect's envelope.

  /// A slice of `key`: all of it if it has no such part.
  [[nodiscard]] std::string_view of(std::string_view key) const;

  friend bool operator==(const HashedPart&, const HashedPart&) = default;
};

/// The parts that most of these keys have. No two cut them alike.
[[nodiscard]] std::vector<HashedPart> plausibleParts(std::span<const std::string_view> keys);

/// By `HashedPart::Rule`. Stable, in kebab case.
inline constexpr std::array<std::string_view, 6> kHashedPartRules{"streams-window",  "streams-window-changelog",
                                                                  "streams-session", "before-separator",
                                                                  "after-separator", "json-field"};

[[nodiscard]] std::string_view ruleName(HashedPart::Rule rule);

/// Such as `the text before the first ":"`.
[[nodiscard]] std::string describe(const HashedPart& part);

}  // namespace keyroute::keys
