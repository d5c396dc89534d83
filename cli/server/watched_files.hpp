#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <keyroute/hosts/admin/transaction.hpp>

namespace keyroute::cli {

/// A routing file and its state file, and whether they have changed since they were read.
class WatchedFiles {
 public:
  explicit WatchedFiles(const std::string& routingPath);

  /// Both files as they stood at one moment, even while another process is writing them.
  [[nodiscard]] Result<admin::Files> read();
  /// Costs two `stat` calls. It can miss a change only while `isSettled` is false.
  [[nodiscard]] bool changed() const { return stamps() != readAt_; }
  /// For a writer. A file that it creates and someone then removes would otherwise look as it did when it was read.
  void markChanged() { readAt_.reset(); }
  /// Timestamps are coarse and inodes are reused, so files read just after a change may change again unseen.
  [[nodiscard]] bool isSettled() const { return settled_; }

  [[nodiscard]] const std::string& pathOf(admin::FileKind file) const {
    return file == admin::FileKind::Routing ? routingPath_ : statePath_;
  }

 private:
  /// All zero for a file that is missing.
  struct Stamp {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::chrono::nanoseconds changedAt{};

    friend bool operator==(const Stamp&, const Stamp&) = default;
  };
  using Stamps = std::array<Stamp, 2>;

  [[nodiscard]] static Stamp stampOf(const std::string& path);
  [[nodiscard]] Stamps stamps() const { return {stampOf(routingPath_), stampOf(statePath_)}; }

  std::string routingPath_;
  std::string statePath_;
  std::optional<Stamps> readAt_;
  bool settled_ = false;
};

}  // namespace keyroute::cli
