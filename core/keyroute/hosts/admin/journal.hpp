#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

namespace keyroute::admin {

struct Event {
  std::int64_t timeMs = 0;
  bool isProblem = false;
  std::string message;
};

/// The latest things that the server did or ran into.
class Journal {
 public:
  static constexpr std::size_t kCapacity = 1000;

  void add(Event event) {
    if (events_.size() == kCapacity) {
      events_.pop_front();
    }
    events_.push_back(std::move(event));
    unread_ = std::min(unread_ + 1, kCapacity);
  }

  /// Those added since the last call.
  [[nodiscard]] std::vector<Event> takeUnread() {
    return {events_.end() - static_cast<std::ptrdiff_t>(std::exchange(unread_, 0)), events_.end()};
  }

  /// Oldest first.
  [[nodiscard]] const std::deque<Event>& events() const { return events_; }

 private:
  std::deque<Event> events_;
  std::size_t unread_ = 0;
};

}  // namespace keyroute::admin
