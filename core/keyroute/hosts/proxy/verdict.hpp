#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/routing/proxy/request.hpp>
#include <keyroute/routing/table.hpp>

namespace keyroute::proxy {

/// What became of a message, for metrics. The last four are shadow mode's, and say what enforcing would have done.
enum class Outcome : std::uint8_t {
  Keyed,
  Explicit,
  Keyless,
  UnknownKey,
  Refused,
  Passed,  ///< A request that holds no message, such as a consumer's.
  ShadowSame,
  ShadowDiffers,
  ShadowRefused,
  ShadowUnknown,
};
inline constexpr std::array<std::string_view, 10> kOutcomeNames{
    "keyed",  "explicit",    "keyless",        "unknown_key",    "refused",
    "passed", "shadow_same", "shadow_differs", "shadow_refused", "shadow_unknown"};

struct Tally {
  const routing::Destination* destination = nullptr;  ///< Null when the request named no known topic.
  Outcome outcome = Outcome::Passed;
  std::uint64_t messages = 1;
};

/// Traffic into a segment of a scalable topic.
struct Arrival {
  const routing::Destination* destination = nullptr;
  std::uint64_t segment = 0;
  std::uint64_t messages = 1;
  std::optional<std::uint64_t> bytes;  ///< Nothing when the body is still to come and its length was not declared.
};

struct Stamp {
  std::string_view name;
  std::string value;
};

/// Asks for an explanation in a request, and carries it in the response.
inline constexpr std::string_view kExplainRequestHeader = "x-message-explain";
inline constexpr std::string_view kExplainResponseHeader = "x-keyroute-explain";

/// What to do with a request. Every text that goes into a header is safe there.
struct Verdict {
  bool needsBody = false;  ///< Nothing else is set: ask again with the body.
  std::optional<Refusal> refusal;
  /// Only what holds for every record of the request.
  std::vector<Stamp> stamps;
  std::optional<std::string> rewrittenBody;
  bool mixedBatch = false;
  std::vector<std::string> explanation;
  std::vector<Tally> tallies;
  std::vector<Arrival> arrivals;
};

}  // namespace keyroute::proxy
