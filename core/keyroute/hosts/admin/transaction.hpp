#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <keyroute/autoscale/controller.hpp>
#include <keyroute/hosts/admin/deployment.hpp>
#include <keyroute/hosts/admin/http.hpp>

namespace keyroute::admin {

/// By full topic name.
using Controllers = std::map<std::string, autoscale::Controller, std::less<>>;

struct FileWrite {
  FileKind file = FileKind::Routing;
  std::string bytes;
};

/// A change that has been worked out but does not show yet. The caller makes `writes()` durable, in order, and only
/// then commits it. Each write is accepted only if the pair of files loads as it would then stand, so a crash
/// between two writes leaves files that load.
class Transaction {
 public:
  explicit Transaction(std::shared_ptr<const Deployment> base) : result_(std::move(base)) {}

  [[nodiscard]] Result<void> writeRouting(std::string bytes);
  [[nodiscard]] Result<void> writeState(const segments::State& state);
  /// Stores the controllers' layouts. On commit they replace the running ones, with their cooldowns.
  [[nodiscard]] Result<void> writeLayouts(Controllers controllers);
  /// A line for the log.
  void note(std::string event) { notes_.push_back(std::move(event)); }

  [[nodiscard]] const std::vector<FileWrite>& writes() const { return writes_; }
  [[nodiscard]] const std::shared_ptr<const Deployment>& result() const { return result_; }
  [[nodiscard]] const Controllers& controllers() const { return controllers_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  Result<void> add(FileWrite write);

  std::shared_ptr<const Deployment> result_;
  std::vector<FileWrite> writes_;
  Controllers controllers_;
  std::vector<std::string> notes_;
};

/// The answer to a request. With a transaction, it may be sent only once that is durable.
struct Outcome {
  // Implicit, because most requests change nothing.
  Outcome(Response answer, std::optional<Transaction> change = std::nullopt)  // NOLINT(*-explicit-*)
      : response(std::move(answer)), transaction(std::move(change)) {}

  Response response;
  std::optional<Transaction> transaction;
};

}  // namespace keyroute::admin
