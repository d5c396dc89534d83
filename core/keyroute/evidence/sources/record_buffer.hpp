#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <keyroute/evidence/dump/record.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::sources {

/// Gathers records and their headers for a sink. It holds views only.
class RecordBuffer {
 public:
  RecordBuffer() { headers_.reserve(kHeaders); }

  /// Take the records before adding another.
  [[nodiscard]] bool isFull() const {
    return records_.size() >= kRecords || headers_.size() + limits::kRecordHeaders > kHeaders;
  }

  /// Copying a blank record is several times quicker than the loop with which GCC clears a new one.
  dump::Record& add() { return records_.emplace_back(blank_); }

  /// To the record added last.
  void addHeader(std::string_view name, std::string_view value) {
    if (const std::size_t count = records_.back().headers.size(); count < limits::kRecordHeaders) {
      headers_.push_back({name, value});
      records_.back().headers = std::span(headers_).last(count + 1);
    }
  }

  void flush(const dump::Sink& sink) {
    if (!records_.empty()) {
      sink(records_);
    }
    records_.clear();
    headers_.clear();
  }

 private:
  static constexpr std::size_t kRecords = 256;  ///< A census is quickest with a few hundred.
  static constexpr std::size_t kHeaders = 8 * limits::kRecordHeaders;

  dump::Record blank_;
  std::vector<dump::Record> records_;
  std::vector<dump::Header> headers_;  ///< Never outgrows its first allocation, which the records point into.
};

}  // namespace keyroute::sources
