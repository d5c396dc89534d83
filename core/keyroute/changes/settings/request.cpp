#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/changes/settings/survey.hpp>

namespace keyroute::settings {
namespace {

/// The name of one of Pulsar's objects stands for its first field, which is enough to remove it.
Result<Change> changeOf(const Cluster& cluster, std::string_view name, std::string_view text) {
  Suggester suggester(name);
  for (const auto& family : cluster.families) {
    const std::span<const Setting> fields = fieldsOf(*family, name);
    const Setting* const setting = fields.empty() ? family->find(name) : fields.data();
    if (setting != nullptr && text == "null") {
      return Change{.place = {.family = family}, .setting = setting->name};
    }
    if (fields.size() > 1) {
      return fail(fmt::format("{} has several fields; set one at a time, such as {}", name, setting->name));
    }
    if (setting != nullptr) {
      return parseValue(*setting, text).map([&](const std::string& value) {
        return Change{.place = {.family = family}, .setting = setting->name, .value = value};
      });
    }
    std::ranges::for_each(family->settings, [&](const Setting& other) { suggester.consider(other.name); });
  }
  return fail(
      fmt::format("{} is no setting of these topics; {}", inQuotes(name), suggester.question("--all lists them")));
}

/// The topics, namespaces or brokers that have this layer and match.
std::vector<Topic> placesOf(const Cluster& cluster, const std::shared_ptr<const Family>& family, Layer layer,
                            std::span<const std::string> patterns) {
  std::vector<Topic> places;
  if (layer > Layer::Namespace) {
    std::ranges::copy_if(cluster.topics, std::back_inserter(places),
                         [&](const Topic& topic) { return topic.family == family && isChosen(topic.name, patterns); });
  } else if (layer == Layer::Namespace || (family->system == System::Kafka && layer != Layer::Cluster)) {
    for (const std::string& group : cluster.groups) {
      places.insert(places.end(), isChosen(group, patterns) ? 1 : 0, topicIn(family, group));
    }
  } else if (patterns.empty()) {
    places.push_back(topicIn(family, ""));
  }
  return places;
}

}  // namespace

Result<void> addChanges(const Cluster& cluster, std::string_view assignment, bool isForTopics,
                        std::vector<Change>& changes) {
  const std::size_t equals = assignment.rfind('=');
  if (equals == std::string_view::npos) {
    return fail(fmt::format("{} is not of the form NAME=VALUE or LAYER:NAME=VALUE", inQuotes(assignment)));
  }
  const std::size_t colon = assignment.rfind(':', equals);
  const auto [named, where] = splitOnce(colon == std::string_view::npos ? "" : assignment.substr(0, colon), ':');
  Result<Change> change =
      changeOf(cluster, trim(assignment.substr(colon + 1, equals - colon - 1)), trim(assignment.substr(equals + 1)));
  KEYROUTE_RETURN_IF_ERROR(change);
  const std::shared_ptr<const Family> family = change->place.family;
  const std::vector<std::string_view> names = collect(std::span(family->layers).subspan(1), layerName);
  const Layer wide = family->system == System::Kafka ? Layer::Cluster : Layer::Namespace;
  const auto found = std::ranges::find(names, named.empty() ? layerName(isForTopics ? Layer::Topic : wide) : named);
  if (found == names.end()) {
    return fail(fmt::format("{} has no layer {}; {}", change->setting, inQuotes(named), suggestChoice(named, names)));
  }
  change->layer = family->layers[static_cast<std::size_t>(found - names.begin()) + 1];
  std::vector<Topic> places =
      placesOf(cluster, family, change->layer, std::vector(where.empty() ? 0 : 1, std::string(where)));
  if (places.empty()) {
    return fail(
        fmt::format("no {} layer that was read matches {}", *found, inQuotes(where.empty() ? assignment : where)));
  }
  for (Topic& place : places) {
    changes.emplace_back(*change).place = std::move(place);
  }
  return {};
}

Result<void> narrow(Cluster& cluster, const importer::ClusterScope& scope, std::span<const std::string> patterns) {
  const auto isOutside = [&](const std::string& space) {
    return (!scope.tenant.empty() && !space.starts_with(scope.tenant + "/")) ||
           (!scope.namespaceName.empty() && space != scope.namespaceName);
  };
  if (std::erase_if(cluster.groups, isOutside) > 0 && cluster.groups.empty()) {
    return fail(scope.namespaceName.empty() ? fmt::format("tenant {} has no namespace", inQuotes(scope.tenant))
                                            : fmt::format("there is no namespace {}", inQuotes(scope.namespaceName)));
  }
  std::erase_if(cluster.topics, [&](const Topic& topic) {
    return topic.isIdle || isOutside(topic.space) || !isChosen(topic.name, patterns);
  });
  const bool isMiss = cluster.topics.empty() && !patterns.empty() && cluster.gaps.empty();
  return isMiss ? fail(fmt::format("no topic matches {}", inQuotes(patterns.front()))) : Result<void>();
}

}  // namespace keyroute::settings
