#include <algorithm>
#include <array>
#include <string>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/words.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/headers.hpp>
#include <keyroute/evidence/dump/detail/json_cursor.hpp>
#include <keyroute/evidence/dump/detail/key_damage.hpp>
#include <keyroute/evidence/dump/detail/syntaxes.hpp>

namespace keyroute::dump::detail {
namespace {

/// The names that show which tool wrote a record.
enum class ToolMark : std::uint8_t { None, Kcat, Keyroute, RedpandaConsole, Akhq, KafbatOrKafkactl };

/// What a member's name means. Records mostly have the same names in the same order, so this is kept for each place.
struct MemberName {
  MemberName() = default;
  explicit MemberName(const JsonMember& member)
      : lead(member.lead),
        nameAt(member.lead.find('"') + 1),
        nameBytes(member.name.size()),
        column(columnNamed(member.name)) {
    constexpr auto kMarks = std::to_array<std::pair<std::string_view, ToolMark>>({
        {"tstype", ToolMark::Kcat},
        {"broker", ToolMark::Kcat},
        {"keyrouteOmits", ToolMark::Keyroute},
        {"partitionID", ToolMark::RedpandaConsole},
        {"keySchemaId", ToolMark::Akhq},
        {"Partition", ToolMark::KafbatOrKafkactl},
    });
    for (const auto& [name, itsMark] : kMarks) {
      mark = name == member.name ? itsMark : mark;
    }
  }

  std::string lead;
  std::size_t nameAt = 0;  ///< In `lead`.
  std::size_t nameBytes = 0;
  Column column = Column::Other;
  ToolMark mark = ToolMark::None;
};
/// The last stands for every later place too.
using MemberNames = std::array<MemberName, 32>;

/// The members of one record that matter, and the tool whose habits their names show.
class JsonRow {
 public:
  JsonRow(JsonCursor& cursor, MemberNames& names) {
    for (;; ++members_) {
      MemberName& name = names[std::min(members_, names.size() - 1)];
      const std::string_view rest = cursor.rest();
      if (!cursor.nextAfter(name.lead, valueOf(name))) {
        const auto member = cursor.next();
        if (!member) {
          break;
        }
        name = MemberName(*member);
        valueOf(name) = member->value;
      }
      timeName_ = name.column == Column::Time ? rest.substr(name.nameAt, name.nameBytes) : timeName_;
      noteTool(name);
    }
  }

  [[nodiscard]] const JsonValue& operator[](Column column) const { return values_[static_cast<std::size_t>(column)]; }
  [[nodiscard]] bool has(Column column) const { return (*this)[column].kind != JsonValue::Kind::Missing; }
  [[nodiscard]] bool hasKey() const { return has(Column::Key) || has(Column::KeyHex) || has(Column::KeyBase64); }
  [[nodiscard]] bool isRecord() const { return hasKey() || has(Column::Partition); }
  [[nodiscard]] bool fromUnknownTool() const { return tool_ == kUnknown; }
  [[nodiscard]] bool fromKcat() const { return tool_ == kKcat; }
  [[nodiscard]] bool fromRedpandaConsole() const { return tool_ == kRedpandaConsole; }
  [[nodiscard]] std::size_t members() const { return members_; }
  [[nodiscard]] std::string_view tool() const { return tool_; }
  [[nodiscard]] std::string_view timeName() const { return timeName_; }
  [[nodiscard]] const JsonValue& omission() const { return omission_; }

 private:
  static constexpr std::string_view kUnknown = "JSON records";
  static constexpr std::string_view kKcat = "kcat -J";
  static constexpr std::string_view kRedpandaConsole = "Redpanda Console JSON";

  JsonValue& valueOf(const MemberName& name) { return values_[static_cast<std::size_t>(name.column)]; }

  void noteTool(const MemberName& name) {
    if (name.mark == ToolMark::Kcat) {
      tool_ = kKcat;
    } else if (name.mark == ToolMark::Keyroute) {
      omission_ = valueOf(name);
    } else if (name.mark == ToolMark::RedpandaConsole) {
      tool_ = kRedpandaConsole;
    } else if (name.mark == ToolMark::Akhq && tool_ == kUnknown) {
      tool_ = "AKHQ JSON";
    } else if (name.mark == ToolMark::KafbatOrKafkactl) {
      tool_ = has(Column::Value) || hasKey() ? "kafbat UI JSON" : "kafkactl -o json";
    }
  }

