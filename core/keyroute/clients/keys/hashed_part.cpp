#include <keyroute/clients/keys/hashed_part.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/document.hpp>
#include <keyroute/base/ranges.hpp>

namespace keyroute::keys {
namespace {

/// What comes before a suffix of this size, if that starts with a time: milliseconds leave two high bytes zero.
std::string_view beforeTimeSuffix(std::string_view key, std::size_t suffixBytes) {
  const std::size_t at = key.size() - suffixBytes;
  return key.size() > suffixBytes && key[at] == '\0' && key[at + 1] == '\0' ? key.substr(0, at) : std::string_view();
}

std::size_t findSeparator(std::string_view key, char separator, std::uint32_t occurrence) {
  std::size_t at = occurrence == 0 ? key.rfind(separator) : key.find(separator);
  for (std::uint32_t passed = 1; passed < occurrence && at != std::string_view::npos; ++passed) {
    at = key.find(separator, at + 1);
  }
  return at;
}

json::Document jsonObjectOf(std::string_view key) {
  return key.starts_with('{') ? json::Document::parse(std::string(key)).value_or(json::Document()) : json::Document();
}

json::Node fieldsOf(const json::Document& document) {
  const json::Node root = document.root();
  return root["schema"].exists() && root["payload"].isObject() ? root["payload"] : root;
}

/// A string without its quotes, or any other value as written.
std::string_view jsonFieldOf(std::string_view key, std::string_view name) {
  const json::Document document = jsonObjectOf(key);
  const json::Node value = fieldsOf(document)[name];
  if (!value.isSet() || document.text() != key) {
    return {};
  }
  const std::size_t quote = value.string() ? 1 : 0;
  return key.substr(value.offset() + quote, value.source().size() - (2 * quote));
}

/// Empty if the key has no such part.
std::string_view cutPart(const HashedPart& part, std::string_view key) {
  using enum HashedPart::Rule;
  switch (part.rule) {
    case WithoutWindow:
      return beforeTimeSuffix(key, 8);
    case WithoutWindowAndSequence:
      return beforeTimeSuffix(key, 12);
    case WithoutSession:
      return beforeTimeSuffix(key, 16);
    case JsonField:
      return jsonFieldOf(key, part.field);
    default:
      const std::size_t at = findSeparator(key, part.separator, part.occurrence);
      if (at == std::string_view::npos) {
        return {};
      }
      return part.rule == BeforeSeparator ? key.substr(0, at) : key.substr(at + 1);
  }
}

std::vector<HashedPart> partsToTry(std::string_view someKey) {
  using enum HashedPart::Rule;
  constexpr std::size_t kMostFields = 12;
  std::vector<HashedPart> parts{{.rule = WithoutWindow}, {.rule = WithoutWindowAndSequence}, {.rule = WithoutSession}};
  const json::Document document = jsonObjectOf(someKey);
  if (const json::Node fields = fieldsOf(document); fields.isObject()) {
    for (const json::Node member : fields) {
      parts.push_back({.rule = JsonField, .field = std::string(member.name())});
    }
    parts.resize(std::min(parts.size(), 3 + kMostFields));
    return parts;
  }
  for (const char separator : std::string_view(":|/#@;,._- ")) {
    for (const std::uint32_t occurrence : {1U, 2U, 0U}) {
      parts.push_back({.rule = BeforeSeparator, .separator = separator, .occurrence = occurrence});
    }
    for (const std::uint32_t occurrence : {0U, 1U}) {
      parts.push_back({.rule = AfterSeparator, .separator = separator, .occurrence = occurrence});
    }
  }
  return parts;
}

}  // namespace

std::string_view HashedPart::of(std::string_view key) const {
  const std::string_view part = cutPart(*this, key);
  return part.empty() ? key : part;
}

std::vector<HashedPart> plausibleParts(std::span<const std::string_view> keys) {
  constexpr std::size_t kKeysLookedAt = 64;
  keys = firstFew(keys, kKeysLookedAt);
  const auto object = std::ranges::find_if(keys, [](std::string_view key) { return key.starts_with('{'); });
  std::vector<HashedPart> plausible;
  std::vector<std::vector<std::string_view>> cuts;
  for (HashedPart& part : partsToTry(object == keys.end() ? std::string_view() : *object)) {
    std::vector<std::string_view> cut = collect(keys, [&](std::string_view key) { return cutPart(part, key); });
    const auto without = static_cast<std::size_t>(std::ranges::count(cut, std::string_view()));
    if (without * 3 < keys.size() && std::ranges::count(cuts, cut) == 0) {
      cuts.push_back(std::move(cut));
      plausible.push_back(std::move(part));
    }
  }
  return plausible;
}

std::string_view ruleName(HashedPart::Rule rule) { return kHashedPartRules[static_cast<std::size_t>(rule)]; }

std::string describe(const HashedPart& part) {
  using enum HashedPart::Rule;
  constexpr std::array<std::string_view, 3> kOrdinals{"last", "first", "second"};
  switch (part.rule) {
    case WithoutWindow:
      return "the key without its 8-byte Kafka Streams window";
    case WithoutWindowAndSequence:
      return "the key without its 8-byte Kafka Streams window and 4-byte sequence number";
    case WithoutSession:
      return "the key without its 16-byte Kafka Streams session";
    case JsonField:
      return "the JSON field " + inQuotes(part.field);
    default:
      return fmt::format("the text {} the {} {}", part.rule == BeforeSeparator ? "before" : "after",
                         kOrdinals[std::min<std::size_t>(part.occurrence, 2)], inQuotes({&part.separator, 1}));
  }
}

}  // namespace keyroute::keys
