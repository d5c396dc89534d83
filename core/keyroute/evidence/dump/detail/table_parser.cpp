#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/csv.hpp>
#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/headers.hpp>
#include <keyroute/evidence/dump/detail/key_damage.hpp>
#include <keyroute/evidence/dump/detail/syntaxes.hpp>

namespace keyroute::dump::detail {
namespace {

struct TableHeader {
  std::string line;
  std::string delimiter;
  bool padded = false;  ///< Cells are filled with spaces to one width, as in a table that SQL or Markdown draws.
  std::string timeName;
  std::vector<Column> columns;
  std::array<std::optional<std::size_t>, kColumns> positions;
  Column key = Column::Other;  ///< A column that spells the key's bytes beats one that shows it as text.

  void add(Column column) {
    auto& position = positions[static_cast<std::size_t>(column)];
    position = position.value_or(columns.size());
    columns.push_back(column);
    for (const Column better : {Column::Key, Column::KeyBase64, Column::KeyHex}) {
      key = find(better) ? better : key;
    }
  }
  [[nodiscard]] std::optional<std::size_t> find(Column column) const {
    return positions[static_cast<std::size_t>(column)];
  }
  [[nodiscard]] bool hasKey() const { return key != Column::Other; }
};

/// The line as a header, under the delimiter that gives the most known names.
std::optional<TableHeader> readTableHeader(std::string_view line) {
  std::optional<TableHeader> best;
  std::ptrdiff_t mostKnown = 0;
  for (const char delimiter : std::string_view("\t,;|")) {
    TableHeader header{std::string(line), std::string(1, delimiter)};
    const std::vector<std::string_view> names = split(line, delimiter);
    for (std::string_view name : names) {
      name = trim(name);
      name = isQuoted(name) ? name.substr(1, name.size() - 2) : name;
      header.add(columnNamed(name));
      header.timeName = header.timeName.empty() && header.columns.back() == Column::Time ? name : header.timeName;
    }
    header.padded = delimiter == '|' && holds(line, " |");
    if (!header.padded && names.size() > 1 &&
        std::all_of(names.begin() + 1, names.end(), [](auto name) { return name.starts_with(' '); })) {
      header.delimiter += ' ';
    }
    const auto known = std::ssize(names) - std::ranges::count(header.columns, Column::Other);
    if (known > mostKnown && (names.size() > 1 || header.hasKey())) {
      mostKnown = known;
      best = std::move(header);
    }
  }
  return best;
}

/// A row's cells by column. Some consoles quote nothing, so a value that holds delimiters spills over several cells
/// and pushes the later columns to the right.
class TableRow {
 public:
  TableRow(const TableHeader& header, std::span<const CsvCell> cells, std::size_t spill = 0)
      : header_(&header), cells_(cells), spill_(spill) {}

  /// Lines a row that is too wide up with the header, by finding how many of its extra cells are the value's: the
  /// number that leaves numbers under the partition and the offset. Nothing if that does not settle where the key is.
  static std::optional<TableRow> realigned(const TableHeader& header, std::span<const CsvCell> cells) {
    const std::size_t extra = cells.size() - header.columns.size();
    const auto value = header.find(Column::Value);
    // A headers column further right spills too, and may own any of the extra cells.
    const std::size_t leastSpill = header.find(Column::Headers) > value ? 0 : extra;
    std::optional<TableRow> fitting;
    for (std::size_t spill = leastSpill; value && spill <= extra; ++spill) {
      const TableRow row(header, cells, spill);
      if (row.isNumberOrAbsent(Column::Partition) && row.isNumberOrAbsent(Column::Offset)) {
        if (fitting && header.find(header.key) > value) {
          return std::nullopt;
        }
        fitting = row;
      }
    }
    return fitting;
  }

