#include <keyroute/autoscale/policyedit/choose_rules.hpp>

#include <fmt/format.h>

#include <keyroute/base/json/edit.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::policyedit {

std::string describeRules(const policy::BrokerSettings& broker) {
  if (broker.rules == policy::Rules::Pip483) {
    return "The rules as first proposed: each consumer needs a segment of its own, and there are no entry buckets.";
  }
  return fmt::format(
      "The released rules: consumers share a segment by its entry buckets. A new topic's segments divide {} among "
      "them, and one can have up to {}.",
      withCommas(broker.entryBucketBudget), withCommas(broker.maxEntryBuckets));
}

std::string chooseRules(const config::RoutingFile& file, policy::Rules rules) {
  json::Edit edit(file.document);
  edit.set(file.document.root(), policy::kRulesMember, json::quote(policy::rulesName(rules)));
  return edit.bytes();
}

}  // namespace keyroute::policyedit
