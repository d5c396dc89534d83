#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/result.hpp>

namespace keyroute::dump::detail {

/// One piece of a kcat or rpk format string.
struct PatternToken {
  enum class Kind : std::uint8_t {
    Literal,
    LineEnd,
    Partition,
    Time,
    Offset,
    KeySize,
    ValueSize,
    Topic,
    Headers,
    Key,
    Value,
  };
  /// rpk's `{hex}` and `{base64}`.
  enum class Spelling : std::uint8_t { Raw, Hex, Base64 };

  Kind kind = Kind::Literal;
  Spelling spelling = Spelling::Raw;
  std::string literal;

  friend bool operator==(const PatternToken&, const PatternToken&) = default;
};

/// The result has a key, ends with a line end, and never has two fields side by side.
[[nodiscard]] Result<std::vector<PatternToken>> compilePattern(std::string_view pattern);

}  // namespace keyroute::dump::detail
