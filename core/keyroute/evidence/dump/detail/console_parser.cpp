#include <algorithm>
#include <array>
#include <string>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/parser.hpp>

namespace keyroute::dump::detail {
namespace {

struct ConsoleLabel {
  std::string_view text;
  Column column;
};

constexpr std::array<ConsoleLabel, 7> kConsoleLabels = {{
    {"CreateTime:", Column::Time},
    {"LogAppendTime:", Column::Time},
    {"NO_TIMESTAMP", Column::Time},
    {"Partition:", Column::Partition},
    {"Offset:", Column::Offset},
    {"Delivery:", Column::Other},
    {"Epoch:", Column::Other},
}};

/// A labelled column at the front of a line.
struct LabelledCell {
  Column column = Column::Other;
  std::string_view value;
  std::size_t size = 0;  ///< With the label.
};

std::optional<LabelledCell> labelledCell(std::string_view text) {
  for (const ConsoleLabel& label : kConsoleLabels) {
    if (!text.starts_with(label.text)) {
      continue;
    }
    const std::string_view after = text.substr(label.text.size());
    std::size_t size = leadingDigits(after);
    for (const std::string_view absent : {"-1", "NOT_PRESENT"}) {
      size = after.starts_with(absent) ? absent.size() : size;
    }
    if (size > 0 || !label.text.ends_with(':')) {
      return LabelledCell{label.column, after.substr(0, size), label.text.size() + size};
    }
  }
  return std::nullopt;
}

/// What `key.separator` was set to, going by what follows the first labelled column.
std::string_view separatorAfterLabel(std::string_view line) {
  const std::string_view after = line.substr(labelledCell(line).value_or(LabelledCell{}).size);
  constexpr std::size_t kLongest = 8;
  for (std::size_t size = 1; size <= kLongest && size < after.size(); ++size) {
    if (labelledCell(after.substr(size))) {
      return after.substr(0, size);
    }
  }
  const bool padded = after.size() >= 3 && after[0] == ' ' && after[2] == ' ';
  return after.empty() ? "\t" : after.substr(0, padded ? 3 : 1);
}

/// The columns that the `print.*` properties switched on. The consumer escapes nothing, so they can only be counted.
struct ConsoleLayout {
  std::string separator = "\t";
  std::size_t labels = 0;
  bool headers = false;
  bool value = false;
  bool crlf = false;
  /// Most rows have more separators than a key and a value need, and nothing shows whose they are.
  bool unclear = false;

  /// Removes the first column. Nothing is left of `text` if it was the last.
  std::string_view takeColumn(std::optional<std::string_view>& text) const {
    const std::string_view whole = text.value_or("");
    const std::size_t end = whole.find(separator);
    text = end == std::string_view::npos ? std::nullopt : std::optional(whole.substr(end + separator.size()));
    return whole.substr(0, end);
  }

