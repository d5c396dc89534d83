#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/key_damage.hpp>
#include <keyroute/evidence/dump/detail/syntaxes.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::dump::detail {
namespace {

constexpr std::string_view kKeyLabel = " key: ";
constexpr std::string_view kPayloadLabel = " payload: ";

/// The word after the first of these labels that the line has. Releases differ in their spelling.
std::string_view wordAfter(std::string_view line, std::initializer_list<std::string_view> labels) {
  for (const std::string_view label : labels) {
    if (const std::size_t found = line.find(label); found != std::string_view::npos) {
      return splitOnce(line.substr(found + label.size()), ' ').first;
    }
  }
  return {};
}

/// Before Kafka 2.2 there were no batch lines, and a record's line started without the bar.
bool isDumpLogRecord(std::string_view line) {
  return line.starts_with("| offset: ") || (line.starts_with("offset: ") && holds(line, " keysize: "));
}

/// Holds a partition's records back, in order, while a transaction before them has no marker yet.
class TransactionQueue {
 public:
  explicit TransactionQueue(Output& output) : output_(output) {}

  /// Commits or holds the record that `output` is filling.
  void add(const Record& record, bool isTransactional, std::string_view whyLost) {
    if (!isTransactional && held_.empty()) {
      commit(output_.current(), whyLost);
      return;
    }
    std::shared_ptr<Outcome> outcome;
    if (isTransactional) {
      std::shared_ptr<Outcome>& open = open_[record.producerId.value_or(-1)];
      outcome = open = open ? open : std::make_shared<Outcome>(Outcome::Open);
    }
    held_.push_back({record, std::string(record.key.value_or("")), whyLost, std::move(outcome)});
    heldBytes_ += held_.back().bytes();
    release(limits::kHeldTransactionBytes);
  }

  void end(std::int64_t producerId, bool aborted) {
    if (const auto open = open_.extract(producerId)) {
      *open.mapped() = aborted ? Outcome::Aborted : Outcome::Committed;
      release(limits::kHeldTransactionBytes);
    }
  }

  void endPartition() {
    release(0);
    open_.clear();
  }

 private:
  enum class Outcome : std::uint8_t { Open, Committed, Aborted };

  struct Held {
    Record record;
    std::string key;
    std::string_view whyLost;
    std::shared_ptr<Outcome> outcome;  ///< Null outside a transaction.

    [[nodiscard]] std::size_t bytes() const { return sizeof(Held) + key.size(); }
    [[nodiscard]] bool is(Outcome wanted) const { return outcome && *outcome == wanted; }
  };

  void commit(Record& record, std::string_view whyLost) {
    if (!whyLost.empty()) {
      output_.loseKey(record, whyLost);
    }
    output_.commit();
  }

  /// Hands on the records whose outcome is known, and then more until at most `mostBytes` are held.
  void release(std::size_t mostBytes) {
    for (; !held_.empty() && (!held_.front().is(Outcome::Open) || heldBytes_ > mostBytes); held_.pop_front()) {
      Held& first = held_.front();
      heldBytes_ -= first.bytes();
      if (first.is(Outcome::Aborted)) {
        ++output_.summary().abortedRecords;
        continue;
      }
      if (first.is(Outcome::Open)) {
        output_.remark({Severity::Warning, "dump-open-transaction",
                        "A transaction has no marker near enough in the dump, and its records count as committed",
                        "dump all of each partition's segments, in order", atLine(first.record.line)});
      }
      Record& record = output_.current() = first.record;
      record.key = record.key ? Key(output_.keep(std::move(first.key))) : Key();
      commit(record, first.whyLost);
    }
  }

  Output& output_;
  std::deque<Held> held_;
  std::size_t heldBytes_ = 0;
  std::map<std::int64_t, std::shared_ptr<Outcome>> open_;
};

/// `kafka-dump-log --print-data-log`. A file's path gives its topic and partition, and a batch's line its producer.
/// Headers are shown without their values, so none is read.
class DumpLogParser final : public Parser {
 public:
  explicit DumpLogParser(Output& output) : Parser(output), transactions_(output) {
    output.summary().source = "kafka-dump-log";
  }

 private:
  struct Batch {
    std::optional<std::int64_t> producerId;
    bool isTransactional = false;
    bool isControl = false;
    bool isDamaged = false;
  };

  bool takeRow(std::string_view& text, bool atEnd) override {
    std::string_view rest = text;
    const auto whole = takeWholeLine(rest, atEnd);
    if (!whole) {
      return false;
    }
    // Any other line goes on with a payload.
    const std::string_view row = withoutReturn(*whole);
    if (isDumpLogRecord(row)) {
      return takeRecord(text, row, atEnd);
    }
    if (row.starts_with("Dumping ") && trim(row).ends_with(".log")) {
      startFile(row.substr(row.find(' ') + 1));
    } else if (row.starts_with("baseOffset: ")) {
      batch_ = batchOf(row);
      firstBatchLine_ = firstBatchLine_.value_or(line());
    } else if (row.starts_with("Found ") && holds(row, " invalid bytes at the end of ")) {
      output().remark(
          {Severity::Warning, "dump-cut-short", "A segment ends in bytes that could not be read", {}, atLine(line())});
    }
    text = rest;
    return true;
  }

  static Batch batchOf(std::string_view fields) {
    const auto producerId = parseInteger<std::int64_t>(wordAfter(fields, {" producerId: "}));
    return {producerId >= 0 ? producerId : std::nullopt, holds(fields, " isTransactional: true"),
            holds(fields, " isControl: true"), holds(fields, " isvalid: false")};
  }

