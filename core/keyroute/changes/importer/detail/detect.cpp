#include <keyroute/changes/importer/detail/detect.hpp>

#include <keyroute/autoscale/pulsar_import.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::importer {
namespace {

bool mentions(std::string_view text, std::string_view word) { return text.find(word) != std::string_view::npos; }

/// For the start of a document that is too long to parse here, or that is broken.
std::optional<Format> guessJsonFormat(std::string_view text) {
  const std::string_view head = text.substr(0, 4 * limits::kKiB);
  if (mentions(head, "\"originating_broker\"")) {
    return Format::KcatMetadata;
  }
  if (mentions(head, "\"version\"")) {
    return mentions(head, "\"namespaces\"") ? std::optional(Format::RoutingFile) : std::nullopt;
  }
  return mentions(head, "\"nextSegmentId\"") ? std::optional(Format::PulsarJson) : std::nullopt;
}

}  // namespace

std::string detail::withoutKcatNotices(std::string_view text) {
  std::string kept;
  kept.reserve(text.size() + 1);
  while (!text.empty()) {
    const std::string_view line = takeLine(text);
    kept.append(line.starts_with('%') ? "" : line).push_back('\n');
  }
  return kept;
}

bool detail::startsAsJsonObject(std::string_view text) {
  text = trim(text);
  while (text.starts_with('%')) {
    takeLine(text);
    text = trim(text);
  }
  return text.starts_with('{');
}

std::optional<Format> detail::formatOfJson(json::Node root) {
  if (root["topics"].isArray() && (root["brokers"].exists() || (*root["topics"].begin())["topic"].exists())) {
    return Format::KcatMetadata;
  }
  if (root["version"].exists()) {
    return root["topics"].isObject() ? std::nullopt : std::optional(Format::RoutingFile);  // Or else a state file.
  }
  return autoscale::looksLikeAdminJson(root) || root.size() == 0 ? std::optional(Format::PulsarJson) : std::nullopt;
}

std::optional<Format> detail::formatOfText(std::string_view name, std::string_view text) {
  const std::string lower = lowerCase(text.substr(0, limits::kMiB));
  if (trim(text).starts_with('<') && (mentions(lower, "<configuration") || mentions(lower, "<topicmapping") ||
                                      mentions(lower, "<appender") || lowerCase(name).ends_with(".xml"))) {
    return Format::Logback;
  }
  if (mentions(lower, "topic:") && (mentions(lower, "partitioncount:") || mentions(lower, "replicas:"))) {
    return Format::KafkaTopics;
  }
  if (mentions(lower, "metadata for ") && mentions(lower, " topics:")) {
    return Format::KcatMetadata;
  }
  return autoscale::looksLikeBrokerConf(text) || name.ends_with("broker.conf") ? std::optional(Format::BrokerConf)
                                                                               : std::nullopt;
}

std::optional<Format> detectFormat(std::string_view name, std::string_view bytes) {
  const std::string text = decodeStart(bytes.substr(0, limits::kMiB));
  if (!detail::startsAsJsonObject(text)) {
    return detail::formatOfText(name, text);
  }
  const auto document = json::Document::parse(detail::withoutKcatNotices(text));
  return document ? detail::formatOfJson(document->root()) : guessJsonFormat(text);
}

}  // namespace keyroute::importer
