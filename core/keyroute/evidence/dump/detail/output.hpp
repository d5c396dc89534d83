#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/date.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/evidence/dump/detail/json_cursor.hpp>
#include <keyroute/evidence/dump/reader.hpp>

namespace keyroute::dump::detail {

/// What a reading does with keys that a tool shows as text.
struct KeyTreatment {
  bool unquote = false;  ///< They are JSON strings, and the key is what is inside.
  /// If set, they are lost for this cause, unless the user says how to encode them again.
  std::string_view whyLost;
};

/// What a trial on the head of a file found out, for the reading of all of it.
struct Lessons {
  DateOrder dates;
  std::optional<bool> hasPartitions;  ///< Unset if no record was seen.
  bool hasValues = false;
  bool keysAreVerbatim = false;  ///< Keys that look damaged are as their producer wrote them.
  bool longNumbersAreRounded = false;
};

/// Where a parser puts what it reads: gathers records into batches for the sink, and keeps the summary.
class Output {
 public:
  /// Without a sink, records are only counted.
  explicit Output(Sink sink = {}, KeyEncoder encodeKey = {});

  void prepare(KeyTreatment keys, Lessons lessons) {
    keys_ = keys;
    lessons_ = lessons;
  }

  /// A blank record to fill. It counts only if `commit` comes next.
  Record& start(std::uint64_t line) {
    Record& record = batch_[filled_];
    // Field by field, because GCC clears a whole record with a string instruction that costs more than parsing it.
    record.key.reset();
    record.topic = {};
    record.partition.reset();
    record.valueBytes.reset();
    record.timeMs.reset();
    record.line = line;
    record.keyLost = false;
    record.tombstone = false;
    record.offset.reset();
    record.producerId.reset();
    record.headers = {};
    return record;
  }
  /// The record that `commit` would count.
  [[nodiscard]] Record& current() { return batch_[filled_]; }

  /// Sets a key that is known only as a tool showed it, and marks it as lost if that shows damage.
  void setShownKey(Record& record, std::string_view text);
  /// Sets a key from bytes that were decoded for it, or loses it.
  void setDecodedKey(Record& record, Result<std::string> bytes, std::string_view whyLost);
  /// `why` is one of those in key_damage.hpp.
  void loseKey(Record& record, std::string_view why);
  /// A time that cannot be read is counted at once, so call this only for a row that gives a record.
  void setTime(Record& record, std::string_view text, std::string_view column);
  void addHeader(Record& record, std::string_view name, std::string_view value);

  /// `doubtfulNull` marks a null key that may have been an empty one.
  void commit(bool doubtfulNull = false) {
    Record& record = batch_[filled_];
    if ((needsReview(record) || doubtfulNull) && !review(record, doubtfulNull)) {
      return;
    }
    ++summary_.records;
    if (++filled_ == kBatchRecords) {
      flush();
    }
  }

  /// Keeps decoded text alive until the sink has seen the record being filled.
  std::string_view keep(std::string text) { return kept_.emplace_back(std::move(text)); }

  /// A JSON string's bytes, or another value's text, for as long.
  std::string_view textOf(const JsonValue& value);

  /// Counts a row that gave no record, unless it is a tool's own message or a title above the first record.
  void reject(std::uint64_t line, std::string_view text, std::string_view why);
  void broken(std::uint64_t line, std::string_view why);
  void passTitle(std::uint64_t line);
  /// At most one remark is kept for each code.
  void remark(Finding finding);

  /// Must be called before the text that records point into goes away.
  void flush();

  [[nodiscard]] const KeyEncoder& keyEncoder() const { return encodeKey_; }
  [[nodiscard]] const Lessons& lessons() const { return lessons_; }
  [[nodiscard]] bool sawShownKey() const { return sawShownKey_; }
  [[nodiscard]] Summary& summary() { return summary_; }
  [[nodiscard]] const Summary& summary() const { return summary_; }

 private:
  static constexpr std::size_t kBatchRecords = 256;

  [[nodiscard]] bool needsReview(const Record& record) const;
  /// False if the record is refused.
  bool review(Record& record, bool doubtfulNull);

  Sink sink_;
  KeyEncoder encodeKey_;
  Summary summary_;
  std::vector<Record> batch_ = std::vector<Record>(kBatchRecords);
  std::size_t filled_ = 0;
  std::deque<std::string> kept_;
  std::vector<std::vector<Header>> headers_ = std::vector<std::vector<Header>>(kBatchRecords);
  KeyTreatment keys_;
  Lessons lessons_;
  std::string_view whyLost_;
  bool sawShownKey_ = false;
};

inline bool Output::needsReview(const Record& record) const {
  return encodeKey_ || record.keyLost || (!record.topic.empty() && summary_.topic.empty()) ||
         (record.key && record.key->size() > limits::kKeyBytes) || record.topic.size() > limits::kNameBytes;
}

}  // namespace keyroute::dump::detail
