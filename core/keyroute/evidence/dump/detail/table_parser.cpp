#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/parser.hpp>

namespace keyroute::dump::detail {
namespace {

/// An opening quote with no partner this near is just a character.
constexpr std::size_t kQuotedCellBytes = 4 * limits::kMiB;
/// Cells past this many stay joined to the last.
constexpr std::size_t kMostCells = 65'536;

struct TableHeader {
  std::string line;
  std::string delimiter;
  std::vector<Column> columns;

  [[nodiscard]] std::optional<std::size_t> find(Column column) const {
    const auto found = std::ranges::find(columns, column);
    return found == columns.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - columns.begin()));
  }
  /// A column that spells the key's bytes beats one that shows it as text.
  [[nodiscard]] std::optional<Column> keyColumn() const {
    for (const Column column : {Column::KeyHex, Column::KeyBase64, Column::Key}) {
      if (find(column)) {
        return column;
      }
    }
    return std::nullopt;
  }
};

/// The line as a header, under the delimiter that gives the most known names.
std::optional<TableHeader> readTableHeader(std::string_view line) {
  std::optional<TableHeader> best;
  std::ptrdiff_t mostKnown = 0;
  for (const char delimiter : std::string_view("\t,;|")) {
    TableHeader header{std::string(line), std::string(1, delimiter), {}};
    const std::vector<std::string_view> names = split(line, delimiter);
    for (std::string_view name : names) {
      name = trim(name);
      const bool quoted = name.size() >= 2 && name.starts_with('"') && name.ends_with('"');
      header.columns.push_back(columnNamed(quoted ? name.substr(1, name.size() - 2) : name));
    }
    if (names.size() > 1 &&
        std::all_of(names.begin() + 1, names.end(), [](auto name) { return name.starts_with(' '); })) {
      header.delimiter += ' ';
    }
    const auto known = std::ssize(names) - std::ranges::count(header.columns, Column::Other);
    if (known > mostKnown && (names.size() > 1 || header.keyColumn())) {
      mostKnown = known;
      best = std::move(header);
    }
  }
  return best;
}

class TableParser final : public Parser {
 public:
  TableParser(Output& output, TableHeader header)
      : Parser(output),
        header_(std::move(header)),
        keyColumn_(header_.keyColumn().value_or(Column::Key)),
        fromRedpanda_(header_.line.starts_with("timestamp,partitionID,offset,key,value")) {
    output.summary().source = header_.delimiter.starts_with('\t') && header_.columns.size() > 1 ? "TSV" : "CSV";
    if (fromRedpanda_) {
      output.summary().source = "Redpanda Console CSV";
    }
    for (std::size_t i = header_.columns.size(); i-- > 0;) {
      positions_[static_cast<std::size_t>(header_.columns[i])] = i;
    }
  }

  std::size_t parse(std::string_view text, bool atEnd) override {
    std::string_view rest = text;
    while (takeRow(rest, atEnd)) {
    }
    return text.size() - rest.size();
  }

 private:
  struct Cell {
    std::string_view text;  ///< Inside its quotes, where each quote is still doubled.
    bool quoted = false;
  };

  /// False when more text is needed.
  bool takeRow(std::string_view& text, bool atEnd) {
    std::string_view rest = text;
    const auto first = takeWholeLine(rest, atEnd);
    if (!first) {
      return false;
    }
    const std::string_view row = withoutReturn(*first);
    // Files joined end to end repeat the header. Under a single column, that word may as well be a key.
    if (row == header_.line && (!pastHeader_ || header_.columns.size() > 1)) {
      pastHeader_ = true;
    } else if (!pastHeader_) {
      output().reject(line(), row, "the row stands above the header");
    } else if (!isToolMessage(row)) {
      rest = text;
      if (!splitRow(rest, atEnd)) {
        return false;
      }
      readRow();
    }
    passLines(static_cast<std::uint64_t>(std::ranges::count(text.substr(0, text.size() - rest.size()), '\n')));
    text = rest;
    return true;
  }

