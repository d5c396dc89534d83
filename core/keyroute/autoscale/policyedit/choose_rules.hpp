#pragma once

#include <string>

#include <keyroute/routing/config/routing_file.hpp>

namespace keyroute::policyedit {

/// What the rules do about more consumers than segments, in a sentence or two.
[[nodiscard]] std::string describeRules(const policy::BrokerSettings& broker);

/// The whole file with these rules named, in the encoding that it came in. It may not load under them.
[[nodiscard]] std::string chooseRules(const config::RoutingFile& file, policy::Rules rules);

}  // namespace keyroute::policyedit
