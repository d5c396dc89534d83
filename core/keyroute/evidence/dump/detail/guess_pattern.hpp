#pragma once

#include <optional>
#include <string>

#include <keyroute/evidence/dump/detail/parser.hpp>

namespace keyroute::dump::detail {

struct PatternGuess {
  std::string pattern;
  /// A column gives the key's length, so the rows themselves bear the guess out.
  bool certain = false;
};

/// The `-f` format string that most of these lines follow, if they are columns of numbers and then a key.
[[nodiscard]] std::optional<PatternGuess> guessPattern(HeadLines head);

}  // namespace keyroute::dump::detail
