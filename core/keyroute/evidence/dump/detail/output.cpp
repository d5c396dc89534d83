#include <keyroute/evidence/dump/detail/output.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/key_damage.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::dump::detail {
namespace {

constexpr std::size_t kBrokenRowsLocated = 5;

/// A damaged row still has the marks of data: a number first or behind a tab, or JSON's punctuation.
bool looksLikeTitle(std::string_view text) {
  const auto startsWithNumber = [](std::string_view cell) { return leadingDigits(cell) > 0; };
  return std::ranges::none_of(split(text, '\t'), startsWithNumber) && !text.starts_with('{') && !holds(text, "\":");
}

/// How tools say that a record has no time.
bool meansNoTime(std::string_view text) {
  return text.empty() || text == "-1" || equalsIgnoringCase(text, "null") || text == "N/A" ||
         text.starts_with("0001-01-01");
}

}  // namespace

Output::Output(Sink sink, KeyEncoder encodeKey) : sink_(std::move(sink)), encodeKey_(std::move(encodeKey)) {}

void Output::setShownKey(Record& record, std::string_view text) {
  sawShownKey_ = true;
  const JsonValue inside = keys_.unquote && isQuoted(text) ? parseJsonValue(text) : JsonValue{};
  text = inside.isSet() ? textOf(inside) : text;
  record.key = text;
  if (hasReplacementCharacter(text)) {
    loseKey(record, cause::kReplaced);
  } else if (!keys_.whyLost.empty() && !encodeKey_) {
    loseKey(record, keys_.whyLost);
  } else if (!lessons_.keysAreVerbatim) {
    const bool rounded = lessons_.longNumbersAreRounded && isZeroFilled(text);
    if (const std::string_view why = rounded ? cause::kRounded : likelyDamage(text); !why.empty()) {
      loseKey(record, why);
    }
  }
}

void Output::setDecodedKey(Record& record, Result<std::string> bytes, std::string_view whyLost) {
  record.key = bytes ? keep(std::move(*bytes)) : "";
  if (!bytes) {
    loseKey(record, whyLost);
  }
}

void Output::loseKey(Record& record, std::string_view why) {
  whyLost_ = record.keyLost ? whyLost_ : why;
  record.keyLost = true;
}

void Output::setTime(Record& record, std::string_view text, std::string_view column) {
  text = trim(text);
  if (meansNoTime(text)) {
    return;
  }
  if (leadingDigits(text) <= 2) {
    lessons_.dates.note(text);
  }
  record.timeMs = readTime(text, lessons_.dates);
  if (!record.timeMs && summary_.unreadTimes++ == 0) {
    const bool inDoubt = lessons_.dates.leavesInDoubt(text);
    summary_.firstUnreadTime = {
        record.line, fmt::format("{} under {} {}", inQuotes(text, 40), inQuotes(column),
                                 inDoubt ? "may have the day or the month first" : "is no time that keyroute reads")};
  }
}

void Output::addHeader(Record& record, std::string_view name, std::string_view value) {
  std::vector<Header>& headers = headers_[filled_];
  headers.resize(record.headers.size());
  if (headers.size() < limits::kRecordHeaders) {
    headers.push_back({name, value});
  }
  record.headers = headers;
}

std::string_view Output::textOf(const JsonValue& value) {
  const bool escaped = value.kind == JsonValue::Kind::String && value.bytes != value.text.size();
  return escaped ? keep(unescapeJson(value.text)) : value.text;
}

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
    summary_.whyKeysLost = whyLost_;
  }
  if (summary_.topic.empty()) {
    summary_.topic = record.topic;
  }
  summary_.doubtfulNulls += doubtfulNull ? 1 : 0;
  return true;
}

void Output::reject(std::uint64_t line, std::string_view text, std::string_view why) {
  if (isBlank(text) || isToolMessage(trim(text))) {
    return;
  }
  if (summary_.records == 0 && line <= kTitleLines && looksLikeTitle(text)) {
    passTitle(line);
    return;
  }
  broken(line, why);
}

void Output::passTitle(std::uint64_t line) {
  remark({Severity::Note, "dump-title", "The text above the first record is passed over as a title", {}, atLine(line)});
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
