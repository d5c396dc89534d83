#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace keyroute {

struct CsvCell {
  std::string_view text;  ///< Inside its quotes, where each quote is still doubled.
  bool quoted = false;

  [[nodiscard]] std::string unescaped() const;
};

struct CsvDialect {
  std::string delimiter;  ///< Empty for a table of one column.
  bool quotes = true;     ///< Off for a writer that never quotes, whose cells may start with a quote of their own.
  bool padded = false;    ///< Spaces around a quoted cell are no part of it.
};

/// Moves the first row of RFC 4180 text into `cells`. A quote that does not enclose a whole cell is just a character.
/// Returns false, and leaves `text` alone, if the row may go on past it and `atEnd` is not set.
bool takeCsvRow(std::string_view& text, bool atEnd, const CsvDialect& dialect, std::vector<CsvCell>& cells);

}  // namespace keyroute
