#pragma once

#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/result.hpp>

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name.
class App;
}  // namespace CLI

namespace keyroute::cli {

enum class Exit : unsigned char { Fine = 0, Fault = 1, BadInput = 2 };

/// Ends the command. `main` prints the message, then any findings, on standard error.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, Exit status = Exit::BadInput)
      : std::runtime_error(message), status_(status) {}
  Failure(const std::string& message, std::string fileName, Findings findings)
      : std::runtime_error(message), fileName_(std::move(fileName)), findings_(std::move(findings)) {}

  [[nodiscard]] Exit status() const { return status_; }
  [[nodiscard]] const std::string& fileName() const { return fileName_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  Exit status_ = Exit::BadInput;
  std::string fileName_;
  Findings findings_;
};

/// The value, or a `Failure` whose message starts with `place`: a file or an option.
template <typename T>
T orFail(Result<T> result, std::string_view place = {}) {
  if (!result) {
    throw Failure(place.empty() ? result.error().message : std::string(place) + ": " + result.error().message);
  }
  if constexpr (!std::is_void_v<T>) {
    return std::move(*result);
  }
}

/// The core is built without exceptions, so one from a callback waits here until the core returns.
class PendingException {
 public:
  /// The call, which does nothing once any has thrown.
  [[nodiscard]] auto guard(const auto& call) {
    return [this, call](auto argument) {
      try {
        if (!thrown_) {
          call(std::move(argument));
        }
      } catch (...) {
        thrown_ = std::current_exception();
      }
    };
  }

  explicit operator bool() const { return static_cast<bool>(thrown_); }

  void rethrow() const {
    if (thrown_) {
      std::rethrow_exception(thrown_);
    }
  }

 private:
  std::exception_ptr thrown_;
};

using Action = std::function<Exit()>;

/// A subcommand. Each file in cli/commands defines one as a constant, which adds it to the program.
struct Command {
  /// Declares the options on the subcommand, and returns what to run once they are parsed.
  using Define = Action (*)(CLI::App& app);

  Command(const char* name, const char* summary, Define define) noexcept;

  const char* name;
  const char* summary;
  Define define;
  const char* group = "";  ///< Its heading in the help text. Without one it is not listed.
  const char* example = "";
};

/// In the order of the help text.
[[nodiscard]] std::vector<Command> allCommands();

}  // namespace keyroute::cli
