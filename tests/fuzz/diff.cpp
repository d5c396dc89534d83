// Two routing files, separated by a form feed. Each can be checked and differs from itself in nothing, and the two can
// be compared.
#include <keyroute/changes/diff/diff.hpp>

#include <cstdlib>

#include <keyroute/base/text.hpp>
#include <keyroute/changes/check/check.hpp>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace keyroute;
  const auto [oldText, newText] = splitOnce({data, size}, '\f');
  auto oldFile = config::loadRoutingFile(std::string(oldText));
  if (!oldFile) {
    return 0;
  }
  const routing::Table before = routing::Table::compile(std::move(*oldFile)).value();
  static_cast<void>(check::checkTable(before));
  if (!diff::compare(before, before).empty()) {
    std::abort();
  }
  const auto document = json::Document::parse(std::string(newText));
  if (!document) {
    return 0;
  }
  auto newFile = config::loadRoutingFile(*document);
  const Findings changes = newFile ? diff::compare(before, routing::Table::compile(std::move(*newFile)).value())
                                   : diff::compareWithBroken(before, *document, std::move(newFile.error()));
  for (const Finding& change : changes) {
    if (change.message.empty() || change.code.empty()) {
      std::abort();
    }
  }
  return 0;
}
