#pragma once

#include <memory>
#include <string_view>

#include <keyroute/evidence/dump/detail/parser.hpp>
#include <keyroute/evidence/dump/format.hpp>

namespace keyroute::dump::detail {

/// The start of a dump's text.
struct Head {
  std::string_view text;
  bool isWholeFile = false;
};

/// Fails, saying what the file seems to be, when it holds no keys. A guess leaves a remark in `output`.
[[nodiscard]] Result<Format> detectFormat(Head head, Output& output);

/// True if the parser of this syntax learns its layout from the head.
[[nodiscard]] constexpr bool needsHead(Syntax syntax) { return syntax == Syntax::Console || syntax == Syntax::Table; }

[[nodiscard]] Result<std::unique_ptr<Parser>> makeParser(const Format& format, Head head, bool blankLineIsKey,
                                                         Output& output);

}  // namespace keyroute::dump::detail
