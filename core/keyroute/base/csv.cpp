#include <keyroute/base/csv.hpp>

#include <algorithm>
#include <optional>

#include <keyroute/base/limits.hpp>

namespace keyroute {
namespace {

/// An opening quote with no partner this near is just a character.
constexpr std::size_t kQuotedCellBytes = 4 * limits::kMiB;
/// Cells past this many stay joined to the last.
constexpr std::size_t kMostCells = 65'536;

struct QuotedCell {
  std::string_view inside;
  std::size_t size = 0;  ///< With quotes and padding. 0 if the cell is not quoted.
};

/// The quoted cell that starts `text`. Nothing if only more text can tell.
std::optional<QuotedCell> quotedCell(std::string_view text, bool atEnd, const CsvDialect& dialect) {
  const auto pastPadding = [&](std::size_t from) {
    return dialect.padded ? std::min(text.find_first_not_of(' ', from), text.size()) : from;
  };
  const std::size_t open = pastPadding(0);
  if (!dialect.quotes || !text.substr(open).starts_with('"')) {
    return QuotedCell{};
  }
  const std::string_view near = text.substr(0, kQuotedCellBytes);
  std::size_t close = near.find('"', open + 1);
  while (close != std::string_view::npos && near.substr(close).starts_with("\"\"")) {
    close = near.find('"', close + 2);
  }
  if (close == std::string_view::npos) {
    return atEnd || near.size() == kQuotedCellBytes ? std::optional(QuotedCell{}) : std::nullopt;
  }
  const std::string_view after = text.substr(pastPadding(close + 1));
  if (!atEnd && after.size() < 2 && after != "\n") {
    return std::nullopt;
  }
  const bool endsCell = after.empty() || after.starts_with('\n') || after.starts_with("\r\n") ||
                        (!dialect.delimiter.empty() && after.starts_with(dialect.delimiter));
  return endsCell ? QuotedCell{text.substr(open + 1, close - open - 1), text.size() - after.size()} : QuotedCell{};
}

}  // namespace

std::string CsvCell::unescaped() const {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); i += quoted && text[i] == '"' ? 2 : 1) {
    plain += text[i];
  }
  return plain;
}

bool takeCsvRow(std::string_view& text, bool atEnd, const CsvDialect& dialect, std::vector<CsvCell>& cells) {
  cells.clear();
  std::size_t start = 0;
  std::size_t lineEnd = text.find('\n');
  while (const auto quoted = quotedCell(text.substr(start), atEnd, dialect)) {
    if (lineEnd < start + quoted->size) {
      lineEnd = text.find('\n', start + quoted->size);
    }
    if (lineEnd == std::string_view::npos && !atEnd) {
      break;
    }
    std::string_view rest = text.substr(0, lineEnd).substr(start);
    rest.remove_suffix(rest.ends_with('\r') ? 1 : 0);
    const bool splits = !dialect.delimiter.empty() && cells.size() < kMostCells;
    const std::size_t end = splits ? rest.find(dialect.delimiter, quoted->size) : std::string_view::npos;
    cells.push_back(quoted->size > 0 ? CsvCell{quoted->inside, true} : CsvCell{rest.substr(0, end)});
    if (end == std::string_view::npos) {
      text.remove_prefix(lineEnd == std::string_view::npos ? text.size() : lineEnd + 1);
      return true;
    }
    start += end + dialect.delimiter.size();
  }
  return false;
}

}  // namespace keyroute
