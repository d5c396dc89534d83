#pragma once

#include <string>
#include <utility>

#include <tl/expected.hpp>

namespace keyroute {

/// Why an operation gave no value, as a sentence for the user, without a final full stop.
struct Error {
  std::string message;
};

template <typename T>
using Result = tl::expected<T, Error>;

[[nodiscard]] inline tl::unexpected<Error> fail(std::string message) {
  return tl::unexpected<Error>(Error{std::move(message)});
}

}  // namespace keyroute

/// Hands the error of a `Result`, or of another `expected`, on to the caller.
#define KEYROUTE_RETURN_IF_ERROR(...)                                  \
  do {                                                                 \
    if (const auto& outcomeToCheck = (__VA_ARGS__); !outcomeToCheck) { \
      return tl::unexpected(outcomeToCheck.error());                   \
    }                                                                  \
  } while (false)
