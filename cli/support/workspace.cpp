#include "cli/support/workspace.hpp"

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>

#include "cli/support/command.hpp"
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

}  // namespace

json::Document openJson(const std::string& path) {
  auto document = json::Document::parse(native::readWhole(path));
  if (!document) {
    throw Failure("cannot read " + native::inputName(path), native::inputName(path), {std::move(document.error())});
  }
  return std::move(*document);
}

config::RoutingFile openRoutingFile(const std::string& path) {
  return loadedOrFail(config::loadRoutingFile(native::readWhole(path)), path);
}

segments::State openState(const std::string& path) {
  const std::string statePath = native::statePathOf(path);
  auto bytes = path == "-" ? std::nullopt : native::readIfPresent(statePath);
  return bytes ? loadedOrFail(segments::loadState(std::move(*bytes)), statePath) : segments::State{};
}

void saveState(const std::string& path, const segments::State& state) {
  native::writeAtomically(native::statePathOf(path), segments::formatState(state));
}

routing::Table openTable(const std::string& path) {
  config::RoutingFile file = openRoutingFile(path);
  const routing::LiveSegments live = openState(path).live();
  return orFail(routing::Table::compile(std::move(file), live),
                live.empty() ? native::inputName(path) : native::statePathOf(path));
}

}  // namespace keyroute::cli
