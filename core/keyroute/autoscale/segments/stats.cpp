#include <keyroute/autoscale/segments/stats.hpp>

#include <algorithm>

#include <keyroute/autoscale/segments/detail/stored.hpp>
#include <keyroute/base/date.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::segments {

namespace {

constexpr std::string_view kSegmentScheme = "segment://";

/// Takes the hash range from `segment://tenant/ns/topic/0000-7fff-3`, and gives the topic. Empty if it is malformed.
std::string_view takeRangeFromName(std::string_view name, Range& range) {
  constexpr int kHex = 16;
  name.remove_prefix(kSegmentScheme.size());
  const std::size_t slash = name.rfind('/');
  const auto [startText, rest] = splitOnce(name.substr(slash + 1), '-');
  const auto start = parseInteger<std::uint16_t>(startText, kHex);
  const auto end = parseInteger<std::uint16_t>(splitOnce(rest, '-').first, kHex);
  if (std::ranges::count(name, '/') != 3 || !start || !end) {
    return {};
  }
  range.start = *start;
  range.end = *end;
  return name.substr(0, slash);
}

Segment readStatsSegment(json::Reader& reader, json::Node node, std::string& topicName) {
  Segment segment;
  const auto id = parseInteger<std::int64_t>(node.name());
  if (!node.isObject() || !id || *id < 0 || *id >= detail::kLargestStored) {
    reader.wrongType(node, "a segment under its id");
    return segment;
  }
  segment.range = {static_cast<SegmentId>(*id), 0, UINT16_MAX,
                   reader.count(node["entryBuckets"], 1, partition::kBucketHashes).value_or(0)};
  segment.sealed = reader.choice(reader.required(node, "state"), detail::kSegmentStates) == 1U;
  segment.parentIds = detail::readSegmentIds(reader, node["parentIds"]);
  segment.childIds = detail::readSegmentIds(reader, node["childIds"]);
  const auto timeAt = [&](std::string_view name) {
    return std::max<std::int64_t>(parseDate(node[name].string().value_or("")).value_or(-1), -1);
  };
  segment.createdAtMs = timeAt("createdAt");
  segment.sealedAtMs = timeAt("sealedAt");

  const auto name = reader.string(reader.required(node, "name"));
  if (name && segment.sealed && !name->starts_with(kSegmentScheme)) {
    segment.legacyTopicName = *name;  // It wraps a classic topic, which takes every hash.
  } else if (name) {
    topicName = name->starts_with(kSegmentScheme) ? takeRangeFromName(*name, segment.range) : "";
    if (topicName.empty()) {
      reader.wrongType(node["name"], "a name such as segment://tenant/ns/topic/0000-7fff-0");
    }
  }
  return segment;
}

}  // namespace

std::optional<StatsLayout> readStatsLayout(json::Reader& reader, json::Node layout) {
  const auto epoch = reader.integer(reader.required(layout, "epoch"), 0, detail::kLargestStored);
  const json::Node listed = reader.required(layout, "segments");
  std::string topicName;
  std::vector<Segment> segments;
  SegmentId highestId = 0;  // The newest segment is active, so it has not been pruned.
  if (reader.map(listed)) {
    for (auto member = listed.begin(); member != listed.end() && !reader.full(); ++member) {
      highestId = std::max(highestId, segments.emplace_back(readStatsSegment(reader, *member, topicName)).range.id);
    }
  }
  if (reader.failed() || !epoch) {
    return std::nullopt;
  }
  auto graph = Graph::restore(*epoch, highestId + 1, std::move(segments));
  if (!graph) {
    reader.error(listed, "segments-invalid", std::move(graph.error().message));
    return std::nullopt;
  }
  return StatsLayout{std::move(topicName), std::move(*graph)};
}

}  // namespace keyroute::segments
