#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace keyroute::policy {

/// Which Pulsar's auto split/merge applies.
enum class Rules : std::uint8_t {
  Pip483,   ///< As the proposal was first delivered. Meant by a file that names no rules.
  Pulsar5,  ///< As released in Pulsar 5.0, where consumers can share a segment by its entry buckets.
};

inline constexpr std::array<std::string_view, 2> kRulesNames{"pip-483", "pulsar-5.0"};

[[nodiscard]] constexpr std::string_view rulesName(Rules rules) { return kRulesNames[static_cast<std::size_t>(rules)]; }

/// The routing file's member that names them, and the line that chooses Pulsar 5.0's.
inline constexpr std::string_view kRulesMember = "autoScaleRules";
inline constexpr std::string_view kPulsar5Line = R"("autoScaleRules": "pulsar-5.0")";
/// Ends a note that Pulsar 5.0 would answer otherwise.
inline constexpr std::string_view kNameTheRules =
    R"(The file names no rules, so pip-483's apply; add "autoScaleRules": "pulsar-5.0" for the released ones)";

}  // namespace keyroute::policy
