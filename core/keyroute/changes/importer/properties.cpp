#include <keyroute/changes/importer/properties.hpp>

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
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

bool isForProfiles(const Properties& document, std::span<const std::string> profiles) {
  const auto condition = document.find("spring.config.activate.on-profile");
  return condition == document.end() ||
         std::ranges::any_of(profileList(condition->second), [&](const std::string& expression) {
           return matchesProfiles(expression, profiles).value_or(false);
         });
}

class ProfileExpression {
 public:
  ProfileExpression(std::string_view text, std::span<const std::string> active) : rest_(text), active_(active) {}

  std::optional<bool> evaluate() {
    const bool matches = chain(0);
    return malformed_ || !trim(rest_).empty() ? std::nullopt : std::optional(matches);
  }

 private:
  bool take(char symbol) {
    rest_ = trim(rest_);
    const bool found = !malformed_ && rest_.starts_with(symbol);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// Operands joined by one kind of operator. The other kind is left unread, which makes the whole malformed.
  bool chain(std::size_t depth) {
    bool matches = operand(depth);
    const char joint = trim(rest_).starts_with('&') ? '&' : '|';
    while (take(joint)) {
      const bool next = operand(depth);
      matches = joint == '&' ? matches && next : matches || next;
    }
    return matches;
  }

  bool operand(std::size_t depth) {
    malformed_ = malformed_ || depth > limits::kDocumentDepth;
    if (take('!')) {
      return !operand(depth + 1);
    }
    if (take('(')) {
      const bool matches = chain(depth + 1);
      malformed_ = !take(')');
      return matches;
    }
    const std::size_t end = std::min(rest_.find_first_of("()&|!"), rest_.size());
    const std::string_view name = trim(rest_.substr(0, end));
    rest_.remove_prefix(end);
    malformed_ = malformed_ || name.empty();
    return active_.empty() ? name == "default" : std::ranges::find(active_, name) != active_.end();
  }

  std::string_view rest_;
  std::span<const std::string> active_;
  bool malformed_ = false;
};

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

Result<PropertiesFile> readPropertiesFile(std::string_view name, std::string bytes) {
  if (const std::string lower = lowerCase(name); lower.ends_with(".yml") || lower.ends_with(".yaml")) {
    return fail("--properties does not read YAML; give the values with --set");
  }
  const Result<DecodedText> decoded = decodeText(std::move(bytes));
  // As a whole first, so that a failure names the file's own line.
  const auto whole = decoded.and_then([](const DecodedText& all) { return parseProperties(all.text); });
  KEYROUTE_RETURN_IF_ERROR(whole);
  PropertiesFile file{.names = whole->size()};
  constexpr std::string_view kPrefix = "application-";
  if (name.remove_prefix(name.rfind('/') + 1); name.starts_with(kPrefix)) {
    file.profile = name.substr(0, name.rfind('.')).substr(kPrefix.size());
  }
  std::vector<std::string> documents(1);
  for (std::string_view text = decoded->text; !text.empty();) {
    const std::string_view line = takeLine(text);
    if (trim(line) == "#---" || trim(line) == "!---") {
      documents.emplace_back();
    }
    documents.back().append(line).push_back('\n');
  }
  for (const std::string& document : documents) {
    file.documents.push_back(parseProperties(document).value_or(Properties()));
  }
  return file;
}

void applyProperties(std::span<const PropertiesFile> files, std::vector<std::string>& profiles, Properties& variables) {
  const auto take = [&](std::string_view profile, Properties& into) {
    for (const PropertiesFile& file : std::views::reverse(files)) {
      for (const Properties& document : std::views::reverse(file.documents)) {
        if (file.profile == profile && isForProfiles(document, profiles)) {
          into.insert(document.begin(), document.end());
        }
      }
    }
  };
  if (profiles.empty()) {
    Properties general = variables;
    take("", general);
    // Only Spring's environment could fill in a placeholder.
    const std::string& active = general["spring.profiles.active"];
    profiles = active.find('$') == std::string::npos ? profileList(active) : profiles;
  }
  std::set<std::string> named;
  std::ranges::transform(files, std::inserter(named, named.end()), &PropertiesFile::profile);
  named.erase("");
  for (const std::string& profile : std::views::reverse(profiles)) {
    take(profile, variables);
  }
  if (profiles.empty()) {
    take(named.size() == 1 ? *named.begin() : "default", variables);
  }
  take("", variables);
}

std::vector<std::string> profileList(std::string_view text) {
  std::vector<std::string> profiles;
  for (const std::string_view name : split(text, ',')) {
    if (!trim(name).empty()) {
      profiles.emplace_back(trim(name));
    }
  }
  return profiles;
}

std::optional<bool> matchesProfiles(std::string_view expression, std::span<const std::string> active) {
  return ProfileExpression(expression, active).evaluate();
}

}  // namespace keyroute::importer
