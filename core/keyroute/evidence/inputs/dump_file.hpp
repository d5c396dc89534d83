#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <keyroute/evidence/dump/reader.hpp>
#include <keyroute/evidence/tables/snapshot.hpp>

namespace keyroute::inputs {

/// The `dump::Summary::source` of a file that held no records but a table.
inline constexpr std::string_view kTableSource = "a table of counts";

/// `payments` for `dumps/payments.kcat.tsv.gz`.
[[nodiscard]] std::string topicOfFile(std::string_view path);

struct DumpFile {
  std::string name;
  /// Its next bytes, valid until the next call. Empty at the end. An error names the file.
  std::function<Result<std::string_view>()> next;
};

/// Reads a dump to its end. With `tables`, a table of counts goes there instead of being refused. An error names the
/// file.
[[nodiscard]] Result<dump::Summary> readDumpFile(const DumpFile& file, dump::ReadOptions options,
                                                 tables::Snapshot* tables, const dump::Sink& sink);

}  // namespace keyroute::inputs
