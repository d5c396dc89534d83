#include <string>
#include <utility>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/dump/detail/console_layout.hpp>
#include <keyroute/evidence/dump/detail/headers.hpp>
#include <keyroute/evidence/dump/detail/key_damage.hpp>

namespace keyroute::dump::detail {
namespace {

Result<std::string> avroBytesOf(const JsonValue& value, std::optional<keys::Framing> framing) {
  const bool isText = value.kind == JsonValue::Kind::String;
  return keys::findKeyFormat(isText ? "avro-string" : "avro-long").and_then([&](const keys::KeyFormat* format) {
    return keys::encodeKey(isText ? unescapeJson(value.text) : std::string(value.text), *format, framing);
  });
}

/// The bytes of a key that the Avro consumer shows as a string, a whole number, or a record of those.
Result<std::string> avroKeyBytes(std::string_view shown, std::optional<std::uint32_t> schemaId) {
  if (!schemaId) {
    return fail("no schema id");
  }
  std::optional framing = keys::Framing{*schemaId};
  if (!shown.starts_with('{')) {
    return avroBytesOf(parseJsonValue(shown), framing);
  }
  Result<std::string> bytes;
  JsonCursor cursor(shown);
  for (auto field = cursor.next(); field && bytes; field = cursor.next()) {
    bytes = avroBytesOf(field->value, std::exchange(framing, {})).map([&](const auto& more) { return *bytes + more; });
  }
  return bytes;
}

class ConsoleParser final : public Parser {
 public:
  ConsoleParser(Output& output, ConsoleLayout layout) : Parser(output), layout_(std::move(layout)) {
    output.summary().source = layout_.schemaId ? "kafka-avro-console-consumer" : "kafka-console-consumer";
  }

 private:
  bool takeRow(std::string_view& text, bool atEnd) override {
    const auto row = takeWholeLine(text, atEnd);
    if (row) {
      // A binary key may end in a CR, so only a file whose first line has one loses them.
      crlf_ = line() == 1 ? row->ends_with('\r') : crlf_;
      readRow(crlf_ || layout_.value || isPrintable(withoutReturn(*row)) ? withoutReturn(*row) : *row);
    }
    return row.has_value();
  }

  void readRow(std::string_view row) {
    if (row.empty() || isToolMessage(row)) {
      return;
    }
    Record& record = output().start(line());
    std::string_view text = row;
    std::string_view time;
    for (std::size_t i = 0; i < layout_.labels; ++i) {
      const auto cell = layout_.takeLabelled(text);
      if (!cell) {
        output().reject(line(), row, "the row lacks its labelled columns; it may continue a value with a line break");
        return;
      }
      if (cell->column == Column::Time) {
        time = cell->value;
      } else if (cell->column == Column::Offset) {
        record.offset = readOffset(cell->value);
      } else if (cell->column == Column::Partition) {
        record.partition = readPartition(cell->value);
        if (!record.partition) {
          output().broken(line(), whyNotPartition(cell->value));
          return;
        }
      }
    }
    output().setTime(record, time, "CreateTime");
    readKeyAndValue(text, record);
    output().commit(!record.key);
  }

  void readKeyAndValue(std::optional<std::string_view> text, Record& record) {
    if (layout_.headers) {
      addListedHeaders(layout_.takeHeaders(text), {.afterName = ":"}, record, output());
    }
    bool isCut = !text;
    const std::string_view key = layout_.value ? layout_.takeColumn(text, layout_.separatorsInKey) : text.value_or("");
    if (layout_.schemaId && key != "null") {
      output().setDecodedKey(record, avroKeyBytes(key, parseInteger<std::uint32_t>(layout_.takeColumn(text))),
                             cause::kDecoded);
      return;
    }
    if (layout_.value) {
      const std::string_view value = text.value_or("");
      record.tombstone = value == "null";
      record.valueBytes = record.tombstone ? 0 : static_cast<std::uint32_t>(value.size());
      // A line break in the key cuts the row short, and a separator in it adds a column. A terminal drops
      // the tab before an empty value.
      isCut = isCut || (!text && !layout_.pastedTabs) || (holds(value, layout_.separator) && !isPrintable(key));
    }
    if (isCut) {
      record.key = key;
      output().loseKey(record, cause::kSeparator);
    } else if (key != "null") {
      output().setShownKey(record, key);
    }
  }

  ConsoleLayout layout_;
  bool crlf_ = false;
};

}  // namespace

std::unique_ptr<Parser> makeConsoleParser(Output& output, ConsoleLayout layout) {
  return std::make_unique<ConsoleParser>(output, std::move(layout));
}

}  // namespace keyroute::dump::detail