  /// Removes a labelled column with the separator behind it.
  std::optional<LabelledCell> takeLabelled(std::string_view& text) const {
    const auto cell = labelledCell(text);
    if (!cell || !text.substr(cell->size).starts_with(separator)) {
      return std::nullopt;
    }
    text.remove_prefix(cell->size + separator.size());
    return cell;
  }
};

ConsoleLayout learnConsoleLayout(HeadLines head) {
  ConsoleLayout layout;
  if (const auto first = std::ranges::find_if(head, startsWithConsoleLabel); first != head.end()) {
    layout.separator = separatorAfterLabel(*first);
    for (std::string_view text = *first; layout.takeLabelled(text);) {
      ++layout.labels;
    }
  }
  std::size_t rows = 0;
  std::size_t withTwo = 0;
  std::size_t withThree = 0;
  std::size_t withNamedHeaders = 0;
  for (std::string_view line : head) {
    std::size_t labels = 0;
    while (labels < layout.labels && layout.takeLabelled(line)) {
      ++labels;
    }
    if (labels == layout.labels) {
      std::optional<std::string_view> rest = line;
      const std::string_view first = layout.takeColumn(rest);
      ++rows;
      withTwo += rest ? 1 : 0;
      layout.takeColumn(rest);
      withThree += rest ? 1 : 0;
      withNamedHeaders += rest && first.find(':') != std::string_view::npos ? 1 : 0;
      layout.headers = layout.headers || first == "NO_HEADERS";
    }
  }
  layout.unclear = !layout.headers && withThree * 2 > rows;
  layout.headers = layout.headers || (layout.separator == "\t" && withNamedHeaders * 2 > rows);
  layout.value = (layout.headers ? withThree : withTwo) * 2 > rows;
  return layout;
}

class ConsoleParser final : public Parser {
 public:
  ConsoleParser(Output& output, HeadLines head) : Parser(output), layout_(learnConsoleLayout(head)) {
    output.summary().source = "kafka-console-consumer";
    if (layout_.unclear) {
      output.remark(
          {Severity::Warning, "dump-columns-unclear",
           fmt::format(
               "Most rows have more of the separator {} than a key and a value need. The key is taken to be the {} "
               "column of text, and may be the wrong one or cut short",
               inQuotes(layout_.separator), layout_.headers ? "second" : "first"),
           "capture the topic with: " + captureCommand({})});
    }
    if (!layout_.value) {
      output.remark({Severity::Note, "dump-one-column", "The rows have one column of text, which is read as the key",
                     "if it is the value, capture again with --property print.key=true"});
    }
  }

 private:
  bool takeRow(std::string_view& text, bool atEnd) override {
    const auto row = takeWholeLine(text, atEnd);
    if (row) {
      // A binary key may end in a CR, so only a file whose first line has one loses them.
      layout_.crlf = line() == 1 ? row->ends_with('\r') : layout_.crlf;
      readRow(layout_.crlf || layout_.value || isPrintable(withoutReturn(*row)) ? withoutReturn(*row) : *row);
    }
    return row.has_value();
  }

  void readRow(std::string_view row) {
    if (row.empty() || isToolMessage(row)) {
      return;
    }
    Record& record = output().start(line());
    std::string_view text = row;
    for (std::size_t i = 0; i < layout_.labels; ++i) {
      const auto cell = layout_.takeLabelled(text);
      if (!cell) {
        output().reject(line(), row, "the row lacks its labelled columns; it may continue a value with a line break");
        return;
      }
      if (cell->column == Column::Time) {
        record.timeMs = readTime(cell->value);
      } else if (cell->column == Column::Partition) {
        record.partition = readPartition(cell->value);
        if (!record.partition) {
          output().broken(line(), whyNotPartition(cell->value));
          return;
        }
      }
    }
    readKeyAndValue(text, record);
    output().commit(!record.key);
  }

  void readKeyAndValue(std::optional<std::string_view> text, Record& record) const {
    if (layout_.headers) {
      layout_.takeColumn(text);
    }
    const bool present = text.has_value();
    const std::string_view key = layout_.value ? layout_.takeColumn(text) : text.value_or("");
    record.key = key == "null" ? Key() : key;
    record.keyLost = !present || hasReplacementCharacter(key);
    if (layout_.value) {
      const std::string_view value = text.value_or("");
      record.valueBytes = value == "null" ? 0 : static_cast<std::uint32_t>(value.size());
      // A line break in the key cuts the row short, and a separator in it adds a column.
      const bool extraColumn = value.find(layout_.separator) != std::string_view::npos;
      record.keyLost = record.keyLost || !text || (extraColumn && !isPrintable(key));
    }
    record.key = record.keyLost ? key : record.key;
  }

  ConsoleLayout layout_;
};

}  // namespace

bool startsWithConsoleLabel(std::string_view line) { return labelledCell(line).has_value(); }

std::unique_ptr<Parser> makeConsoleParser(Output& output, HeadLines head) {
  return std::make_unique<ConsoleParser>(output, head);
}

}  // namespace keyroute::dump::detail
