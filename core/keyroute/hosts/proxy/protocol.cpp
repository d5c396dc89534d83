#include <keyroute/hosts/proxy/protocol.hpp>

#include <array>
#include <limits>

#include <fmt/format.h>

#include <keyroute/base/json/reader.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/name_index.hpp>
#include <keyroute/routing/proxy/request.hpp>

namespace keyroute::proxy {
namespace {

constexpr std::int64_t kLargestCount = std::numeric_limits<std::int64_t>::max();

/// Client settings, the only home of secrets, are in none of these. A list of what goes out cannot leak a new section.
constexpr std::array<std::string_view, 8> kPublishedSections{"version",    "layout",       "shards", "defaults",
                                                             "namespaces", "topicMapping", "proxy",  kafka::kSection};

tl::unexpected<Error> failWithFindings(const Findings& findings, std::string_view what) {
  return fail(describeFirst(findings, what));
}

void readProtocolVersion(json::Reader& reader, json::Node root) {
  const json::Node node = reader.required(root, "version");
  const auto version = reader.integer(node, 0, kLargestCount);
  if (version && *version != kProtocolVersion) {
    reader.error(node, "unsupported-version",
                 fmt::format("version {} is not {}, the one that this build reads", *version, kProtocolVersion));
  }
}

/// True for an object. Unlike `Reader::element`, it lets unknown fields through.
bool isOpenObject(json::Reader& reader, json::Node node) {
  if (!node.isObject()) {
    reader.wrongType(node, "an object");
  }
  return node.isObject();
}

std::uint64_t readCounter(json::Reader& reader, json::Node object, std::string_view field,
                          std::int64_t most = kLargestCount) {
  return static_cast<std::uint64_t>(reader.integer(reader.required(object, field), 0, most).value_or(0));
}

routing::LiveSegments readPublishedSegments(json::Reader& reader, json::Node topics) {
  routing::LiveSegments live;
  if (!reader.map(topics)) {
    return live;
  }
  for (const json::Node topic : topics) {
    if (!reader.array(topic)) {
      continue;
    }
    auto& ranges = live[std::string(topic.name())];
    for (const json::Node range : topic) {
      if (isOpenObject(reader, range)) {
        ranges.push_back({.id = readCounter(reader, range, "id"),
                          .start = static_cast<std::uint16_t>(readCounter(reader, range, "start", 0xffff)),
                          .end = static_cast<std::uint16_t>(readCounter(reader, range, "end", 0xffff))});
      }
    }
  }
  return live;
}

/// Closes a list whose items each end in a comma.
void closeList(std::string& text, char bracket) {
  if (text.back() == ',') {
    text.pop_back();
  }
  text += bracket;
}

Result<routing::Table> compilePublished(std::string routingFile, const routing::LiveSegments& live) {
  auto file = config::loadRoutingFile(std::move(routingFile));
  if (!file) {
    return failWithFindings(file.error(), "routing file");
  }
  return routing::Table::compile(std::move(*file), live);
}

Result<routing::Table> tableFrom(json::Node published) {
  if (!published["routing"].exists()) {
    return compilePublished(std::string(published.source()), {});
  }
  json::Reader reader;
  readProtocolVersion(reader, published);
  const routing::LiveSegments live = readPublishedSegments(reader, published["segments"]);
  if (reader.failed()) {
    return failWithFindings(reader.takeProblems(), "table");
  }
  return compilePublished(std::string(published["routing"].source()), live);
}

std::optional<ServerLink> readServerLink(json::Reader& reader, json::Node node) {
  if (!reader.object(node, {"cluster", "authority", "pollMs", "reportMs"})) {
    return std::nullopt;
  }
  ServerLink link;
  link.cluster = reader.string(reader.required(node, "cluster")).value_or("");
  link.authority = headerSafe(reader.string(node["authority"]).value_or("localhost"));
  link.pollMs = reader.count(node["pollMs"], kShortestPeriodMs, kLongestPeriodMs).value_or(link.pollMs);
  link.reportMs = reader.count(node["reportMs"], kShortestPeriodMs, kLongestPeriodMs).value_or(link.reportMs);
  return link;
}

Scope readScope(json::Reader& reader, json::Node paths) {
  Scope scope;
  for (const json::Node path : reader.elements(paths)) {
    if (const Result<void> added = scope.add(reader.string(path).value_or("")); !added) {
      reader.error(path, "invalid-source", added.error().message);
    }
  }
  return scope;
}

}  // namespace

std::string writePublishedTable(const routing::Table& table) {
  std::string text = fmt::format(R"({{"version":{},"routing":{{)", kProtocolVersion);
  for (const std::string_view section : kPublishedSections) {
    if (const json::Node node = table.file().document.root()[section]; node.isSet()) {
      text += fmt::format(R"("{}":{},)", section, json::minify(node));
    }
  }
  closeList(text, '}');
  text += R"(,"segments":{)";
  for (const routing::Destination& destination : table.destinations()) {
    if (destination.liveSegments.empty()) {
      continue;
    }
    text += json::quote(destination.declared->fullName) + ":[";
    for (const routing::SegmentRange& range : destination.liveSegments) {
      text += fmt::format(R"({{"id":{},"start":{},"end":{}}},)", range.id, range.start, range.end);
    }
    closeList(text, ']');
    text += ',';
  }
  closeList(text, '}');
  return text + '}';
}

Result<routing::Table> readPublishedTable(std::string bytes) {
  const auto document = json::Document::parse(std::move(bytes));
  if (!document) {
    return failWithFindings({document.error()}, "table");
  }
  return tableFrom(document->root());
}

std::string entityTag(std::string_view published) { return fmt::format(R"("{:016x}")", tableHash(published)); }

std::string writePluginConfig(const PluginConfig& config) {
  std::string text = writePublishedTable(config.table);
  text.pop_back();
  if (const auto& link = config.server) {
    text += fmt::format(R"(,"server":{{"cluster":{},"authority":{},"pollMs":{},"reportMs":{}}})",
                        json::quote(link->cluster), json::quote(link->authority), link->pollMs, link->reportMs);
  }
  if (!config.scope.prefixes().empty()) {
    text += R"(,"paths":[)";
    for (const std::string& prefix : config.scope.prefixes()) {
      text += json::quote(prefix) + ',';
    }
    closeList(text, ']');
  }
  return text + (config.bodyRouting ? "}" : R"(,"bodyRouting":false})");
}

Result<PluginConfig> readPluginConfig(std::string bytes) {
  const auto document = json::Document::parse(std::move(bytes));
  if (!document) {
    // Envoy hands any other type over as protobuf bytes.
    return fail(describe(document.error(), "configuration") + "; in Envoy, pass it as a google.protobuf.StringValue");
  }
  const json::Node root = document->root();
  json::Reader reader;
  auto server = readServerLink(reader, root["server"]);
  const bool bodyRouting = reader.boolean(root["bodyRouting"]).value_or(true);
  Scope scope = readScope(reader, root["paths"]);
  if (reader.failed()) {
    return failWithFindings(reader.takeProblems(), "configuration");
  }
  return tableFrom(root).and_then([&](const routing::Table& table) {
    return checkHostFits(table, bodyRouting).map([&] {
      return PluginConfig{table, std::move(server), bodyRouting, std::move(scope)};
    });
  });
}

Result<void> checkHostFits(const routing::Table& table, bool bodyRouting) {
  if (!bodyRouting && table.file().proxy.holdsHeaders()) {
    return fail(
        "the proxy section routes by the request body (an ingress, or a json or cloudEvent source), and "
        "body routing is unavailable in this host");
  }
  return {};
}

std::string writeLoadReport(const LoadReport& report) {
  std::string text = fmt::format(R"({{"version":{},"reporter":{},"intervalMs":{},"segments":[)", kProtocolVersion,
                                 json::quote(report.reporter), report.intervalMs);
  for (const SegmentLoad& load : report.segments) {
    text += fmt::format(R"({{"topic":{},"segment":{},"messages":{},"bytes":{}}},)", json::quote(load.topic),
                        load.segment, load.messages, load.bytes);
  }
  closeList(text, ']');
  return text + '}';
}

Result<LoadReport> readLoadReport(std::string bytes) {
  const auto document = json::Document::parse(std::move(bytes));
  if (!document) {
    return failWithFindings({document.error()}, "load report");
  }
  json::Reader reader;
  LoadReport report;
  if (const json::Node root = document->root(); isOpenObject(reader, root)) {
    readProtocolVersion(reader, root);
    const auto reporter = reader.string(reader.required(root, "reporter"));
    if (reporter && (reporter->empty() || reporter->size() > limits::kNameBytes)) {
      reader.error(root["reporter"], "invalid-name",
                   fmt::format("a reporter's name takes 1 to {} bytes", limits::kNameBytes));
    }
    report.reporter = reporter.value_or("");
    report.intervalMs = reader.count(reader.required(root, "intervalMs"), 1, 0xffffffff).value_or(1);
    const json::Node segments = reader.required(root, "segments");
    for (const json::Node load : reader.elements(segments)) {
      if (isOpenObject(reader, load)) {
        report.segments.push_back({std::string(reader.string(reader.required(load, "topic")).value_or("")),
                                   readCounter(reader, load, "segment"), readCounter(reader, load, "messages"),
                                   readCounter(reader, load, "bytes")});
      }
    }
  }
  if (reader.failed()) {
    return failWithFindings(reader.takeProblems(), "load report");
  }
  return report;
}

}  // namespace keyroute::proxy
