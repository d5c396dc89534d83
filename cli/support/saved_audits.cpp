#include "cli/support/saved_audits.hpp"

#include <algorithm>
#include <filesystem>

#include <keyroute/base/ranges.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/evidence/report/json.hpp>

#include "cli/support/command.hpp"
#include "native/files.hpp"

namespace keyroute::cli {
namespace {

/// A pipe is never one, since looking would take its first bytes.
bool isSavedAudit(const std::filesystem::path& path) {
  std::error_code ignored;
  try {
    return path != "-" && std::filesystem::is_regular_file(path, ignored) &&
           audit::looksSaved(decodeStart(native::Input(path).read().substr(0, 4 * limits::kKiB)));
  } catch (const native::FileError&) {
    return false;  // The reading of the sources says why.
  }
}

}  // namespace

audit::Report readSavedAudit(const std::string& path) {
  std::string bytes = native::readWhole(path);
  if (!audit::looksSaved(decodeStart(std::string_view(bytes).substr(0, 4 * limits::kKiB)))) {
    throw Failure(native::inputName(path) + ": this is not the output of `keyroute audit --json`");
  }
  auto report = audit::readSaved(std::move(bytes));
  if (!report) {
    throw Failure(describeFirst(report.error(), native::inputName(path)));
  }
  return std::move(*report);
}

std::vector<audit::SavedPart> readSavedAudits(std::span<const std::string> paths) {
  std::vector<std::string> saved;
  std::string other;
  for (const std::string& path : paths) {
    std::error_code notFolder;
    std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(path, notFolder), {});
    std::ranges::sort(files);
    // A data folder has thousands of entries, and its first tells.
    if (notFolder || files.empty() || !isSavedAudit(files.front())) {
      files = {path};
    }
    for (const std::filesystem::path& file : files) {
      (isSavedAudit(file) ? saved.emplace_back() : other) = file.string();
    }
  }
  if (!saved.empty() && !other.empty()) {
    throw Failure(saved.front() + " is a saved audit, and " + other + " is not: they are merged only with each other");
  }
  return collect(saved, [](const std::string& path) { return audit::SavedPart{path, readSavedAudit(path)}; });
}

}  // namespace keyroute::cli
