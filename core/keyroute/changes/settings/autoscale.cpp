#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/changes/settings/model.hpp>
#include <keyroute/changes/settings/pulsar.hpp>

namespace keyroute::settings {
namespace {

/// The strongest of these layers wins.
policy::Override overrideIn(const Resolver& topic, std::initializer_list<Layer> layers) {
  policy::Override fields;
  for (const Layer layer : layers) {
    for (const auto& [name, text] : topic.valuesAt(layer)) {
      if (const policy::FieldInfo* const info = policy::findField(name)) {
        fields.set(info->field, policy::parseValue(info->field, text).value_or(info->builtIn));
      }
    }
  }
  return fields;
}

policy::Resolution resolveWith(const Resolver& topic, const policy::Override& space) {
  return policy::resolve(overrideIn(topic, {Layer::Static, Layer::Cluster, Layer::Defaults}), space,
                         overrideIn(topic, {Layer::Topic}));
}

void checkAutoscale(const Resolver& topic, std::vector<Problem>& problems) {
  if (topic.topic().isIdle) {
    return;
  }
  const policy::Resolution resolution = autoscalePolicy(topic);
  // A broker never checks the removal of an override.
  const bool isChecked = topic.top() >= Layer::Namespace && !overrideIn(topic, {topic.top()}).empty();
  for (const policy::Violation& violation : resolution.violations) {
    problems.push_back({Severity::Error, "policy-invalid", violation.message(), resolution.explain(violation),
                        "change a field, since auto split/merge is off until then", isChecked});
  }
}

/// `pulsar-admin` has no command for a namespace's or a topic's policy.
Result<std::string> autoscaleCommand(const Resolver& changed, const Setting& setting) {
  const auto [layer, owner] = changed.scopeAt(changed.top());
  if (layer < Layer::Defaults) {
    return brokerCommand(changed, setting);
  }
  if (changed.family().layers[1] == Layer::Defaults) {
    return fmt::format(R"(keyroute policy set "$FILE" --{} {}{}={})", layerName(layer),
                       owner.empty() ? "" : shellWord(owner) + " ", setting.name,
                       changed.stored(layer, setting.name).value_or("null"));
  }
  const policy::Override fields = overrideIn(changed, {layer});
  return fmt::format(
      R"(curl {} "$ADMIN_URL"{})",
      fields.empty() ? "-X DELETE"
                     : "-H Content-Type:application/json -d " + shellWord(json::compact(policy::toJson(fields))),
      shellWord(layer == Layer::Topic ? fmt::format("/admin/v2/scalable/{}/autoScalePolicy", owner)
                                      : fmt::format("/admin/v2/namespaces/{}/scalableTopicAutoScalePolicy", owner)));
}

}  // namespace

policy::Resolution autoscalePolicy(const Resolver& topic) {
  return resolveWith(topic, overrideIn(topic, {Layer::Namespace}));
}

bool needsNamespaceOverride(const Resolver& topic) {
  return !resolveWith(topic, {}).valid() && autoscalePolicy(topic).valid();
}

/// A broker checks a namespace's override without its topics. So only an invariant between two fields can break
/// unseen, and only where the topic sets one of them and inherits the other.
std::vector<Clash> clashesOf(const policy::Resolution& resolution) {
  std::vector<Clash> clashes;
  const auto consider = [&](policy::Field upper, policy::Field lower, bool mayBeEqual) {
    const bool setsUpper = resolution[upper].source == Layer::Topic;
    const bool setsLower = resolution[lower].source == Layer::Topic;
    if (setsUpper && !setsLower) {
      clashes.push_back({lower, mayBeEqual ? ">" : ">=", resolution[upper].value});
    } else if (setsLower && !setsUpper) {
      clashes.push_back({upper, mayBeEqual ? "<" : "<=", resolution[lower].value});
    }
  };
  consider(policy::Field::MaxSegments, policy::Field::MinSegments, true);
  for (std::size_t metric = 0; metric < policy::kMetricCount; ++metric) {
    consider(policy::splitThreshold(metric), policy::mergeThreshold(metric), false);
  }
  return resolution.valid() ? clashes : std::vector<Clash>();
}

Values valuesOf(const policy::Override& layer) {
  Values values;
  for (const auto& [field, value] : layer.settings()) {
    values.emplace(policy::infoOf(field).name, policy::formatValue(value));
  }
  return values;
}

Family autoscaleFamily(policy::Rules rules, std::vector<Layer> layers) {
  Family family{System::Autoscale, std::move(layers), {}, {}, {}, checkAutoscale, autoscaleCommand};
  for (const policy::FieldInfo& info : policy::fieldsOf(rules)) {
    family.settings.push_back(
        {std::string(info.name), Unit::Field, policy::formatValue(info.builtIn), std::string(info.brokerKey)});
  }
  return family;
}

Cluster clusterOf(const config::RoutingFile& file, const config::Topic* only) {
  const auto family = std::make_shared<const Family>(
      autoscaleFamily(file.broker.rules, {Layer::BuiltIn, Layer::Defaults, Layer::Namespace, Layer::Topic}));
  Cluster cluster{.families = {family}, .rules = file.broker.rules};
  cluster.scopes[{}] = valuesOf(file.defaults.autoScale);
  for (const config::Namespace& space : file.namespaces) {
    cluster.groups.push_back(space.name);
    cluster.scopes[{Layer::Namespace, space.name}] = valuesOf(space.settings.autoScale);
  }
  for (const config::Topic& topic : only != nullptr ? std::span(only, 1) : std::span(file.topics)) {
    cluster.topics.push_back(
        {.name = topic.fullName, .family = family, .space = file.namespaceOf(topic).name, .isIdle = !topic.segments});
    if (!topic.settings.autoScale.empty()) {
      cluster.scopes[{Layer::Topic, topic.fullName}] = valuesOf(topic.settings.autoScale);
    }
  }
  return cluster;
}

}  // namespace keyroute::settings
