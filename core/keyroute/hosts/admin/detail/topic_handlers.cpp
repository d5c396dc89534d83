#include <algorithm>
#include <set>
#include <span>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/hosts/admin/detail/handlers.hpp>
#include <keyroute/routing/config/rewrite.hpp>

// Creating and deleting a topic change both files. A layout in the state file has no effect unless the routing file
// declares its topic, so the routing file is the one that decides: it is written last to create and first to delete.
namespace keyroute::admin::detail {
namespace {

std::span<const config::Topic> topicsIn(const config::RoutingFile& file, const config::Namespace& space) {
  return std::span(file.topics).subspan(space.firstTopic, space.topicCount);
}

bool hasProperty(const segments::State& state, const config::Topic& topic, std::string_view filter) {
  const auto stored = state.topics.find(topic.fullName);
  if (stored == state.topics.end()) {
    return false;
  }
  const auto [name, value] = splitOnce(filter, '=');
  const auto property = stored->second.properties.find(std::string(name));
  return property != stored->second.properties.end() && property->second == value;
}

OrRefusal<std::uint32_t> initialSegmentCount(const Target& target) {
  const auto count = parseInteger<std::int64_t>(target.parameter("numInitialSegments").value_or("1"));
  if (!count) {
    return refuse(Status::BadRequest, "numInitialSegments must be a whole number");
  }
  if (*count < 1) {
    return refuse(Status::PreconditionFailed, "numInitialSegments must be >= 1");
  }
  if (*count > limits::kActiveSegments) {
    return refuse(Status::PreconditionFailed, fmt::format("numInitialSegments must be <= {}", limits::kActiveSegments));
  }
  return static_cast<std::uint32_t>(*count);
}

OrRefusal<segments::Metadata> newTopicMetadata(const Call& call) {
  const auto count = initialSegmentCount(call.resource.target);
  if (!count) {
    return tl::unexpected(count.error());
  }
  const auto body = call.body();
  if (!body) {
    return tl::unexpected(body.error());
  }
  json::Reader reader;
  segments::Properties properties = segments::readProperties(reader, body->root());
  if (reader.failed()) {
    return refuseBody(reader);
  }
  segments::Metadata metadata{segments::Graph(*count, call.nowMs), std::move(properties)};
  metadata.graph.adoptBuckets(call.file().broker);
  return metadata;
}

/// Above every id in use while the layout has room, so that a gap left by a deleted topic is the last resort.
std::uint64_t freeTopicId(const config::RoutingFile& file, const config::Namespace& space) {
  std::set<std::uint64_t> used;
  for (const config::Topic& topic : topicsIn(file, space)) {
    used.insert(topic.id);
  }
  std::uint64_t id = used.empty() ? 0 : *used.rbegin() + 1;
  if (id >= file.layout.topic().maximum) {
    id = 0;
    while (used.contains(id)) {
      ++id;
    }
  }
  return id;
}

std::string withTopicAdded(const config::RoutingFile& file, const config::Namespace& space, std::string_view name,
                           std::size_t segmentCount) {
  const std::string entry = fmt::format(R"({{"name": {}, "id": {}, "segments": {}}})", json::quote(name),
                                        freeTopicId(file, space), segmentCount);
  json::Edit edit(file.document);
  config::writeImpliedIds(file, edit);
  if (const json::Node topics = space.node["topics"]; topics.isArray()) {
    edit.append(topics, entry);
  } else {
    edit.set(space.node, "topics", "[" + entry + "]");
  }
  return edit.bytes();
}

bool isMapped(const config::RoutingFile& file, const config::Topic& topic) {
  const auto leadsThere = [&](const mapping::Target& target) { return file.findTopic(target.topic) == &topic; };
  return file.topicMapping && (leadsThere(file.topicMapping->defaultTarget()) ||
                               std::ranges::any_of(file.topicMapping->rules(), leadsThere, &mapping::Rule::target));
}

}  // namespace

Handled listTopics(const Call& call) {
  std::vector<std::string_view> filters;
  for (const auto& [name, value] : call.resource.target.query) {
    if (name != "property") {
      continue;
    }
    if (value.starts_with('=') || value.find('=') == std::string::npos) {
      return refuse(Status::PreconditionFailed, "A property filter has the form key=value, not " + inQuotes(value));
    }
    filters.emplace_back(value);
  }
  Json names = Json::array();
  if (const auto space = call.space()) {
    for (const config::Topic& topic : topicsIn(call.file(), **space)) {
      const auto matches = [&](std::string_view filter) { return hasProperty(*call.deployment->state, topic, filter); };
      if (topic.segments && std::ranges::all_of(filters, matches)) {
        names.push_back("topic://" + topic.fullName);
      }
    }
  }
  return jsonResponse(names);
}

Handled getTopic(const Call& call) {
  return call.scalableTopic().map([&](const config::Topic* topic) {
    segments::Metadata metadata = call.deployment->state->metadataOf(*topic);
    metadata.graph.adoptBuckets(call.file().broker);
    return Outcome(jsonResponse(segments::toJson(metadata)));
  });
}

Handled createTopic(const Call& call) {
  auto metadata = newTopicMetadata(call);
  if (!metadata) {
    return tl::unexpected(metadata.error());
  }
  const auto space = call.space();
  if (!space) {
    return tl::unexpected(space.error());
  }
  if (const config::Topic* const existing = call.declaredTopic()) {
    return refuse(Status::Conflict,
                  fmt::format("{} topic already exists: {}", existing->segments ? "Scalable" : "Partitioned",
                              call.resource.topicUrl()));
  }
  const config::Topic* const namesake = call.file().findTopic(call.resource.topic);
  // A produce request's path has room for the short name only.
  if (namesake != nullptr && call.file().proxy.ingress != proxy::Ingress::None) {
    return refuse(Status::Conflict, fmt::format("Produce requests reach {} by this name", namesake->fullName));
  }
  const std::string fullName = call.resource.space + "/" + call.resource.topic;
  const std::size_t count = metadata->graph.active().size();
  segments::State state = *call.deployment->state;
  state.topics.insert_or_assign(fullName, std::move(*metadata));

  Transaction transaction(call.deployment);
  const auto written = transaction.writeState(state).and_then(
      [&] { return transaction.writeRouting(withTopicAdded(call.file(), **space, call.resource.topic, count)); });
  std::string note = fmt::format("{}: created with {}", fullName, counted(count, "segment"));
  if (namesake != nullptr) {
    note += fmt::format("; messages for {} must now give its full name", namesake->fullName);
  }
  return conclude(written, std::move(transaction), std::move(note));
}

Handled deleteTopic(const Call& call) {
  const auto topic = call.scalableTopic();
  if (!topic) {
    return tl::unexpected(topic.error());
  }
  if (isMapped(call.file(), **topic)) {
    return refuse(Status::PreconditionFailed,
                  fmt::format("topicMapping still sends messages to {}", (*topic)->fullName));
  }
  json::Edit edit(call.file().document);
  config::writeImpliedIds(call.file(), edit);
  edit.remove((*topic)->node);

  Transaction transaction(call.deployment);
  auto written = transaction.writeRouting(edit.bytes());
  if (segments::State state = *call.deployment->state; written && state.topics.erase((*topic)->fullName) > 0) {
    written = transaction.writeState(state);
  }
  return conclude(written, std::move(transaction), (*topic)->fullName + ": deleted");
}

}  // namespace keyroute::admin::detail