  /// The length, with its quotes, of the quoted cell that starts `text`; 0 if there is none; nothing if undecided.
  [[nodiscard]] std::optional<std::size_t> quotedLength(std::string_view text, bool atEnd) const {
    if (fromRedpanda_ || !text.starts_with('"')) {
      return 0;
    }
    const std::string_view near = text.substr(0, kQuotedCellBytes);
    std::size_t quote = near.find('"', 1);
    while (quote != std::string_view::npos && near.substr(quote).starts_with("\"\"")) {
      quote = near.find('"', quote + 2);
    }
    if (quote == std::string_view::npos) {
      return atEnd || near.size() == kQuotedCellBytes ? std::optional<std::size_t>(0) : std::nullopt;
    }
    const std::string_view after = text.substr(quote + 1);
    if (!atEnd && after.size() < 2 && after != "\n") {
      return std::nullopt;
    }
    const bool ends = after.empty() || after.starts_with('\n') || after.starts_with("\r\n") ||
                      (header_.columns.size() > 1 && after.starts_with(header_.delimiter));
    return ends ? quote + 1 : 0;
  }

  bool splitRow(std::string_view& text, bool atEnd) {
    cells_.clear();
    std::size_t lineBytes = 0;  // Left of the current line, with its LF.
    while (true) {
      const auto quoted = quotedLength(text, atEnd);
      if (!quoted) {
        return false;
      }
      if (lineBytes <= *quoted) {
        const std::size_t end = text.find('\n', *quoted);
        if (end == std::string_view::npos && !atEnd) {
          return false;
        }
        lineBytes = std::min(end, text.size()) + 1;
      }
      const std::string_view row = withoutReturn(text.substr(0, lineBytes - 1));
      const bool splits = header_.columns.size() > 1 && cells_.size() < kMostCells;
      const std::size_t end = splits ? row.find(header_.delimiter, *quoted) : std::string_view::npos;
      cells_.push_back(*quoted > 0 ? Cell{row.substr(1, *quoted - 2), true} : Cell{row.substr(0, end)});
      if (end == std::string_view::npos) {
        text.remove_prefix(std::min(lineBytes, text.size()));
        return true;
      }
      text.remove_prefix(end + header_.delimiter.size());
      lineBytes -= end + header_.delimiter.size();
    }
  }

  [[nodiscard]] std::optional<std::size_t> position(Column column) const {
    return positions_[static_cast<std::size_t>(column)];
  }

  /// `shift` is how many delimiters an unquoted value holds, which pushes the later columns along.
  [[nodiscard]] std::optional<Cell> cell(Column column, std::size_t shift) const {
    const auto own = position(column);
    if (!own) {
      return std::nullopt;
    }
    const std::size_t index = *own + (*own > position(Column::Value).value_or(*own) ? shift : 0);
    return index < cells_.size() ? std::optional(cells_[index]) : std::nullopt;
  }

  /// The one shift under which the row's numbers are numbers.
  [[nodiscard]] std::optional<std::size_t> findShift(std::size_t extra) const {
    const auto numeric = [&](Column column, std::size_t shift) {
      const auto found = cell(column, shift);
      return !found || parseInteger<std::uint64_t>(trim(found->text));
    };
    std::optional<std::size_t> fitting;
    for (std::size_t shift = position(Column::Headers) > position(Column::Value) ? 0 : extra; shift <= extra; ++shift) {
      if (numeric(Column::Partition, shift) && numeric(Column::Offset, shift)) {
        if (fitting && position(keyColumn_) > position(Column::Value)) {
          return std::nullopt;
        }
        fitting = shift;
      }
    }
    return fitting;
  }

  void readRow() {
    const std::size_t width = header_.columns.size();
    while (cells_.size() > width && cells_.back().text.empty()) {
      cells_.pop_back();
    }
    if (std::ranges::all_of(cells_, [](const Cell& cell) { return cell.text.empty(); }) ||
        (cells_.size() == 1 && width > 1 && isBlank(cells_.front().text))) {
      return;
    }
    const bool tooWide = cells_.size() > width;
    const auto shift = tooWide ? findShift(cells_.size() - width) : 0;
    const std::size_t needed =
        std::max(position(keyColumn_).value_or(0) + 2, position(Column::Partition).value_or(0) + 2);
    if (!shift || (tooWide && !position(Column::Value)) || cells_.size() < std::min(needed, width)) {
      output().broken(line(),
                      fmt::format("the row has {} where the header has {}", counted(cells_.size(), "cell"), width));
      return;
    }
    Record& record = output().start(line());
    if (const auto partition = cell(Column::Partition, *shift)) {
      record.partition = readPartition(partition->text);
      if (!record.partition) {
        output().broken(line(), whyNotPartition(partition->text));
        return;
      }
    }
    record.topic = trim(cell(Column::Topic, *shift).value_or(Cell{}).text);
    record.timeMs = readTime(cell(Column::Time, *shift).value_or(Cell{}).text);
    record.valueBytes = valueBytes(*shift);
    if (!record.valueBytes && !isBlank(cell(Column::ValueSize, *shift).value_or(Cell{}).text)) {
      output().remark({Severity::Warning, "dump-sizes-unread",
                       "Some value sizes are not plain numbers of bytes, and count as 0",
                       "write them without separators or units", atLine(line())});
    }
    readKey(*shift, tooWide, record);
    output().commit(!record.key && cell(Column::KeySize, *shift).value_or(Cell{}).text != "-1");
  }

