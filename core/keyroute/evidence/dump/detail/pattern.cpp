#include <keyroute/evidence/dump/detail/pattern.hpp>

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::dump::detail {
namespace {

std::optional<PatternToken::Kind> fieldForLetter(char letter) {
  using enum PatternToken::Kind;
  // The last four are rpk's: the epochs of leader and producer, a counter, and the number of headers.
  constexpr std::string_view kLetters = "pTdoKSVthksvx*eyiH";
  constexpr std::array kKinds{Partition, Time,    Time, Offset, KeySize, ValueSize, ValueSize,
                              Topic,     Headers, Key,  Value,  Value,   ProducerId};
  const std::size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? std::nullopt
                                         : std::optional(index < kKinds.size() ? kKinds[index] : Ignored);
}

/// `pattern` starts just past a percent sign.
Result<PatternToken> takeField(std::string_view& pattern) {
  const auto kind = pattern.empty() ? std::nullopt : fieldForLetter(pattern.front());
  if (!kind) {
    return fail(fmt::format(
        "%{} is not a field that can be read; those are %k %K %p %T %S %s %t %o %h, and %* for text to pass over",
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

/// As kcat does, a backslash before any other character gives that character.
char takeLiteralCharacter(std::string_view& pattern) {
  const bool escaped = pattern.size() > 1 && (pattern.starts_with("%%") || pattern.starts_with('\\'));
  const char character = pattern[escaped ? 1 : 0];
  pattern.remove_prefix(escaped ? 2 : 1);
  if (const auto byte = parseInteger<std::uint8_t>(pattern.substr(0, 2), 16); escaped && character == 'x' && byte) {
    pattern.remove_prefix(std::min<std::size_t>(pattern.size(), 2));
    return static_cast<char>(*byte);
  }
  return escaped && character == 't' ? '\t' : (escaped && character == 'r' ? '\r' : character);
}

}  // namespace

Result<std::vector<PatternToken>> compilePattern(std::string_view pattern, bool marksLines) {
  using Kind = PatternToken::Kind;
  std::vector<PatternToken> tokens;
  const auto endsWith = [&](Kind kind) { return !tokens.empty() && tokens.back().kind == kind; };
  while (!pattern.empty()) {
    if (takePrefix(pattern, "\\n") || takePrefix(pattern, "\n") || takePrefix(pattern, "\\r\\n")) {
      if (!tokens.empty()) {  // Blank lines before a record are passed over anyway.
        tokens.push_back({.kind = Kind::LineEnd});
      }
    } else if (marksLines && (tokens.empty() || endsWith(Kind::LineEnd)) && pattern.find_first_of("?*") == 0) {
      tokens.push_back(
          {.occurs = pattern.starts_with('?') ? PatternToken::Occurs::Optional : PatternToken::Occurs::Repeated});
      pattern.remove_prefix(1);
    } else if (!pattern.starts_with("%%") && takePrefix(pattern, "%")) {
      Result<PatternToken> field = takeField(pattern);
      KEYROUTE_RETURN_IF_ERROR(field);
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

std::string typedLiteral(std::string_view text) {
  std::string typed;
  for (const char character : text) {
    typed += character == '\t' ? "\\t" : std::string(character == '%' || character == '\\' ? 2 : 1, character);
  }
  return typed;
}

std::string_view fieldOf(Column column) {
  using enum Column;
  constexpr std::array kNamed{Key, Topic, Partition, Offset, Time, Value, ValueSize, Headers};
  constexpr std::string_view kFields = "%k%t%p%o%T%s%S%h%*";
  return kFields.substr(2 * static_cast<std::size_t>(std::ranges::find(kNamed, column) - kNamed.begin()), 2);
}

}  // namespace keyroute::dump::detail
