#include "cli/support/workspace.hpp"

#include <filesystem>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/changes/capacity/spread.hpp>
#include <keyroute/changes/importer/importer.hpp>

#include "cli/support/command.hpp"
#include "cli/support/terminal.hpp"
#include "native/files.hpp"
#include "native/state_path.hpp"

namespace keyroute::cli {
namespace {

template <typename T>
T loadedOrFail(tl::expected<T, Findings> loaded, const std::string& path) {
  if (!loaded) {
    const std::string message =
        fmt::format("cannot load {}: it has {}", native::inputName(path), counted(loaded.error().size(), "problem"));
    throw Failure(message, native::inputName(path), std::move(loaded.error()));
  }
  return std::move(*loaded);
}

/// For a program such as karafka.rb, what to give instead says more than where its text stops being JSON.
tl::expected<json::Document, Findings> parseFile(const std::string& path) {
  const std::string bytes = native::readWhole(path);
  return json::Document::parse(bytes).map_error(
      [&](const Finding& syntax) { return Findings{importer::whyNotRead(path, bytes).value_or(syntax)}; });
}

}  // namespace

json::Document openJson(const std::string& path) {
  auto document = parseFile(path);
  if (!document) {
    throw Failure("cannot read " + native::inputName(path), native::inputName(path), std::move(document.error()));
  }
  return std::move(*document);
}

config::RoutingFile loadRoutingFile(std::string bytes, const std::string& path) {
  return loadedOrFail(config::loadRoutingFile(std::move(bytes)), path);
}

config::RoutingFile openRoutingFile(const std::string& path) {
  return loadedOrFail(config::loadRoutingFile(loadedOrFail(parseFile(path), path)), path);
}

segments::State openState(const std::string& path) {
  const std::string statePath = native::statePathOf(path);
  auto bytes = path == "-" ? std::nullopt : native::readIfPresent(statePath);
  return bytes ? loadedOrFail(segments::loadState(std::move(*bytes)), statePath) : segments::State{};
}

routing::Table openTable(const std::string& path) {
  config::RoutingFile file = openRoutingFile(path);
  const routing::LiveSegments live = openState(path).live();
  return orFail(routing::Table::compile(std::move(file), live),
                live.empty() ? native::inputName(path) : native::statePathOf(path));
}

std::string readImportInput(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    return native::readWhole(path);
  }
  std::string listing;
  for (fs::recursive_directory_iterator entry(fs::canonical(path, error), error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code gone;  // A running server deletes old segments.
    const std::uintmax_t bytes = entry->file_size(gone);
    listing += fmt::format("{}\t{}\n", gone ? 0 : bytes, entry->path().string());
    if (listing.size() > limits::kDocumentBytes) {
      throw Failure(path + " is a folder with too many files; give Iggy's data folder, or one stream's");
    }
  }
  if (error || importer::detectFormat(path, listing) != importer::Format::Iggy) {
    throw Failure(error ? fmt::format("cannot list {}: {}", path, error.message())
                        : path + " is a folder, but not Iggy's: it has no streams/S/topics/T/partitions/P");
  }
  return listing;
}

routing::Table openOrImport(const std::vector<std::string>& paths) {
  const std::string& first = paths.front();
  std::error_code error;
  // A pipe can be read only once.
  const bool isPipe = !std::filesystem::is_directory(first, error) && !std::filesystem::is_regular_file(first, error);
  if (paths.size() == 1 &&
      (isPipe || importer::detectFormat(first, readImportInput(first)) != importer::Format::Iggy)) {
    return openTable(first);
  }
  const auto read = [](const std::string& path) {
    return importer::Input{native::inputName(path), readImportInput(path), {}, {}};
  };
  importer::Imported imported = importer::importFiles(collect(paths, read));
  for (const importer::InputReport& report : imported.inputs) {
    printFindings(report.findings, report.name, Stream::Err);
  }
  if (!imported.routingFile) {
    throw Failure("the files cannot be read together");
  }
  routing::Table table =
      orFail(routing::Table::compile(loadedOrFail(config::loadRoutingFile(std::move(*imported.routingFile)), first)));
  if (capacity::loadsOf(table, 1).empty()) {
    printFindings({{Severity::Note, "no-amounts", "Nothing shows what a partition holds, so no shard can be called hot",
                    "add the reply to GET /streams/S/topics/T for each topic"}},
                  native::inputName(first), Stream::Err);
  }
  return table;
}

}  // namespace keyroute::cli
