#include <algorithm>

#include <fmt/format.h>

#include <keyroute/autoscale/policyedit/edit.hpp>
#include <keyroute/autoscale/pulsar_import.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/changes/importer/detail/contribution.hpp>
#include <keyroute/routing/policy/broker_settings.hpp>

namespace keyroute::importer::detail {
namespace {

/// `owner` is a fact that lacks only the field and its value. `layer` is where the fields stand in a JSON input.
void addOverride(const policy::Override& fields, const Fact& owner, json::Node layer, std::vector<Fact>& facts) {
  for (const policy::Override::LaterSetting& member : policyedit::membersOf(fields)) {
    Fact& fact = facts.emplace_back(owner);
    fact.path.insert(fact.path.end(), {"autoScale", member.name});
    fact.valueText = member.valueText;
    fact.place = layer[member.name].place();
  }
}

std::string fileStem(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return std::string(path.substr(0, path.rfind('.')));
}

bool isInitialLayout(const segments::Graph& graph) {
  return std::ranges::equal(graph.active(),
                            segments::Graph(static_cast<std::uint32_t>(graph.active().size())).active());
}

/// Sets the contribution's namespace, and gives the topic's own name, or nothing for a namespace's override.
std::string chooseTarget(const Input& input, bool isMetadata, Contribution& contribution) {
  std::string_view target = input.topicName;
  if (const std::size_t scheme = target.find("://"); scheme != std::string_view::npos) {
    target.remove_prefix(scheme + 3);
  }
  if (const std::size_t slash = target.rfind('/'); slash != std::string_view::npos) {
    contribution.namespaceName = target.substr(0, slash);
    target.remove_prefix(slash + 1);
  }
  if (!target.empty() || (!isMetadata && !input.namespaceName.empty())) {
    return std::string(target);
  }
  std::string topic = isMetadata ? fileStem(input.name) : "";
  contribution.findings.push_back(
      {Severity::Warning,
       "target-assumed",
       isMetadata
           ? fmt::format("a topic's metadata does not name it, so it is called {} after the file", inQuotes(topic))
           : "an override does not say what it belongs to, so it is taken as the namespace's",
       isMetadata ? "give --topic" : "give --namespace or --topic",
       {}});
  return topic;
}

}  // namespace

Contribution readBrokerConf(std::string_view text) {
  autoscale::BrokerConf conf = autoscale::readBrokerConf(text);
  Contribution contribution;
  contribution.findings = std::move(conf.findings);
  addOverride(conf.defaults, {Fact::Owner::File, {}, {"defaults"}, {}, {}}, {}, contribution.facts);
  for (const auto& [name, valueText] : conf.brokerSettings) {
    contribution.facts.push_back({Fact::Owner::File, {}, {std::string(policy::kBrokerSection), name}, valueText, {}});
  }
  return contribution;
}

Contribution readPulsarJson(json::Node root, const Input& input, const Options& options) {
  autoscale::AdminJson read = autoscale::readAdminJson(root);
  Contribution contribution;
  contribution.findings = std::move(read.findings);
  if (hasFault(contribution.findings)) {
    return contribution;
  }
  const std::string topic = chooseTarget(input, read.metadata.has_value(), contribution);
  const Fact owner{
      topic.empty() && !read.metadata ? Fact::Owner::Namespace : Fact::Owner::Topic, topic, {}, {}, root.place()};
  contribution.facts.push_back(owner);
  if (read.metadata) {
    const segments::Graph& graph = read.metadata->graph;
    const Place place = root["segments"].place();
    contribution.facts.push_back(
        {Fact::Owner::Topic, topic, {"segments"}, fmt::to_string(graph.active().size()), place});
    if (!options.keepState && !isInitialLayout(graph)) {
      contribution.findings.push_back({Severity::Warning, "live-layout-dropped",
                                       "these segments come from splits or merges, and a routing file holds only their "
                                       "count, so keys will be routed to other segments than Pulsar's",
                                       "give --state with the path of the state file to write", place});
    }
  }
  if (read.autoScale) {
    addOverride(*read.autoScale, owner, read.metadata ? root["autoScalePolicy"] : root, contribution.facts);
  }
  contribution.metadata = std::move(read.metadata);
  return contribution;
}

}  // namespace keyroute::importer::detail
