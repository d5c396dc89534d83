#include <algorithm>
#include <array>
#include <string>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/json_cursor.hpp>
#include <keyroute/evidence/dump/detail/parser.hpp>

namespace keyroute::dump::detail {
namespace {

/// The members of one record that matter, and the tool whose habits their names show.
class JsonRow {
 public:
  explicit JsonRow(JsonCursor& cursor) {
    while (const auto member = cursor.next()) {
      values_[static_cast<std::size_t>(columnNamed(member->name))] = member->value;
      if (member->name == "tstype" || member->name == "broker") {
        tool_ = kKcat;
      } else if (member->name == "partitionID") {
        tool_ = kRedpandaConsole;
      } else if (member->name == "keySchemaId") {
        tool_ = "AKHQ JSON";
      } else if (member->name == "Partition") {
        tool_ = "kafbat UI JSON";
      }
    }
  }

  [[nodiscard]] const JsonValue& operator[](Column column) const { return values_[static_cast<std::size_t>(column)]; }
  [[nodiscard]] bool has(Column column) const { return (*this)[column].kind != JsonValue::Kind::Missing; }
  [[nodiscard]] bool hasKey() const { return has(Column::Key) || has(Column::KeyHex) || has(Column::KeyBase64); }
  [[nodiscard]] bool isRecord() const { return hasKey() || has(Column::Partition); }
  [[nodiscard]] bool fromKcat() const { return tool_ == kKcat; }
  [[nodiscard]] bool fromRedpandaConsole() const { return tool_ == kRedpandaConsole; }
  [[nodiscard]] std::string_view tool() const { return tool_; }

 private:
  static constexpr std::string_view kKcat = "kcat -J";
  static constexpr std::string_view kRedpandaConsole = "Redpanda Console JSON";

  std::array<JsonValue, kColumns> values_;
  std::string_view tool_ = "JSON records";
};

/// Redpanda Console's description of a key or a value.
struct ConsolePayload {
  explicit ConsolePayload(const JsonValue& object) {
    JsonCursor cursor(object.text);
    while (const auto member = cursor.next()) {
      if (member->name == "payload") {
        shown = member->value;
      } else if (member->name == "rawPayload") {
        raw = member->value;
      } else if (member->name == "size") {
        size = readSize(member->value.text);
      } else if (member->name == "isPayloadNull") {
        isNull = member->value.text == "true";
      } else if (member->name == "encoding") {
        isText = member->value.text == "text";
      }
    }
  }

  JsonValue shown;
  JsonValue raw;
  std::optional<std::uint32_t> size;
  bool isNull = false;
  bool isText = true;
};

class JsonParser final : public Parser {
 public:
  explicit JsonParser(Output& output) : Parser(output) { output.summary().source = "JSON records"; }

 private:
  /// Records are objects, with nothing but array punctuation and white space between them.
  bool takeRow(std::string_view& text, bool atEnd) override {
    std::string_view rest = text;
    const std::size_t indent = takeRun(rest, ", \t\r").size();
    const bool taken = rest.empty() ? atEnd : takeItem(rest, indent, atEnd);
    text = taken ? rest : text;
    return taken;
  }

  bool takeItem(std::string_view& text, std::size_t indent, bool atEnd) {
    if (brokenRecordIndent_) {
      // The broken record's lines are passed over, up to a record or an array's end that cannot be nested in it.
      if (!(text.starts_with('{') && indent <= *brokenRecordIndent_) && !(text.starts_with(']') && indent == 0)) {
        return takeWholeLine(text, atEnd).has_value();
      }
      brokenRecordIndent_.reset();
    }
    if (text.starts_with('{')) {
      return takeObject(text, indent, atEnd);
    }
    // A bracket with other text behind it starts a log line, such as `[2025-10-09 08:53:20] WARN`.
    const std::size_t next = text.starts_with('[') ? text.find_first_not_of(" \t", 1) : 0;
    if (next == std::string_view::npos && !atEnd) {
      return false;
    }
    const bool opensArray = next > 0 && text.substr(std::min(next, text.size()), 1).find_first_not_of("{]\r\n") != 0;
    if (!opensArray && !text.starts_with(']') && !text.starts_with('\n')) {
      return rejectLine(text, atEnd, "the row is not a JSON object");
    }
    inArray_ = opensArray || (inArray_ && !text.starts_with(']'));
    text.remove_prefix(1);
    return true;
  }

  bool rejectLine(std::string_view& text, bool atEnd, std::string_view why) {
    const auto row = takeWholeLine(text, atEnd);
    if (row) {
      output().reject(line(), *row, why);
    }
    return row.has_value();
  }

  bool takeObject(std::string_view& text, std::size_t indent, bool atEnd) {
    JsonCursor cursor(text);
    const JsonRow row(cursor);
    if (cursor.state() == JsonCursor::State::Closed) {
      readRow(row);
      text.remove_prefix(cursor.position());
      return true;
    }
    const bool cutShort = cursor.state() == JsonCursor::State::CutShort;
    const bool spansLines = text.starts_with("{\n") || text.starts_with("{\r\n");
    const std::string_view invalid = inArray_ && !spansLines ? "the JSON is invalid, so the rest of the line is lost"
                                                             : "the record is not valid JSON";
    if ((cutShort && !atEnd) || !rejectLine(text, atEnd, cutShort ? "the input ends inside the record" : invalid)) {
      return false;
    }
    brokenRecordIndent_ = spansLines ? std::optional(indent) : std::nullopt;
    return true;
  }

