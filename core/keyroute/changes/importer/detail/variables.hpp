#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/result.hpp>
#include <keyroute/changes/importer/properties.hpp>

namespace keyroute::importer::detail {

/// Logback's variables and its `${name:-default}` substitution, quirks included.
class Variables {
 public:
  /// In the order in which they are searched. `System` starts with the values that the user gave.
  enum class Scope : std::uint8_t { Local, Context, System };

  struct Substituted {
    std::string text;
    bool cut = false;  ///< Logback silently dropped all that followed a stray `}` or `:-`.
  };

  explicit Variables(Properties given) : scopes_{Properties(), Properties(), std::move(given)} {}

  void define(std::string name, std::string value, Scope scope);

  /// An undefined `${X}` gives `X_IS_UNDEFINED`. Fails where Logback reports an error, and never quotes the text.
  [[nodiscard]] Result<Substituted> substitute(std::string_view text);
  /// What Logback goes on with: the text as written, if substitution fails.
  [[nodiscard]] std::string substituteOrKeep(std::string_view text);

  /// The first few undefined variables that have left their mark in a substituted text.
  [[nodiscard]] std::vector<std::string> undefinedIn(std::string_view text) const;
  /// True if the text holds the value of a variable whose name marks it as secret.
  [[nodiscard]] bool revealsSecret(std::string_view text) const;
  /// True once `limits::kSubstitutedBytes` is passed. All substitution fails from then on.
  [[nodiscard]] bool exhausted() const { return workBytes_ > limits::kSubstitutedBytes; }

 private:
  class Expander;

  [[nodiscard]] const std::string* find(std::string_view name) const;

  std::array<Properties, 3> scopes_;
  std::set<std::string> undefined_;
  std::set<std::string> secrets_;
  std::size_t workBytes_ = 0;
};

}  // namespace keyroute::importer::detail
