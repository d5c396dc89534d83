#include <keyroute/evidence/inputs/dump_file.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/tables/reader.hpp>

namespace keyroute::inputs {
namespace {

/// Reads on until the text has at least this many bytes, or the file ends.
Result<void> readAtLeast(const DumpFile& file, std::string& text, std::size_t bytes) {
  while (text.size() < bytes) {
    const Result<std::string_view> chunk = file.next();
    KEYROUTE_RETURN_IF_ERROR(chunk);
    if (chunk->empty()) {
      break;
    }
    text += *chunk;
  }
  return {};
}

}  // namespace

std::string topicOfFile(std::string_view path) {
  constexpr std::array<std::string_view, 9> kEndings = {".gz",    ".tsv",    ".csv",  ".txt", ".json",
                                                        ".jsonl", ".ndjson", ".kcat", ".dump"};
  std::string_view name = path == "-" ? "standard input" : path.substr(path.rfind('/') + 1);
  for (std::size_t dot = name.rfind('.'); dot != std::string_view::npos && dot > 0; dot = name.rfind('.')) {
    if (std::ranges::count(kEndings, lowerCase(name.substr(dot))) == 0) {
      break;
    }
    name = name.substr(0, dot);
  }
  return std::string(name);
}

Result<dump::Summary> readDumpFile(const DumpFile& file, dump::ReadOptions options, tables::Snapshot* tables,
                                   const dump::Sink& sink) {
  const auto named = [&](const Error& error) { return Error{file.name + ": " + error.message}; };
  std::string head;
  if (tables != nullptr && !options.format) {
    KEYROUTE_RETURN_IF_ERROR(readAtLeast(file, head, tables::kHeadBytes));
    if (tables::isTable(head)) {
      return readAtLeast(file, head, limits::kDocumentBytes + 1)
          .and_then([&] {
            return tables::read(std::move(head), {file.name, topicOfFile(file.name)}, *tables).map_error(named);
          })
          .map([] { return dump::Summary{.source = std::string(kTableSource)}; });
    }
  }
  dump::Reader reader(std::move(options), sink);
  for (Result<std::string_view> chunk = head.empty() ? file.next() : std::string_view(head);; chunk = file.next()) {
    KEYROUTE_RETURN_IF_ERROR(chunk);
    if (const Result<void> read = chunk->empty() ? reader.finish() : reader.feed(*chunk); !read) {
      return fail(named(read.error()).message);
    }
    if (chunk->empty()) {
      return reader.summary();
    }
  }
}

}  // namespace keyroute::inputs