  std::array<JsonValue, kColumns> values_;
  std::size_t members_ = 0;
  std::string_view tool_ = kUnknown;
  std::string_view timeName_;
  JsonValue omission_;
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

/// What a record's `key` stands for. A REST proxy's reply has one or the other, by the format that was asked for.
enum class JsonKeys : std::uint8_t { Text, Json, Base64 };

/// Only as an encoder writes it. Plain keys such as `user-100001` would decode too, and several to the same bytes.
Result<std::string> fromProxyBase64(std::string_view text) {
  Result<std::string> bytes = fromBase64(text);
  return bytes && toBase64(*bytes) == text ? bytes : fail({});
}

/// Sets what a member of kcat's holds. False for all but the plainest.
bool readPlainMember(const MemberName& name, const JsonValue& value, Record& record) {
  const bool isPlainText = value.kind == JsonValue::Kind::String && value.bytes == value.text.size();
  switch (name.column) {
    case Column::Topic:
      record.topic = value.text;
      return isPlainText;
    case Column::Partition: {
      const auto partition = static_cast<std::uint64_t>(plainNumber(value.text));
      record.partition = static_cast<std::uint32_t>(partition);
      return partition < limits::kDumpPartitions;
    }
    case Column::Offset:
      return record.offset.emplace(plainNumber(value.text)) >= 0;
    case Column::Time:
      return isTimeInMs(record.timeMs.emplace(plainNumber(value.text)));
    case Column::Key:
      record.key = value.text;
      return isPlainText && isAscii(value.text);
    case Column::Value:
      record.valueBytes = static_cast<std::uint32_t>(value.bytes);
      return value.isSet();
    default:
      return name.column == Column::Other && name.mark <= ToolMark::Kcat;
  }
}

class JsonParser final : public Parser {
 public:
  JsonParser(Output& output, JsonKeys keys) : Parser(output), keys_(keys) { output.summary().source = "JSON records"; }

 private:
  /// Takes the lines of kcat -J that have the members of the last record. `readRow` is its specification.
  void takePlainRows(std::string_view& text) override {
    while (!plainNames_.empty() && text.starts_with('{')) {
      // Objects with nothing between them have no line end, and each would search the whole chunk for one.
      constexpr std::size_t kLongestPlainRow = 16 * limits::kKiB;
      const std::size_t end = text.substr(0, kLongestPlainRow).find('\n');
      if (end == std::string_view::npos) {
        return;
      }
      JsonCursor cursor(withoutReturn(text.substr(0, end)));
      Record& record = output().start(line());
      JsonValue value;
      JsonValue headers;
      for (const MemberName& name : plainNames_) {
        const bool isHeaders = name.column == Column::Headers;
        if (!cursor.nextAfter(name.lead, isHeaders ? headers : value) ||
            !(isHeaders || readPlainMember(name, value, record))) {
          return;
        }
      }
      if (cursor.rest() != "}") {
        return;
      }
      addJsonHeaders(headers, record, output());
      output().commit();
      passLines(1);
      text.remove_prefix(end + 1);
    }
  }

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
    const JsonRow row(cursor, names_);
    plainNames_ = {};
    if (cursor.state() == JsonCursor::State::Closed) {
      readRow(row);
      if (row.fromKcat() && row.hasKey() && row.has(Column::Partition) && row.members() < names_.size() &&
          keys_ == JsonKeys::Text && output().lessons().hasPartitions != false && output().summary().records > 0) {
        plainNames_ = std::span(names_).first(row.members());
      }
      text = cursor.rest();
      takePrefix(text, "\n");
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
    if (!row.isRecord()) {
      output().broken(line(), "the object has neither a key nor a partition");
      return;
    }
    if (output().summary().records == 0) {
      output().summary().source = row.tool();
    }
    Record& record = output().start(line());
    if (!readPartitionOf(row[Column::Partition], record)) {
      return;
    }
    record.topic = row[Column::Topic].kind == JsonValue::Kind::String ? output().textOf(row[Column::Topic]) : "";
    if (row.omission().kind == JsonValue::Kind::String && output().summary().omissions.size() < limits::kDumpTopics) {
      output().summary().omissions.emplace(record.topic, unescapeJson(row.omission().text));
    }
    record.offset = readOffset(row[Column::Offset].text);
    record.producerId = readOffset(row[Column::ProducerId].text);
    output().setTime(record, row[Column::Time].text, row.timeName());
    addJsonHeaders(row[Column::Headers], record, output());
    readValue(row, record);
    readKey(row, record);
    output().commit(!row.hasKey());
  }

  /// Either all records have a partition or none has, since one without would pass for a key's second home.
  bool readPartitionOf(const JsonValue& partition, Record& record) {
    const std::optional<bool> expected = output().lessons().hasPartitions;
    record.partition = readPartition(partition.text);
    if (!record.partition && (expected == true || partition.isSet())) {
      output().broken(line(), partition.isSet() ? whyNotPartition(partition.text) : "the record has no partition");
      return false;
    }
    if (record.partition && expected == false) {
      record.partition.reset();
      output().remark({Severity::Warning, "dump-no-partition",
                       "The first records have no partition, so those of later ones are not used",
                       "give only the records that have one", atLine(line())});
    }
    return true;
  }

