#include <keyroute/autoscale/segments/metadata.hpp>

#include <fmt/format.h>

#include <keyroute/autoscale/segments/detail/stored.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::segments {

using detail::kLargestStored;
using detail::kSegmentStates;

std::vector<SegmentId> detail::readSegmentIds(json::Reader& reader, json::Node node) {
  std::vector<SegmentId> ids;
  if (reader.array(node)) {
    for (const json::Node element : node) {
      if (!element.isSet()) {
        reader.wrongType(element, "a segment id");
      } else if (const auto id = reader.integer(element, 0, kLargestStored)) {
        ids.push_back(static_cast<SegmentId>(*id));
      }
    }
  }
  return ids;
}

namespace {

/// 0 unless the splits are rising bucket hashes. That is no error, since a stored file may hold anything there.
std::uint32_t countBuckets(json::Node splits) {
  std::int64_t previous = 0;
  for (const json::Node split : splits) {
    const std::int64_t start = split.integer().value_or(0);
    if (start <= previous || start >= partition::kBucketHashes) {
      return 0;
    }
    previous = start;
  }
  return splits.isArray() ? static_cast<std::uint32_t>(splits.size()) + 1 : 0;
}

Segment readSegment(json::Reader& reader, json::Node node) {
  Segment segment;
  if (!node.isObject()) {
    reader.wrongType(node, "an object");
    return segment;
  }
  reader.map(node);
  const auto id = reader.integer(reader.required(node, "segmentId"), 0, kLargestStored);
  segment.range.id = static_cast<SegmentId>(id.value_or(0));
  if (id && parseInteger<std::int64_t>(node.name()) != id) {
    reader.error(node, "segments-invalid", fmt::format("segment {} is listed as {}", *id, inQuotes(node.name())));
  }
  if (const json::Node range = reader.required(node, "hashRange"); reader.map(range)) {
    const auto bound = [&](std::string_view name) {
      return static_cast<std::uint16_t>(reader.count(reader.required(range, name), 0, UINT16_MAX).value_or(0));
    };
    segment.range.start = bound("start");
    segment.range.end = bound("end");
  }
  segment.sealed = reader.choice(reader.required(node, "state"), kSegmentStates) == 1U;
  segment.parentIds = detail::readSegmentIds(reader, node["parentIds"]);
  segment.childIds = detail::readSegmentIds(reader, node["childIds"]);
  const auto stamp = [&](std::string_view name) { return reader.integer(node[name], -1, kLargestStored); };
  segment.createdAtEpoch = stamp("createdAtEpoch").value_or(0);
  segment.sealedAtEpoch = stamp("sealedAtEpoch").value_or(-1);
  segment.createdAtMs = stamp("createdAtMs").value_or(-1);
  segment.sealedAtMs = stamp("sealedAtMs").value_or(-1);
  segment.legacyTopicName = reader.string(node["legacyTopicName"]).value_or("");
  if (const json::Node buckets = node["entryBucketSplits"]; buckets.isSet()) {
    segment.entryBucketSplits = json::minify(buckets);
    segment.range.entryBuckets = countBuckets(buckets);
  }
  return segment;
}

Json segmentToJson(const Segment& segment) {
  Json out{{"segmentId", segment.range.id},
           {"hashRange", {{"start", segment.range.start}, {"end", segment.range.end}}},
           {"state", kSegmentStates[segment.sealed ? 1 : 0]},
           {"parentIds", segment.parentIds},
           {"childIds", segment.childIds},
           {"createdAtEpoch", segment.createdAtEpoch},
           {"sealedAtEpoch", segment.sealedAtEpoch},
           {"createdAtMs", segment.createdAtMs},
           {"sealedAtMs", segment.sealedAtMs}};
  if (!segment.legacyTopicName.empty()) {
    out["legacyTopicName"] = segment.legacyTopicName;
  }
  if (Json buckets = Json::parse(segment.bucketSplits(), nullptr, false); !buckets.is_discarded()) {
    out["entryBucketSplits"] = std::move(buckets);
  }
  return out;
}

}  // namespace

Properties readProperties(json::Reader& reader, json::Node node) {
  Properties properties;
  if (reader.map(node)) {
    for (const json::Node member : node) {
      if (const auto value = reader.string(member)) {
        properties.emplace(member.name(), *value);
      }
    }
  }
  return properties;
}

std::optional<Metadata> readMetadata(json::Reader& reader, json::Node node) {
  if (!node.isObject()) {
    reader.wrongType(node, "an object");
    return std::nullopt;
  }
  reader.map(node);
  const auto epoch = reader.integer(reader.required(node, "epoch"), 0, kLargestStored);
  const auto nextId = reader.integer(reader.required(node, "nextSegmentId"), 1, kLargestStored);
  const json::Node listed = reader.required(node, "segments");
  std::vector<Segment> segments;
  if (reader.map(listed)) {
    for (const json::Node member : listed) {
      segments.push_back(readSegment(reader, member));
      if (reader.full()) {
        break;
      }
    }
  }
  Metadata metadata{.properties = readProperties(reader, node["properties"])};
  if (const json::Node layer = node["autoScalePolicy"]; layer.isSet()) {
    metadata.autoScalePolicy = policy::readOverride(reader, layer, policy::UnknownFields::Ignore);
  }
  if (reader.failed() || !epoch || !nextId) {
    return std::nullopt;
  }
  auto graph = Graph::restore(*epoch, static_cast<SegmentId>(*nextId), std::move(segments));
  if (!graph) {
    reader.error(listed, "segments-invalid", std::move(graph.error().message));
    return std::nullopt;
  }
  metadata.graph = std::move(*graph);
  return metadata;
}

Json toJson(const Metadata& metadata) {
  // Setting members one by one would search the ordered object each time.
  Json::object_t listed;
  listed.reserve(metadata.graph.all().size());
  for (const auto& [id, segment] : metadata.graph.all()) {
    listed.emplace_back(std::to_string(id), segmentToJson(segment));
  }
  Json out{{"epoch", metadata.graph.epoch()},
           {"nextSegmentId", metadata.graph.nextSegmentId()},
           {"segments", nullptr},
           {"properties", Json::object_t(metadata.properties.begin(), metadata.properties.end())}};
  out["segments"] = std::move(listed);
  if (metadata.autoScalePolicy) {
    out["autoScalePolicy"] = policy::toJson(*metadata.autoScalePolicy);
  }
  return out;
}

Json toJson(std::span<const Range> ranges) {
  Json out = Json::array();
  for (const Range& range : ranges) {
    out.push_back({{"id", range.id}, {"start", range.start}, {"end", range.end}});
    if (range.entryBuckets > 0) {
      out.back()["entryBuckets"] = range.entryBuckets;
    }
  }
  return out;
}

}  // namespace keyroute::segments
