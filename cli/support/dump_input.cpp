#include "cli/support/dump_input.hpp"

#include <chrono>
#include <cstdio>
#include <exception>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>

#include "cli/support/command.hpp"
#include "cli/support/terminal.hpp"
#include "native/files.hpp"

namespace keyroute::cli {
namespace {

/// One line on standard error, redrawn in place. A short read never shows it.
class DumpProgress {
 public:
  DumpProgress(bool wanted, std::optional<std::uint64_t> totalBytes)
      : enabled_(wanted && isTerminal(Stream::Err)), totalBytes_(totalBytes) {}
  ~DumpProgress() {
    if (shown_) {
      draw("");
    }
  }
  DumpProgress(const DumpProgress&) = delete;
  DumpProgress& operator=(const DumpProgress&) = delete;

  void advance(std::size_t bytes, std::uint64_t records) {
    bytes_ += bytes;
    if (!enabled_ || Clock::now() < due_) {
      return;
    }
    due_ = Clock::now() + std::chrono::milliseconds(100);
    shown_ = true;
    std::string line = fmt::format("{}, {}", counted(records, "record"), byteSize(bytes_));
    if (totalBytes_ >= bytes_) {
      const double share = static_cast<double>(bytes_) / static_cast<double>(totalBytes_.value_or(1));
      line = fmt::format("{} {:3.0f}%  {}", bar(share, 20), share * 100, line);
    }
    draw(("Reading " + line).c_str());
  }

 private:
  using Clock = std::chrono::steady_clock;

  static void draw(const char* line) { static_cast<void>(std::fprintf(stderr, "\r%s\x1b[K", line)); }

  bool enabled_;
  bool shown_ = false;
  std::optional<std::uint64_t> totalBytes_;
  std::uint64_t bytes_ = 0;
  Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(300);
};

}  // namespace

void DumpInput::addTo(CLI::App& app) {
  app.add_option_function<std::string>(
         "--format", [this](const std::string& name) { options_.format = orFail(dump::parseFormat(name), "--format"); },
         "The dump's format, if detection fails: kcat, json, console, csv, tsv, keys, or a kcat -f string")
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
  DumpProgress progress(showProgress_, input.size());
  std::string_view chunk;
  do {
    chunk = input.read();
    const Result<void> result = chunk.empty() ? reader.finish() : reader.feed(chunk);
    if (thrown) {
      std::rethrow_exception(thrown);
    }
    orFail(result, input.name());
    progress.advance(chunk.size(), reader.summary().records);
  } while (!chunk.empty());
  return reader.summary();
}

}  // namespace keyroute::cli
