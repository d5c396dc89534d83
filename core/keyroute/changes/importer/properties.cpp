#include <keyroute/changes/importer/properties.hpp>

#include <optional>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/property_lines.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>

namespace keyroute::importer {
namespace {

/// Nothing for a `\u` without four hex digits.
std::optional<std::string> unescapeProperty(std::string_view text) {
  constexpr std::string_view kLetters = "tnrf";
  constexpr std::string_view kControls = "\t\n\r\f";
  std::string plain;
  Utf16Decoder units(TextEncoding::Utf16BigEndian);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escaped = text[at] == '\\';
    at += escaped ? 1 : 0;
    if (!escaped || at == text.size()) {
      plain += text.substr(at, 1);
    } else if (text[at] != 'u') {
      const std::size_t letter = kLetters.find(text[at]);
      plain += letter == std::string_view::npos ? text[at] : kControls[letter];
    } else if (const auto unit = parseInteger<std::uint16_t>(text.substr(at + 1, 4), 16);
               unit && at + 4 < text.size()) {
      units.decode(std::string{static_cast<char>(*unit >> 8U), static_cast<char>(*unit)}, plain);
      at += 4;
    } else {
      return std::nullopt;
    }
  }
  return plain;
}

}  // namespace

Result<Properties> parseProperties(std::string_view text) {
  Properties properties;
  PropertyLines lines(text);
  while (const auto entry = lines.next()) {
    const auto name = unescapeProperty(entry->name);
    const auto value = unescapeProperty(entry->value);
    if (!name || !value) {
      return fail(fmt::format("line {} of the properties has a \\u that four hex digits do not follow", entry->line));
    }
    properties[*name] = value->substr(0, value->find_last_not_of(" \t\f\r\n") + 1);
  }
  return properties;
}

Result<Properties> readPropertiesFile(std::string_view name, std::string bytes) {
  if (const std::string lower = lowerCase(name); lower.ends_with(".yml") || lower.ends_with(".yaml")) {
    return fail("--properties does not read YAML; give the values with --set");
  }
  return decodeText(std::move(bytes)).and_then([](const DecodedText& decoded) -> Result<Properties> {
    if (decoded.text.find("spring.config.activate.") != std::string::npos) {
      return fail("--properties cannot choose among documents for several profiles; give the values with --set");
    }
    return parseProperties(decoded.text);
  });
}

}  // namespace keyroute::importer
