#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gui/job/request.hpp"

namespace keyroute::gui {

/// Runs a job beside the window. Destroying it does not wait: a broker that is silent would hold the window for
/// seconds, so the thread ends by itself when it next has something to say.
class JobThread {
 public:
  explicit JobThread(job::Request request);
  ~JobThread();
  JobThread(const JobThread&) = delete;
  JobThread& operator=(const JobThread&) = delete;

  /// Its next message, if one has come.
  [[nodiscard]] std::optional<std::string> take();
  /// While any thread has not ended, the program must not run its static destructors.
  [[nodiscard]] static bool anyRuns();

 private:
  class Channel;
  std::shared_ptr<Channel> channel_;
};

}  // namespace keyroute::gui
