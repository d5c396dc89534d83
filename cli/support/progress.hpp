#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>

#include "cli/support/terminal.hpp"

namespace keyroute::cli {

/// One line on standard error, redrawn in place. A short read never shows it.
class Progress {
 public:
  explicit Progress(bool wanted = true) : enabled_(wanted && isTerminal(Stream::Err)) {}
  ~Progress() {
    if (shown_) {
      draw("");
    }
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  [[nodiscard]] bool isDue() const { return enabled_ && Clock::now() >= due_; }

  /// With a bar if the total is known and not yet passed.
  void show(std::uint64_t done, std::optional<std::uint64_t> total, std::string line) {
    due_ = Clock::now() + std::chrono::milliseconds(100);
    shown_ = true;
    if (total >= done && total > 0U) {
      const double share = static_cast<double>(done) / static_cast<double>(*total);
      line = fmt::format("{} {:3.0f}%  {}", bar(share, 20), share * 100, line);
    }
    draw(("Reading " + line).c_str());
  }

  void showTopics(std::uint64_t done, std::uint64_t topics, std::uint64_t records) {
    if (isDue()) {
      show(done, topics > 1 ? std::optional(topics) : std::nullopt,
           fmt::format("topic {} of {}, {}", withCommas(done + 1), withCommas(topics), counted(records, "record")));
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  static void draw(const char* line) { static_cast<void>(std::fprintf(stderr, "\r%s\x1b[K", line)); }

  bool enabled_;
  bool shown_ = false;
  Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(300);
};

}  // namespace keyroute::cli
