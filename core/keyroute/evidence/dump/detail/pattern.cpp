#include <keyroute/evidence/dump/detail/pattern.hpp>

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>

namespace keyroute::dump::detail {
namespace {

std::optional<PatternToken::Kind> fieldForLetter(char letter) {
  using enum PatternToken::Kind;
  constexpr std::string_view kLetters = "pTdoKSVthksv";
  constexpr std::array kKinds{Partition, Time,  Time,    Offset, KeySize, ValueSize,
                              ValueSize, Topic, Headers, Key,    Value,   Value};
  const std::size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? std::nullopt : std::optional(kKinds[index]);
}

bool takePrefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

/// `pattern` starts just past a percent sign.
Result<PatternToken> takeField(std::string_view& pattern) {
  const auto kind = pattern.empty() ? std::nullopt : fieldForLetter(pattern.front());
  if (!kind) {
    return fail(fmt::format("%{} is not a field that can be read; those are %k %K %p %T %S %s %t %o and %h",
                            printable(pattern.substr(0, 1))));
  }
  pattern.remove_prefix(1);
  PatternToken token{.kind = *kind};
  if (takePrefix(pattern, "{hex}")) {
    token.spelling = PatternToken::Spelling::Hex;
  } else if (takePrefix(pattern, "{base64}")) {
    token.spelling = PatternToken::Spelling::Base64;
  }
  return token;
}

char takeLiteralCharacter(std::string_view& pattern) {
  if (takePrefix(pattern, "\\t")) {
    return '\t';
  }
  const char character = pattern.front();
  pattern.remove_prefix(pattern.starts_with("%%") || pattern.starts_with("\\\\") ? 2 : 1);
  return character;
}

}  // namespace

Result<std::vector<PatternToken>> compilePattern(std::string_view pattern) {
  using Kind = PatternToken::Kind;
  std::vector<PatternToken> tokens;
  const auto endsWith = [&](Kind kind) { return !tokens.empty() && tokens.back().kind == kind; };
  while (!pattern.empty()) {
    if (takePrefix(pattern, "\\n") || takePrefix(pattern, "\n") || takePrefix(pattern, "\\r\\n")) {
      if (!tokens.empty()) {  // Blank lines before a record are passed over anyway.
        tokens.push_back({.kind = Kind::LineEnd});
      }
    } else if (!pattern.starts_with("%%") && takePrefix(pattern, "%")) {
      Result<PatternToken> field = takeField(pattern);
      if (!field) {
        return tl::unexpected(field.error());
      }
      if (!tokens.empty() && !endsWith(Kind::Literal) && !endsWith(Kind::LineEnd)) {
        return fail("the format has two fields with nothing between them");
      }
      tokens.push_back(*field);
    } else {
      if (!endsWith(Kind::Literal)) {
        tokens.emplace_back();
      }
      tokens.back().literal += takeLiteralCharacter(pattern);
    }
  }
  if (std::ranges::count(tokens, Kind::Key, &PatternToken::kind) != 1) {
    return fail("the format needs exactly one %k, for the key");
  }
  if (!endsWith(Kind::LineEnd)) {
    tokens.push_back({.kind = Kind::LineEnd});
  }
  return tokens;
}

}  // namespace keyroute::dump::detail