  [[nodiscard]] std::optional<CsvCell> cell(Column column) const {
    const auto own = header_->find(column);
    const bool pushed = spill_ > 0 && own > header_->find(Column::Value);
    const std::size_t index = own.value_or(cells_.size()) + (pushed ? spill_ : 0);
    return index < cells_.size() ? std::optional(cells_[index]) : std::nullopt;
  }
  [[nodiscard]] std::string_view text(Column column) const { return cell(column).value_or(CsvCell{}).text; }

  [[nodiscard]] std::optional<std::uint32_t> valueBytes() const {
    const auto value = cell(Column::Value);
    if (cell(Column::ValueSize) || !value) {
      return readSize(text(Column::ValueSize));
    }
    const std::string_view last = cells_[header_->find(Column::Value).value_or(0) + spill_].text;
    const std::ptrdiff_t doubledQuotes = value->quoted ? std::ranges::count(value->text, '"') / 2 : 0;
    return static_cast<std::uint32_t>(last.data() + last.size() - value->text.data() - doubledQuotes);
  }

  /// The extra delimiters of a wide row may be the key's own, unless number columns stand on both sides of it.
  [[nodiscard]] bool keyMayBeCut() const {
    const std::array order{Column::Value, Column::Offset, header_->key, Column::Partition};
    return cells_.size() > header_->columns.size() &&
           !std::ranges::is_sorted(order, {}, [&](Column column) { return header_->find(column); });
  }

 private:
  [[nodiscard]] bool isNumberOrAbsent(Column column) const {
    return !cell(column) || parseInteger<std::uint64_t>(trim(text(column)));
  }

  const TableHeader* header_;
  std::span<const CsvCell> cells_;
  std::size_t spill_;
};

class TableParser final : public Parser {
 public:
  TableParser(Output& output, TableHeader header)
      : Parser(output),
        header_(std::move(header)),
        fromRedpanda_(header_.line.starts_with("timestamp,partitionID,offset,key,value")),
        dialect_{.delimiter = header_.columns.size() > 1 ? header_.delimiter : "",
                 .quotes = !fromRedpanda_ && !header_.padded} {
    const std::string_view plain = dialect_.delimiter.starts_with('\t') ? "TSV" : "CSV";
    output.summary().source = fromRedpanda_ ? "Redpanda Console CSV" : plain;
  }

 private:
  bool takeRow(std::string_view& text, bool atEnd) override {
    std::string_view rest = text;
    const auto first = takeWholeLine(rest, atEnd);
    if (!first) {
      return false;
    }
    const std::string_view row = withoutReturn(*first);
    const bool isRule = header_.padded && row.find_first_not_of("-+|=: ") == std::string_view::npos;
    // Files joined end to end repeat the header. Under a single column, that word may as well be a key.
    if (row == header_.line && (!pastHeader_ || header_.columns.size() > 1)) {
      pastHeader_ = true;
    } else if (!pastHeader_) {
      output().reject(line(), row, "the row stands above the header");
    } else if (!isToolMessage(row) && !isRule) {
      rest = text;
      if (!takeCsvRow(rest, atEnd, dialect_, cells_)) {
        return false;
      }
      readCells();
    }
    text = rest;
    return true;
  }

  void readCells() {
    const std::size_t width = header_.columns.size();
    for (CsvCell& cell : cells_) {
      cell.text = header_.padded ? trim(cell.text) : cell.text;
    }
    while (cells_.size() > width && cells_.back().text.empty()) {
      cells_.pop_back();
    }
    if (std::ranges::all_of(cells_, [](const CsvCell& cell) { return cell.text.empty(); }) ||
        (cells_.size() == 1 && width > 1 && isBlank(cells_.front().text))) {
      return;
    }
    // A short row will do if it goes on past the key and the partition, which shows that neither was cut off.
    const std::size_t lastNeeded = std::max(header_.find(header_.key), header_.find(Column::Partition)).value_or(0);
    const bool tooShort = cells_.size() < width && cells_.size() <= lastNeeded + 1;
    const auto row = cells_.size() > width ? TableRow::realigned(header_, cells_) : TableRow(header_, cells_);
    if (row && !tooShort) {
      readRow(*row);
      return;
    }
    output().broken(line(),
                    fmt::format("the row has {} where the header has {}", counted(cells_.size(), "cell"), width));
  }

