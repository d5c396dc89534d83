#include <limits>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/routing/config/detail/sections.hpp>
#include <keyroute/routing/config/routing_file.hpp>

namespace keyroute::config {
namespace {

/// False for a later format, whose other fields would only give misleading problems.
bool readVersion(json::Reader& reader, json::Node root) {
  const json::Node node = root["version"];
  if (!node.isSet()) {
    reader.error(root, "missing-field", "\"version\" is required in a routing file",
                 fmt::format("add \"version\": {}", kRoutingFileVersion));
  }
  const auto version = reader.integer(node, 1, std::numeric_limits<std::int32_t>::max());
  if (version > kRoutingFileVersion) {
    reader.error(node, "unsupported-version",
                 fmt::format("the file has version {}, but this keyroute reads up to version {}", node.source(),
                             kRoutingFileVersion),
                 "upgrade keyroute");
    return false;
  }
  return true;
}

std::optional<groupid::Layout> readLayout(json::Reader& reader, json::Node node) {
  groupid::Maxima maxima;
  bool readable = reader.object(node, {"maxStreams", "maxTopics", "maxPartitions"}) || !node.isSet();
  const auto readMaximum = [&](std::string_view name, std::uint64_t& maximum) {
    if (const auto value = reader.integer(node[name], 1, std::numeric_limits<std::int64_t>::max())) {
      maximum = static_cast<std::uint64_t>(*value);
    } else if (node[name].isSet()) {
      readable = false;
    }
  };
  readMaximum("maxStreams", maxima.streams);
  readMaximum("maxTopics", maxima.topics);
  readMaximum("maxPartitions", maxima.partitions);
  if (!readable) {
    return std::nullopt;
  }
  const Result<groupid::Layout> layout = groupid::Layout::create(maxima);
  if (!layout) {
    reader.error(node, "layout-reaches-sentinel", layout.error().message, "lower one of the maxima");
    return std::nullopt;
  }
  return *layout;
}

void readSections(json::Reader& reader, RoutingFile& file) {
  const json::Node root = file.document.root();
  reader.object(
      root, {"version", "layout", "shards", "defaults", "namespaces", "topicMapping", "producer", "consumers", "proxy",
             kafka::kSection, policy::kBrokerSection, policy::kRulesMember, "joins", "tests", "$schema"});
  reader.string(root["$schema"]);
  const std::optional<groupid::Layout> layout = readLayout(reader, root["layout"]);
  file.layout = layout.value_or(groupid::Layout());
  file.shards = reader.count(root["shards"], 1, limits::kShards).value_or(1);
  detail::readTopics(reader, file, layout.has_value());
  detail::readTopicMapping(reader, file);
  file.producer = producer::readProducer(reader, root["producer"], file.topicMapping);
  file.consumers = consumers::readConsumers(reader, root["consumers"], [&](json::Node name) {
    const Topic* const topic = detail::referencedTopic(reader, file, name);
    return topic != nullptr ? std::optional(topic->displayName()) : std::nullopt;
  });
  file.proxy = proxy::readSettings(reader, root["proxy"]);
  file.broker = policy::readBrokerSettings(reader, root[policy::kBrokerSection],
                                           policy::readRules(reader, root[policy::kRulesMember]));
  detail::readJoins(reader, file);
  file.kafkaFilter = kafka::readSettings(reader, root[kafka::kSection]);
  detail::readTests(reader, file);
}

}  // namespace

tl::expected<RoutingFile, Findings> loadRoutingFile(std::string bytes) {
  auto document = json::Document::parse(std::move(bytes));
  if (!document) {
    return tl::unexpected(Findings{std::move(document.error())});
  }
  return loadRoutingFile(std::move(*document));
}

tl::expected<RoutingFile, Findings> loadRoutingFile(json::Document document) {
  RoutingFile file;
  file.document = std::move(document);
  json::Reader reader;
  if (const json::Node root = file.document.root(); !root.isObject()) {
    reader.wrongType(root, "an object");
  } else if (readVersion(reader, root)) {
    readSections(reader, file);
  }
  if (reader.failed()) {
    return tl::unexpected(reader.takeProblems());
  }
  return file;
}

}  // namespace keyroute::config
