#include <limits>

#include <keyroute/base/limits.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/routing/config/detail/sections.hpp>

namespace keyroute::config::detail {
namespace {

std::optional<std::string> readTestKey(json::Reader& reader, json::Node message) {
  const std::optional<std::string_view> text = reader.string(message["key"]);
  const auto format = keys::findKeyFormat(reader.string(message["keyFormat"]).value_or("text"));
  const auto schemaId = reader.count(message["schemaId"], 0, std::numeric_limits<std::int32_t>::max());
  if (!format) {
    reader.error(message["keyFormat"], "unknown-value", format.error().message);
  }
  if (!text || !format) {
    return std::nullopt;
  }
  Result<std::string> bytes =
      keys::encodeKey(*text, **format, schemaId ? std::optional(keys::Framing{*schemaId, false}) : std::nullopt);
  if (!bytes) {
    reader.error(message["key"], "invalid-key", bytes.error().message);
    return std::nullopt;
  }
  return std::move(*bytes);
}

void readTestMessage(json::Reader& reader, json::Node message, RouteTest& test) {
  if (!reader.object(message, {"topic", "markers", "key", "keyFormat", "schemaId", "partition"})) {
    return;
  }
  test.topic = reader.string(message["topic"]);
  for (const json::Node marker : reader.array(message["markers"]) ? message["markers"] : json::Node()) {
    test.markers.emplace_back(reader.string(marker).value_or(""));
  }
  test.key = readTestKey(reader, message);
  test.partition = reader.integer(message["partition"], std::numeric_limits<std::int32_t>::min(), limits::kPartitions);
}

void checkExpectation(json::Reader& reader, json::Node expect) {
  if (!reader.object(expect, {"topic", "topicClass", "partition", "segment", "groupId", "shard", "status"})) {
    return;
  }
  if (expect.size() == 0) {
    reader.error(expect, "missing-field", "the test expects nothing, so it could never fail",
                 "add a field such as \"partition\"");
  }
  for (const std::string_view name : {"topic", "topicClass", "status"}) {
    reader.string(expect[name]);
  }
  for (const std::string_view name : {"partition", "segment", "shard"}) {
    reader.integer(expect[name], 0, std::numeric_limits<std::int64_t>::max());
  }
  if (const auto text = reader.string(expect["groupId"])) {
    if (const auto id = groupid::parseGroupId(*text); !id) {
      reader.error(expect["groupId"], "unknown-value", id.error().message);
    }
  }
}

}  // namespace

void readTests(json::Reader& reader, RoutingFile& file) {
  const json::Node tests = file.document.root()["tests"];
  if (!reader.array(tests)) {
    return;
  }
  for (const json::Node node : tests) {
    if (reader.full() || !reader.element(node, {"name", "message", "expect"})) {
      continue;
    }
    RouteTest& test = file.tests.emplace_back();
    test.name = reader.string(node["name"]).value_or("");
    readTestMessage(reader, reader.required(node, "message"), test);
    test.expect = reader.required(node, "expect");
    checkExpectation(reader, test.expect);
  }
}

}  // namespace keyroute::config::detail
