#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include <keyroute/hosts/admin/service.hpp>

#include "cli/server/http_server.hpp"
#include "cli/server/watched_files.hpp"

namespace keyroute::cli {

/// Gives an `admin::Service` its disk, its clock and its thread.
///
/// The file lock is always taken before the mutex, so that waiting for another writer holds up no reader.
class AdminHost {
 public:
  /// Throws a `Failure` if the files do not load.
  AdminHost(const std::string& path, const admin::Access& access, admin::Pace pace);
  ~AdminHost();
  AdminHost(const AdminHost&) = delete;
  AdminHost& operator=(const AdminHost&) = delete;

  /// The host must outlive the server that this is given to.
  [[nodiscard]] Site site();
  /// Starts watching the files, running the controllers and printing the log.
  void start();

 private:
  [[nodiscard]] std::int64_t nowMs() const;
  [[nodiscard]] admin::Response respond(const admin::Request& request);
  [[nodiscard]] admin::Response respondToWrite(const admin::Request& request);
  /// Makes the transaction durable and commits it, or gives the refusal. The caller holds the lock and the mutex.
  [[nodiscard]] std::optional<admin::Response> store(const admin::Transaction& transaction);
  void reload();
  void runUntilStopped();
  void tick();
  void printLog();

  /// The wall clock at the start, carried forward by a steady one, so that setting the clock expires nothing.
  std::chrono::system_clock::time_point startedAt_ = std::chrono::system_clock::now();
  std::chrono::steady_clock::time_point startedAtSteady_ = std::chrono::steady_clock::now();
  std::string path_;
  admin::Access access_;

  std::mutex mutex_;
  WatchedFiles files_;
  admin::Service service_;
  bool stopping_ = false;
  std::condition_variable stopRequested_;
  std::thread worker_;
};

}  // namespace keyroute::cli
