#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gui/app/example_cluster.hpp"
#include "gui/app/workspace.hpp"
#include "gui/job/messages.hpp"
#include "gui/platform/platform.hpp"

namespace keyroute::gui {

/// Starts a job and takes its messages. It changes the workspace only once the job has ended well.
class AuditIntake {
 public:
  AuditIntake(Workspace& workspace, Platform& platform) : workspace_(workspace), platform_(platform) {}

  /// Stops the job before it.
  void start(job::Request request);
  void take(std::string_view message);
  /// For a job that cannot go on.
  void refuse(std::string_view reason);
  void cancel();

  /// Starts what a view has asked for, or goes on with an analysis. False when there is nothing to do.
  bool work();
  [[nodiscard]] bool busy() const { return request_ || topic_; }
  /// While it is busy.
  [[nodiscard]] std::string progress() const;
  [[nodiscard]] std::optional<double> share() const { return inbox_.share; }

 private:
  bool workOnExample();
  void showReport();
  void beginTopic(const std::string& name);
  bool workOnTopic();
  void reset();

  Workspace& workspace_;
  Platform& platform_;
  /// Without its password.
  std::optional<job::Request> request_;
  job::Inbox inbox_;
  /// A topic whose records are being read, and what Distribution shows of it meanwhile.
  std::shared_ptr<Dataset> topic_;
  std::shared_ptr<Dataset> figuresAlone_;
  std::optional<ExampleAudit> example_;
};

}  // namespace keyroute::gui
