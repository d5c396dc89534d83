#include "cli/support/dump_input.hpp"

#include <exception>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/tables/reader.hpp>

#include "cli/support/command.hpp"
#include "cli/support/progress.hpp"
#include "cli/support/terminal.hpp"
#include "native/files.hpp"

namespace keyroute::cli {
namespace {

/// Reads on until the text has at least this many bytes, or the input ends.
void readAtLeast(native::Input& input, std::string& text, std::size_t bytes) {
  for (std::size_t before = std::string::npos; text.size() < bytes && text.size() != before;) {
    before = text.size();
    text += input.read();
  }
}

}  // namespace

std::string topicOfFile(const std::string& path) {
  const std::set<std::string> endings = {".gz", ".tsv", ".csv", ".txt", ".json", ".jsonl", ".ndjson", ".kcat", ".dump"};
  std::filesystem::path name = std::filesystem::path(native::inputName(path)).filename();
  while (endings.contains(lowerCase(name.extension().string()))) {
    name = name.stem();
  }
  return name.string();
}

void DumpInput::addTo(CLI::App& app) {
  app.add_option_function<std::string>(
         "--format", [this](const std::string& name) { options_.format = orFail(dump::parseFormat(name), "--format"); },
         "The dump's format, if detection fails: kcat, json, console, csv, tsv, keys, dump-log, ksql, confluent, kaf, "
         "kafkactl, pulsar, or a kcat -f string")
      ->type_name("FORMAT");
}

void DumpInput::expectKeyLines() {
  options_.format = dump::Format{dump::Syntax::Keys};
  options_.blankLineIsKey = true;
}

dump::Summary DumpInput::read(const std::string& path, const dump::Sink& sink) const {
  dump::Summary summary = readQuietly(path, sink);
  printFindings(dump::warnings(summary), native::inputName(path), Stream::Err);
  return summary;
}

dump::Summary DumpInput::readQuietly(const std::string& path, const dump::Sink& sink) const {
  dump::ReadOptions options = options_;
  if (keys_ != nullptr && !keys_->isPlainText()) {
    options.encodeKey = [this](std::string_view text) { return keys_->encode(text); };
  }
  // The core is built without exceptions, so one from the sink waits here until the reader returns.
  std::exception_ptr thrown;
  dump::Reader reader(std::move(options), [&](std::span<const dump::Record> records) {
    try {
      if (!thrown) {
        sink(records);
      }
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  native::Input input(path);
  std::string head;
  if (tables_ != nullptr && !options_.format) {
    readAtLeast(input, head, tables::kHeadBytes);
    if (tables::isTable(head)) {
      readAtLeast(input, head, limits::kDocumentBytes + 1);
      orFail(tables::read(std::move(head), {input.name(), topicOfFile(path)}, *tables_), input.name());
      return {.source = std::string(kTableSource)};
    }
  }
  Progress progress(showProgress_);
  std::uint64_t bytes = 0;
  std::string_view chunk;
  do {
    chunk = bytes == 0 && !head.empty() ? head : input.read();
    const Result<void> result = chunk.empty() ? reader.finish() : reader.feed(chunk);
    if (thrown) {
      std::rethrow_exception(thrown);
    }
    orFail(result, input.name());
    bytes += chunk.size();
    if (progress.isDue()) {
      progress.show(bytes, input.size(),
                    fmt::format("{}, {}", counted(reader.summary().records, "record"), byteSize(bytes)));
    }
  } while (!chunk.empty());
  return reader.summary();
}

}  // namespace keyroute::cli
