#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/evidence/dump/reader.hpp>

namespace keyroute::test {

/// Everything that a reader made of a dump, in a form that compares and prints.
struct Reading {
  std::string keys;     ///< `partition:key` for each record, with `null`, and `lost` for a key that is.
  std::string details;  ///< `topic/time/value bytes@line` for each.
  std::string codes;    ///< Of the warnings.
  std::string error;
  dump::Summary summary;

  [[nodiscard]] std::string all() const {
    return fmt::format("{}\n{}\n{}\n{}\n{}", keys, details, codes, error, summary.brokenRows);
  }
};

inline Reading readDump(std::string_view bytes, dump::ReadOptions options = {},
                        std::size_t chunk = std::string_view::npos) {
  Reading reading;
  const auto append = [](std::string& list, const std::string& item) { list += (list.empty() ? "" : " ") + item; };
  const auto number = [](const auto& value) { return value ? std::to_string(*value) : "-"; };
  dump::Reader reader(std::move(options), [&](std::span<const dump::Record> records) {
    for (const dump::Record& record : records) {
      const std::string key = record.key ? "<" + printable(*record.key) + ">" : "null";
      append(reading.keys, number(record.partition) + ":" + (record.keyLost ? "lost" : key));
      append(reading.details,
             fmt::format("{}/{}/{}@{}", record.topic, number(record.timeMs), number(record.valueBytes), record.line));
    }
  });
  Result<void> result;
  while (result && !bytes.empty()) {
    // A copy, so that a sanitizer sees any use of a chunk after its call.
    const std::string piece(bytes.substr(0, chunk));
    bytes.remove_prefix(piece.size());
    result = reader.feed(piece);
  }
  result = reader.finish();
  reading.error = result ? "" : result.error().message;
  reading.summary = reader.summary();
  for (const Finding& warning : dump::warnings(reading.summary)) {
    append(reading.codes, warning.code);
  }
  return reading;
}

}  // namespace keyroute::test
