#include <keyroute/changes/diff/detail/comparison.hpp>

#include <map>
#include <optional>

namespace keyroute::diff::detail {
namespace {

/// The old position of the topic that is at `index` in the new file.
std::optional<std::size_t> findByFullName(const config::RoutingFile& before, const config::Topic& topic,
                                          std::size_t index) {
  if (index < before.topics.size() && before.topics[index].fullName == topic.fullName) {
    return index;
  }
  const config::Topic* found = before.findTopic(topic.fullName);
  if (found == nullptr || found->fullName != topic.fullName) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(found - before.topics.data());
}

}  // namespace

MatchedTopics matchTopics(const routing::Table& before, const routing::Table& after) {
  const auto old = before.destinations();
  const auto now = after.destinations();
  MatchedTopics matched;
  matched.pairs.reserve(now.size());
  std::vector<bool> taken(old.size());
  const auto pair = [&](std::size_t from, const routing::Destination& to) {
    taken[from] = true;
    matched.pairs.push_back({&old[from], &to});
  };

  std::vector<const routing::Destination*> unmatched;
  for (std::size_t index = 0; index < now.size(); ++index) {
    const config::Topic* topic = now[index].declared;
    if (const auto from = topic != nullptr ? findByFullName(before.file(), *topic, index) : std::nullopt) {
      pair(*from, now[index]);
    } else {
      unmatched.push_back(&now[index]);
    }
  }

  std::map<std::string_view, std::size_t> leftOver;
  for (std::size_t index = 0; index < old.size(); ++index) {
    if (!taken[index]) {
      leftOver.emplace(old[index].name, index);
    }
  }
  for (const routing::Destination* destination : unmatched) {
    if (const auto from = leftOver.find(destination->name); from != leftOver.end()) {
      pair(from->second, *destination);
    } else {
      matched.added.push_back(destination);
    }
  }
  for (std::size_t index = 0; index < old.size(); ++index) {
    if (!taken[index]) {
      matched.removed.push_back(&old[index]);
    }
  }
  return matched;
}

Finding* Comparison::open(Severity severity, std::string_view code, json::Node node) {
  Finding* finding = findings.open(severity, code);
  if (finding != nullptr) {
    finding->place = either(node, after.document.root()).place();
  }
  return finding;
}

json::Node Comparison::layerNode(const routing::Destination& topic, Layer layer) const {
  if (layer == Layer::Defaults || topic.declared == nullptr) {
    return after.document.root()["defaults"];
  }
  return layer == Layer::Namespace ? after.namespaceOf(*topic.declared).node : topic.declared->node;
}

}  // namespace keyroute::diff::detail