  [[nodiscard]] std::optional<std::uint32_t> valueBytes(std::size_t shift) const {
    if (const auto size = cell(Column::ValueSize, shift)) {
      return readSize(size->text);
    }
    const auto value = cell(Column::Value, shift);
    if (!value) {
      return std::nullopt;
    }
    const std::string_view last = cells_[position(Column::Value).value_or(0) + shift].text;
    const std::ptrdiff_t doubledQuotes = value->quoted ? std::ranges::count(value->text, '"') / 2 : 0;
    return static_cast<std::uint32_t>(last.data() + last.size() - value->text.data() - doubledQuotes);
  }

  std::string_view unquote(const Cell& cell) {
    if (!cell.quoted || cell.text.find('"') == std::string_view::npos) {
      return cell.text;
    }
    std::string text;
    for (std::size_t i = 0; i < cell.text.size(); i += cell.text[i] == '"' ? 2 : 1) {
      text += cell.text[i];
    }
    return output().keep(std::move(text));
  }

  void readKey(std::size_t shift, bool tooWide, Record& record) {
    std::string_view key = unquote(cell(keyColumn_, shift).value_or(Cell{}));
    if (keyColumn_ == Column::Key) {
      // Redpanda Console writes each comma as a semicolon.
      record.keyLost = hasReplacementCharacter(key) || (fromRedpanda_ && key.find(';') != std::string_view::npos);
    } else if (!key.empty()) {
      Result<std::string> bytes = keyColumn_ == Column::KeyHex ? fromHex(trim(key)) : fromBase64(trim(key));
      record.keyLost = !bytes;
      if (bytes) {
        key = output().keep(std::move(*bytes));
      }
    }
    const std::string_view sizeText = cell(Column::KeySize, shift).value_or(Cell{}).text;
    const auto size = readSize(sizeText);
    // The extra delimiters may be the key's, unless its size or numbers on both sides of it say otherwise.
    const bool fenced = position(Column::Value) < position(Column::Offset) &&
                        position(Column::Offset) < position(keyColumn_) &&
                        position(keyColumn_) < position(Column::Partition);
    record.keyLost = record.keyLost || (size ? *size != key.size() : tooWide && !fenced);
    if (!key.empty() || record.keyLost || (sizeText == "0" && !fromRedpanda_)) {
      record.key = key;
    }
  }

  TableHeader header_;
  Column keyColumn_;
  bool fromRedpanda_;
  bool pastHeader_ = false;
  std::array<std::optional<std::size_t>, static_cast<std::size_t>(Column::Headers) + 1> positions_;
  std::vector<Cell> cells_;
};

}  // namespace

bool isTableHeader(std::string_view line) {
  const auto header = readTableHeader(line);
  return header && (header->keyColumn() || header->find(Column::Partition) || header->find(Column::Offset) ||
                    header->columns.front() == Column::Time);
}

Result<std::unique_ptr<Parser>> makeTableParser(Output& output, HeadLines head) {
  head = head.first(std::min<std::size_t>(head.size(), kTitleLines));
  for (const std::string_view line : head) {
    if (auto header = readTableHeader(line); header && header->keyColumn()) {
      return std::make_unique<TableParser>(output, std::move(*header));
    }
  }
  const auto header = std::ranges::find_if(head, isTableHeader);
  return fail(fmt::format("no column is named \"key\"{}",
                          header == head.end() ? " in the first lines" : " in the header " + inQuotes(*header)));
}

}  // namespace keyroute::dump::detail
