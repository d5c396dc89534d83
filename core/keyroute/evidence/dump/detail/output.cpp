#include <keyroute/evidence/dump/detail/output.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>

namespace keyroute::dump::detail {
namespace {

constexpr std::size_t kBrokenRowsLocated = 5;

/// A damaged row still has the marks of data: a leading number, or JSON's punctuation.
bool looksLikeTitle(std::string_view text) {
  return !text.empty() && !isDigit(text.front()) && text.front() != '{' && text.find("\":") == std::string_view::npos;
}

}  // namespace

Output::Output(Sink sink, KeyEncoder encodeKey) : sink_(std::move(sink)), encodeKey_(std::move(encodeKey)) {}

bool Output::review(Record& record, bool doubtfulNull) {
  if (record.key && record.key->size() > limits::kKeyBytes) {
    broken(record.line, fmt::format("the key is longer than the limit of {}", byteSize(limits::kKeyBytes)));
    return false;
  }
  if (record.topic.size() > limits::kNameBytes) {
    broken(record.line, fmt::format("the topic's name is longer than the limit of {} bytes", limits::kNameBytes));
    return false;
  }
  if (encodeKey_ && record.key && !record.keyLost) {
    Result<std::string> bytes = encodeKey_(*record.key);
    if (!bytes) {
      broken(record.line, bytes.error().message);
      return false;
    }
    record.key = keep(std::move(*bytes));
  }
  if (record.keyLost && summary_.lostKeys++ == 0) {
    summary_.firstLostKeyLine = record.line;
  }
  if (summary_.topic.empty()) {
    summary_.topic = record.topic;
  }
  summary_.doubtfulNulls += doubtfulNull ? 1 : 0;
  return true;
}

void Output::reject(std::uint64_t line, std::string_view text, std::string_view why) {
  if (isBlank(text) || isToolMessage(text)) {
    return;
  }
  if (summary_.records == 0 && line <= kTitleLines && looksLikeTitle(text)) {
    remark(
        {Severity::Note, "dump-title", "The text above the first record is passed over as a title", {}, atLine(line)});
    return;
  }
  broken(line, why);
}

void Output::broken(std::uint64_t line, std::string_view why) {
  if (++summary_.brokenRows <= kBrokenRowsLocated) {
    summary_.firstBrokenRows.push_back({line, std::string(why)});
  }
}

void Output::remark(Finding finding) {
  if (std::ranges::find(summary_.remarks, finding.code, &Finding::code) == summary_.remarks.end()) {
    summary_.remarks.push_back(std::move(finding));
  }
}

void Output::flush() {
  if (filled_ > 0 && sink_) {
    sink_(std::span(batch_).first(filled_));
  }
  filled_ = 0;
  kept_.clear();
}

}  // namespace keyroute::dump::detail