  void readRow(const TableRow& row) {
    Record& record = output().start(line());
    record.partition = readPartition(row.text(Column::Partition));
    if (!record.partition && row.cell(Column::Partition)) {
      output().broken(line(), whyNotPartition(row.text(Column::Partition)));
      return;
    }
    record.topic = trim(row.text(Column::Topic));
    record.offset = readOffset(row.text(Column::Offset));
    record.producerId = readOffset(row.text(Column::ProducerId));
    output().setTime(record, row.text(Column::Time), header_.timeName);
    record.tombstone = trim(row.text(Column::ValueSize)) == "-1";
    readHeaders(row, record);
    record.valueBytes = row.valueBytes();
    if (!record.valueBytes && !isBlank(row.text(Column::ValueSize))) {
      output().remark({Severity::Warning, "dump-sizes-unread",
                       "Some value sizes are not plain numbers of bytes, and count as 0",
                       "write them without separators or units", atLine(line())});
    }
    readKey(row, record);
    output().commit(!record.key && row.text(Column::KeySize) != "-1");
  }

  std::string_view textOf(const TableRow& row, Column column) {
    const CsvCell cell = row.cell(column).value_or(CsvCell{});
    return cell.quoted && holds(cell.text, "\"") ? output().keep(cell.unescaped()) : cell.text;
  }

  void readHeaders(const TableRow& row, Record& record) {
    const std::string_view text = textOf(row, Column::Headers);
    if (text.starts_with('{') || text.starts_with('[')) {
      addJsonHeaders(parseJsonValue(text), record, output());
    } else {
      addListedHeaders(text, {}, record, output());
    }
  }

  void readKey(const TableRow& row, Record& record) {
    const std::string_view text = textOf(row, header_.key);
    const auto size = readSize(row.text(Column::KeySize));
    if (header_.key != Column::Key && !text.empty()) {
      output().setDecodedKey(record, header_.key == Column::KeyHex ? fromHex(trim(text)) : fromBase64(trim(text)),
                             cause::kBadSpelling);
    } else if (size == text.size() && !hasReplacementCharacter(text)) {
      record.key = text;
    } else {
      output().setShownKey(record, text);
    }
    const std::string_view key = std::exchange(record.key, {}).value_or("");
    // Redpanda Console writes each comma as a semicolon.
    if ((fromRedpanda_ && holds(key, ";")) || (!size && row.keyMayBeCut())) {
      output().loseKey(record, cause::kSeparator);
    } else if (size && *size != key.size()) {
      output().loseKey(record, cause::kWrongLength);
    }
    if (!key.empty() || record.keyLost || (row.text(Column::KeySize) == "0" && !fromRedpanda_)) {
      record.key = key;
    }
  }

  TableHeader header_;
  bool fromRedpanda_;
  CsvDialect dialect_;
  bool pastHeader_ = false;
  std::vector<CsvCell> cells_;
};

}  // namespace

bool isTableHeader(std::string_view line) {
  const auto header = readTableHeader(line);
  return header && (header->hasKey() || header->find(Column::Partition) || header->find(Column::Offset) ||
                    header->columns.front() == Column::Time);
}

Readings readingsOfTable(HeadLines head) {
  head = firstFew(head, kTitleLines);
  for (const std::string_view line : head) {
    if (auto header = readTableHeader(line); header && header->hasKey()) {
      return {{{.open = [found = std::move(*header)](
                            Output& output) { return std::make_unique<TableParser>(output, found); },
                .description = "a table"}}};
    }
  }
  const auto header = std::ranges::find_if(head, isTableHeader);
  return {.refusal = fmt::format("no column is named \"key\"{}",
                                 header == head.end() ? " in the first lines" : " in the header " + inQuotes(*header))};
}

}  // namespace keyroute::dump::detail