  void startFile(std::string_view path) {
    path = path.substr(0, std::min(path.find_last_of("/\\"), path.size()));
    const std::string_view folder = path.substr(path.find_last_of("/\\") + 1);
    const std::size_t dash = folder.rfind('-');
    const auto partition = dash == std::string_view::npos ? std::nullopt : readPartition(folder.substr(dash + 1));
    const std::string_view topic = partition ? folder.substr(0, dash) : "";
    if (partition != partition_ || topic != topic_) {
      transactions_.endPartition();
      output().flush();  // Its records point into `topic_`.
    }
    topic_ = topic;
    partition_ = partition;
  }

  bool takeRecord(std::string_view& text, std::string_view row, bool atEnd) {
    const std::size_t keyLabel = row.substr(0, row.find(kPayloadLabel)).find(kKeyLabel);
    const std::string_view fields = row.substr(0, std::min(keyLabel, row.find(kPayloadLabel)));
    const auto keySize = parseInteger<std::int32_t>(wordAfter(fields, {" keySize: ", " keysize: "}));
    std::string_view rest = text;
    Key key;
    std::string_view whyLost = keySize > 0 ? cause::kNotPrinted : "";
    if (keyLabel != std::string_view::npos && keySize > 0 && std::cmp_less_equal(*keySize, limits::kKeyBytes)) {
      // A key is taken by its length, since it may hold line breaks.
      const std::size_t start = keyLabel + kKeyLabel.size();
      const auto size = static_cast<std::size_t>(*keySize);
      std::string_view after = text.substr(std::min(start + size, text.size()));
      const auto lineEnd = takeWholeLine(after, atEnd);
      if (!lineEnd && !atEnd) {
        return false;
      }
      const std::string_view next = withoutReturn(lineEnd.value_or(""));
      const bool fits = start + size <= text.size() && (next.empty() || next.starts_with(" payload:"));
      key = fits ? text.substr(start, size) : row.substr(start, row.find(kPayloadLabel, start) - start);
      rest = fits ? text.substr(start + size) : text;
      whyLost = damageTo(*key, fits);
    }
    readRecord(fields, keySize, key, whyLost);
    takeLine(rest);
    text = rest;
    return true;
  }

  /// The tool prints a key as text, with U+FFFD or, in an ASCII locale, `?` for each byte that is none.
  [[nodiscard]] std::string_view damageTo(std::string_view key, bool hasItsLength) const {
    if (hasReplacementCharacter(key) || (hasControlByte(key) && holds(key, "?"))) {
      return cause::kReplaced;
    }
    // With `--key-decoder-class`, only the user can tell how to encode the keys again.
    return hasItsLength || output().keyEncoder() ? "" : cause::kWrongLength;
  }

  void readRecord(std::string_view fields, std::optional<std::int32_t> keySize, Key key, std::string_view whyLost) {
    sawRecord_ = true;
    const Batch batch = fields.starts_with('|') ? batch_ : batchOf(fields);
    if (const std::string_view marker = wordAfter(fields, {" endTxnMarker: "}); batch.isControl || !marker.empty()) {
      transactions_.end(batch.producerId.value_or(-1), marker == "ABORT");
      return;
    }
    const std::string_view valueSize = wordAfter(fields, {" valueSize: ", " valuesize: "});
    if (batch.isDamaged || !keySize || !readSize(valueSize) ||
        (!partition_ && output().lessons().hasPartitions == true)) {
      output().broken(line(), whyBroken(batch, keySize && readSize(valueSize)));
      return;
    }
    if (!partition_) {
      output().remark({Severity::Warning, "dump-no-partition",
                       "The dump does not show the folder of its segment, which alone tells the partition",
                       "give kafka-dump-log the whole path, and keep its lines that start with Dumping"});
    }
    Record& record = output().start(line());
    record.topic = topic_;
    record.partition = partition_;
    record.producerId = batch.producerId;
    record.offset = readOffset(wordAfter(fields, {"offset: "}));
    setValueSize(record, valueSize);
    output().setTime(record, wordAfter(fields, {" CreateTime: ", " LogAppendTime: "}), "CreateTime");
    record.key = keySize >= 0 ? Key(key.value_or("")) : Key();
    transactions_.add(record, batch.isTransactional, whyLost);
  }

  static std::string_view whyBroken(const Batch& batch, bool hasSizes) {
    if (batch.isDamaged) {
      return "its batch fails its checksum";
    }
    return hasSizes ? "the path of its segment shows no partition" : "the row lacks its keySize or valueSize";
  }

  void finish() override {
    transactions_.endPartition();
    if (!sawRecord_) {
      output().broken(firstBatchLine_.value_or(1), "no record is shown; run it on .log files with --print-data-log");
    }
  }

  TransactionQueue transactions_;
  std::string topic_;
  std::optional<std::uint32_t> partition_;
  Batch batch_;
  std::optional<std::uint64_t> firstBatchLine_;
  bool sawRecord_ = false;
};

}  // namespace

bool isDumpLogLine(std::string_view line) {
  return isDumpLogRecord(line) || (line.starts_with("baseOffset: ") && holds(line, " lastOffset: ")) ||
         (line.starts_with("Dumping ") && (line.ends_with(".log") || line.ends_with("index")));
}

Reading readingOfDumpLog() {
  return {.open = [](Output& output) { return std::make_unique<DumpLogParser>(output); }};
}

}  // namespace keyroute::dump::detail
