#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <keyroute/changes/intake/kind.hpp>

#include "gui/app/audit_intake.hpp"
#include "gui/app/workspace.hpp"

namespace keyroute::gui {

/// The one way in for a file, whether picked, dropped, pasted or named. It tells the kind from the content, and
/// changes the workspace only once the whole file has been read without fault.
class Intake {
 public:
  struct File {
    std::string name;
    std::string path;
    std::optional<std::uint64_t> size;
    /// Has it come through `begin` once more. Unset for what can be read only once.
    std::function<void()> reopen;
    bool isExample = false;
  };
  struct Progress {
    std::string text;
    std::optional<double> share;
  };

  Intake(Workspace& workspace, Platform& platform) : workspace_(workspace), audits_(workspace, platform) {}

  /// For folders, segments, several dumps and live clusters.
  [[nodiscard]] AuditIntake& audits() { return audits_; }

  void begin(File file);
  /// False once no more is wanted, after a fault or `cancel`. A chunk of up to 256 KiB takes a few milliseconds.
  bool feed(std::string_view chunk);
  void end();
  /// For a file that cannot be read.
  void refuse(std::string_view reason);
  void cancel();
  /// All of the above at once, for a text that is at hand.
  void take(File file, const std::shared_ptr<const std::string>& bytes);

  /// Goes on with a dump's analysis. False when there is nothing to do.
  bool work();
  /// From `begin` until the file has been shown or refused.
  [[nodiscard]] bool hasFile() const { return file_.has_value(); }
  [[nodiscard]] bool busy() const { return hasFile() || audits_.busy(); }
  [[nodiscard]] Progress progress() const;

 private:
  void decide();
  void beginDump();
  void passHeld(std::size_t mostBytes);
  void showDump();
  void refuseDump(std::string_view reason);
  [[nodiscard]] bool isAwaitedDump() const;
  void reset();

  Workspace& workspace_;
  AuditIntake audits_;
  std::optional<File> file_;
  std::optional<intake::Kind> kind_;
  std::uint64_t bytesRead_ = 0;
  bool ended_ = false;
  std::string held_;
  std::shared_ptr<Dataset> dump_;
  DumpReading reading_;
};

}  // namespace keyroute::gui
