#include "cli/support/dump_input.hpp"

#include <exception>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/inputs/dump_file.hpp>

#include "cli/support/command.hpp"
#include "cli/support/progress.hpp"
#include "cli/support/terminal.hpp"
#include "native/files.hpp"

namespace keyroute::cli {

void DumpInput::addTo(CLI::App& app) {
  addParsed(
      app, "--format", "FORMAT", options_.format, dump::parseFormat,
      "The dump's format, if detection fails: kcat, json, console, csv, tsv, keys, dump-log, ksql, confluent, kaf, "
      "kafkactl, pulsar, or a kcat -f string");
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
  options.encodeKey = keys_ != nullptr ? keys_->encoder() : nullptr;
  PendingException thrown;
  std::uint64_t count = 0;
  const auto add = thrown.guard([&](std::span<const dump::Record> records) {
    count += records.size();
    sink(records);
  });
  native::Input input(path);
  Progress progress(showProgress_);
  std::uint64_t bytes = 0;
  const auto next = [&]() -> Result<std::string_view> {
    if (bytes > 0 && progress.isDue()) {
      progress.show(bytes, input.size(), fmt::format("{}, {}", counted(count, "record"), byteSize(bytes)));
    }
    return thrown ? fail("stopped") : input.tryRead().map([&](std::string_view chunk) {
      bytes += chunk.size();
      return chunk;
    });
  };
  Result<dump::Summary> summary = inputs::readDumpFile({input.name(), next}, std::move(options), tables_, add);
  thrown.rethrow();
  return orFail(std::move(summary));
}

}  // namespace keyroute::cli