  void readValue(const JsonRow& row, Record& record) const {
    const JsonValue& value = row[Column::Value];
    if (row.has(Column::ValueSize)) {
      setValueSize(record, row[Column::ValueSize].text);
    } else if (row.fromRedpandaConsole() && value.kind == JsonValue::Kind::Object) {
      const ConsolePayload payload(value);
      record.valueBytes = payload.size;
      record.tombstone = payload.isNull;
    } else if (row.has(Column::Value) || (row.fromUnknownTool() && output().lessons().hasValues)) {
      // rpk leaves a null value out, and kcat writes null for one that it failed to decode.
      record.valueBytes = value.isSet() ? static_cast<std::uint32_t>(value.bytes) : 0;
      record.tombstone = !value.isSet() && !row.has(Column::ValueError);
    }
  }

  void readKey(const JsonRow& row, Record& record) {
    const JsonValue& key = row[Column::Key];
    if (row[Column::KeyError].isSet()) {
      output().setDecodedKey(record, fail({}), cause::kUndecodable);
    } else if (row[Column::KeyHex].isSet()) {
      output().setDecodedKey(record, fromHex(row[Column::KeyHex].text), cause::kBadSpelling);
    } else if (row[Column::KeyBase64].isSet()) {
      output().setDecodedKey(record, fromBase64(output().textOf(row[Column::KeyBase64])), cause::kBadSpelling);
    } else if (row.fromRedpandaConsole() && key.kind == JsonValue::Kind::Object) {
      readConsoleKey(ConsolePayload(key), record);
    } else if (key.isSet() && keys_ != JsonKeys::Text) {
      output().setDecodedKey(record, keys_ == JsonKeys::Json ? compactJson(key) : fromProxyBase64(output().textOf(key)),
                             cause::kBadSpelling);
    } else if (key.isSet()) {
      readTextKey(row, key, record);
    }
  }

  void readTextKey(const JsonRow& row, const JsonValue& key, Record& record) {
    const std::string_view text = output().textOf(key);
    record.key = text;
    if (key.kind > JsonValue::Kind::Scalar || row[Column::KeySchema].isSet()) {
      output().loseKey(record, cause::kDecoded);
    } else if (row.fromKcat() && hasReplacementCharacter(key.text)) {
      // kcat keeps every byte and never escapes U+FFFD, so a raw one may really be in the key.
      output().remark({Severity::Warning, "dump-replacement-character",
                       "Some keys hold U+FFFD. If the dump went through jq or an editor, they have lost bytes",
                       "use the file just as kcat wrote it", atLine(line())});
    } else if (!row.fromKcat() || hasReplacementCharacter(text)) {
      output().setShownKey(record, text);
    }
  }

  void readConsoleKey(const ConsolePayload& key, Record& record) {
    if (key.isNull) {
      return;
    }
    if (key.raw.kind == JsonValue::Kind::String && !key.raw.text.empty()) {
      output().setDecodedKey(record, fromBase64(output().textOf(key.raw)), cause::kBadSpelling);
    } else if (key.size == 0U) {
      record.key = "";
    } else {
      const std::string_view text = output().textOf(key.shown);
      output().setShownKey(record, text);
      if (key.shown.kind != JsonValue::Kind::String || !key.isText || key.size.value_or(text.size()) != text.size()) {
        output().loseKey(record, cause::kDecoded);
      }
    }
  }

  JsonKeys keys_;
  MemberNames names_;
  std::span<const MemberName> plainNames_;  ///< Those of the last record, if the next may take the quick path.
  bool inArray_ = false;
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
  MemberNames names;
  return JsonRow(cursor, names).isRecord();
}

std::vector<Reading> readingsOfJson(Head head) {
  const auto readingOf = [](JsonKeys keys, std::string description) {
    return Reading{.open = [keys](Output& output) { return std::make_unique<JsonParser>(output, keys); },
                   .description = std::move(description),
                   .needsProof = keys != JsonKeys::Text};
  };
  std::vector readings{readingOf(JsonKeys::Text, "JSON records")};
  // kcat and Redpanda Console say what their keys are.
  if (!holds(head.text, "\"tstype\"") && !holds(head.text, "\"partitionID\"")) {
    readings.push_back(
        readingOf(JsonKeys::Json, "JSON records whose keys were hashed as JSON, a string with its quotes"));
    readings.push_back(readingOf(JsonKeys::Base64, "JSON records whose keys are in base64"));
  }
  return readings;
}

}  // namespace keyroute::dump::detail
