#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/result.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>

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
    ProducerId,
    Ignored,
  };
  /// rpk's `{hex}` and `{base64}`.
  enum class Spelling : std::uint8_t { Raw, Hex, Base64 };

  /// Of the line that this token starts. A line that may be missing is there if its first literal is.
  enum class Occurs : std::uint8_t { Once, Optional, Repeated };

  Kind kind = Kind::Literal;
  Spelling spelling = Spelling::Raw;
  Occurs occurs = Occurs::Once;
  std::string literal;

  friend bool operator==(const PatternToken&, const PatternToken&) = default;
};

/// The result has a key, ends with a line end, and never has two fields side by side. With `marksLines`, a `?`
/// or `*` that starts a line says how often it occurs.
[[nodiscard]] Result<std::vector<PatternToken>> compilePattern(std::string_view pattern, bool marksLines = false);

/// The text as a format string spells it.
[[nodiscard]] std::string typedLiteral(std::string_view text);

/// The field that reads a column of this name, or `%*`.
[[nodiscard]] std::string_view fieldOf(Column column);

}  // namespace keyroute::dump::detail
