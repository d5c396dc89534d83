#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/limits.hpp>
#include <keyroute/evidence/dump/reader.hpp>

namespace keyroute::dump::detail {

/// Where a parser puts what it reads: gathers records into batches for the sink, and keeps the summary.
class Output {
 public:
  /// Without a sink, records are only counted.
  explicit Output(Sink sink = {}, KeyEncoder encodeKey = {});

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
    return record;
  }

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

  /// Counts a row that gave no record, unless it is a tool's own message or a title above the first record.
  void reject(std::uint64_t line, std::string_view text, std::string_view why);
  void broken(std::uint64_t line, std::string_view why);
  /// At most one remark is kept for each code.
  void remark(Finding finding);

  /// Must be called before the text that records point into goes away.
  void flush();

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
};

inline bool Output::needsReview(const Record& record) const {
  return encodeKey_ || record.keyLost || (!record.topic.empty() && summary_.topic.empty()) ||
         (record.key && record.key->size() > limits::kKeyBytes) || record.topic.size() > limits::kNameBytes;
}

}  // namespace keyroute::dump::detail
