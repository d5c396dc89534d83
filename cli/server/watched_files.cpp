#include "cli/server/watched_files.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "cli/support/command.hpp"
#include "native/files.hpp"
#include "native/state_path.hpp"

namespace keyroute::cli {
namespace {

/// Longer than the timestamp granularity of common file systems.
constexpr std::chrono::milliseconds kSettleTime{1100};
constexpr int kReadAttempts = 20;

Result<admin::Files> readBoth(const std::string& routingPath, const std::string& statePath) {
  try {
    return admin::Files{native::readWhole(routingPath), native::readIfPresent(statePath)};
  } catch (const std::runtime_error& failure) {
    return fail(failure.what());
  }
}

}  // namespace

WatchedFiles::WatchedFiles(const std::string& routingPath)
    : routingPath_(routingPath), statePath_(native::statePathOf(routingPath)) {}

WatchedFiles::Stamp WatchedFiles::stampOf(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    return {};
  }
#ifdef __APPLE__
  const timespec changedAt = status.st_ctimespec;
#else
  const timespec changedAt = status.st_ctim;
#endif
  return {status.st_ino, status.st_size,
          std::chrono::seconds(changedAt.tv_sec) + std::chrono::nanoseconds(changedAt.tv_nsec)};
}

Result<admin::Files> WatchedFiles::read() {
  for (int attempt = 0; attempt < kReadAttempts; ++attempt) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    const Stamps& seen = readAt_.emplace(stamps());
    settled_ = std::ranges::all_of(
        seen, [now](const Stamp& stamp) { return std::chrono::abs(now - stamp.changedAt) > kSettleTime; });
    auto files = readBoth(routingPath_, statePath_);
    if (!changed()) {
      return files;
    }
  }
  return fail(routingPath_ + " keeps changing while it is read");
}

}  // namespace keyroute::cli
