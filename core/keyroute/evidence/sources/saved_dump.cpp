#include <keyroute/evidence/sources/saved_dump.hpp>

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>

namespace keyroute::sources {
namespace {

bool needsNoEscape(std::string_view text) {
  return std::ranges::all_of(
      text, [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; });
}

}  // namespace

void appendAsDump(std::span<const dump::Record> records, std::string& text) {
  const auto out = std::back_inserter(text);
  for (const dump::Record& record : records) {
    // Kafka allows nothing in a topic's name that JSON would escape.
    fmt::format_to(out, R"({{"topic":"{}","partition":{},"offset":{},)", record.topic, record.partition.value_or(0),
                   record.offset.value_or(0));
    if (record.timeMs) {
      fmt::format_to(out, R"("timestamp":{},)", *record.timeMs);
    }
    if (!record.key) {
      text += R"("key":null,)";
    } else if (needsNoEscape(*record.key)) {
      fmt::format_to(out, R"("key":"{}",)", *record.key);
    } else {
      fmt::format_to(out, R"("keyHex":"{}",)", toHex(*record.key));
    }
    fmt::format_to(out, "\"valueSize\":{}}}\n", record.tombstone ? -1 : std::int64_t{record.valueBytes.value_or(0)});
  }
}

}  // namespace keyroute::sources
