#include "cli/support/dump_input.hpp"

#include <exception>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>

#include "cli/support/command.hpp"
#include "cli/support/progress.hpp"
#include "cli/support/terminal.hpp"
#include "native/files.hpp"

namespace keyroute::cli {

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
  Progress progress(showProgress_);
  std::uint64_t bytes = 0;
  std::string_view chunk;
  do {
    chunk = input.read();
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
