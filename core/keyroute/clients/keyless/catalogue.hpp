#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <keyroute/base/result.hpp>
#include <keyroute/clients/partition/formula.hpp>

namespace keyroute::keyless {

enum class Kind : std::uint8_t {
  BuiltIn,
  BuiltInUniform,
  DefaultSticky,
  UniformSticky,
  RoundRobin,
  RoundRobinDouble,
  TimedSticky,
  Random,
  Balanced,
};

/// A producer that can be simulated.
struct Strategy {
  std::string_view name;
  Kind kind = Kind::BuiltIn;
  std::string_view client;       ///< Who behaves so, and under which setting.
  std::string_view description;  ///< Completes "the producer …".
  partition::Formula keyed;      ///< Places a record that has a key, unless its hash is `None`.
};

/// The entries live as long as the program. Today's Java default comes first.
[[nodiscard]] std::span<const Strategy> allStrategies();

[[nodiscard]] Result<const Strategy*> findStrategy(std::string_view name);

}  // namespace keyroute::keyless