  void finish() override {
    if (inArray_) {
      output().remark(
          {Severity::Warning, "dump-cut-short", "The JSON array is never closed, so records may be missing"});
    }
  }

  void readRow(const JsonRow& row) {
    const JsonValue& partition = row[Column::Partition];
    if (!row.isRecord()) {
      output().broken(line(), "the object has neither a key nor a partition");
      return;
    }
    if (output().summary().records == 0) {
      output().summary().source = row.tool();
      expectsPartition_ = partition.isSet();
    }
    Record& record = output().start(line());
    record.partition = readPartition(partition.text);
    if (!record.partition && (expectsPartition_ || partition.isSet())) {
      output().broken(line(), partition.isSet() ? whyNotPartition(partition.text) : "the record has no partition");
      return;
    }
    record.topic = row[Column::Topic].kind == JsonValue::Kind::String ? textOf(row[Column::Topic]) : "";
    record.timeMs = readTime(row[Column::Time].text);
    record.valueBytes = valueBytesOf(row);
    readKey(row, record);
    output().commit(!row.hasKey());
  }

  std::string_view textOf(const JsonValue& value) {
    const bool escaped = value.kind == JsonValue::Kind::String && value.bytes != value.text.size();
    return escaped ? output().keep(unescapeJson(value.text)) : value.text;
  }

  static std::optional<std::uint32_t> valueBytesOf(const JsonRow& row) {
    const JsonValue& value = row[Column::Value];
    if (row.has(Column::ValueSize)) {
      return readSize(row[Column::ValueSize].text);
    }
    if (row.fromRedpandaConsole() && value.kind == JsonValue::Kind::Object) {
      return ConsolePayload(value).size;
    }
    if (!row.has(Column::Value)) {
      return std::nullopt;
    }
    return value.isSet() ? static_cast<std::uint32_t>(value.bytes) : 0;
  }

  void setDecodedKey(Result<std::string> bytes, Record& record) {
    record.keyLost = !bytes;
    record.key = output().keep(std::move(bytes).value_or(""));
  }

  void readKey(const JsonRow& row, Record& record) {
    const JsonValue& key = row[Column::Key];
    if (row[Column::KeyHex].isSet()) {
      setDecodedKey(fromHex(row[Column::KeyHex].text), record);
    } else if (row[Column::KeyBase64].isSet()) {
      setDecodedKey(fromBase64(textOf(row[Column::KeyBase64])), record);
    } else if (row.fromRedpandaConsole() && key.kind == JsonValue::Kind::Object) {
      readConsoleKey(ConsolePayload(key), record);
    } else if (key.isSet()) {
      const std::string_view text = textOf(key);
      const bool decoded = key.kind > JsonValue::Kind::Scalar || row[Column::KeySchema].isSet();
      const bool replaced = hasReplacementCharacter(text);
      // kcat keeps every byte and never escapes U+FFFD, so a raw one may really be in the key.
      const bool mayBeGenuine = replaced && row.fromKcat() && hasReplacementCharacter(key.text);
      record.key = text;
      record.keyLost = decoded || (replaced && !mayBeGenuine);
      if (mayBeGenuine) {
        output().remark({Severity::Warning, "dump-replacement-character",
                         "Some keys hold U+FFFD. If the dump went through jq or an editor, they have lost bytes",
                         "use the file just as kcat wrote it", atLine(line())});
      }
    }
  }

  void readConsoleKey(const ConsolePayload& key, Record& record) {
    if (key.isNull) {
      return;
    }
    if (key.raw.kind == JsonValue::Kind::String && !key.raw.text.empty()) {
      setDecodedKey(fromBase64(textOf(key.raw)), record);
    } else if (key.size == 0U) {
      record.key = "";
    } else {
      const std::string_view text = textOf(key.shown);
      record.key = text;
      record.keyLost = key.shown.kind != JsonValue::Kind::String || !key.isText ||
                       key.size.value_or(text.size()) != text.size() || hasReplacementCharacter(text);
    }
  }

  bool inArray_ = false;
  bool expectsPartition_ = false;
  /// Set from a broken record that spans lines until the next record: how far its opening brace is indented.
  std::optional<std::size_t> brokenRecordIndent_;
};

}  // namespace

bool startsWithJsonRecord(std::string_view text) {
  const std::size_t brace = text.find_first_not_of("[ \t\r\n");
  if (brace == std::string_view::npos || text[brace] != '{') {
    return false;
  }
  JsonCursor cursor(text.substr(brace));
  return JsonRow(cursor).isRecord();
}

std::unique_ptr<Parser> makeJsonParser(Output& output) { return std::make_unique<JsonParser>(output); }

}  // namespace keyroute::dump::detail
