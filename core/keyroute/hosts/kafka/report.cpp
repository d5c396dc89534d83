#include <keyroute/hosts/kafka/report.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/json/reader.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/hosts/proxy/protocol.hpp>
#include <keyroute/routing/kafka/settings.hpp>

namespace keyroute::kafka {
namespace {

/// More than any sentence of ours takes.
constexpr std::size_t kLongestCause = 2000;
constexpr std::size_t kMostPartitioners = 32;
constexpr std::int64_t kLargestNumber = std::int64_t{1} << 53U;

template <typename Items, typename Write>
std::string jsonList(const Items& items, const Write& write) {
  return fmt::format("[{}]", fmt::join(collect(items, write), ","));
}

std::string topicJson(const TopicDescription& topic, std::uint64_t nowMs) {
  const auto earlierJson = [nowMs](const EarlierCount& count) {
    const auto ageMs = std::max<std::int64_t>(static_cast<std::int64_t>(nowMs - count.untilMs), 0);
    return fmt::format(R"({{"partitions":{},"ageMs":{}}})", count.partitions, ageMs);
  };
  return fmt::format(R"({{"name":{},"id":{},"partitions":{},"earlier":{}}})", json::quote(topic.name),
                     topic.id.empty() ? "null" : json::quote(toBase64(topic.id, Base64Style::UrlSafe)),
                     topic.partitions, jsonList(topic.earlier, earlierJson));
}

std::string strayJson(const StrayReport& stray) {
  const Diagnosis diagnosis = stray.diagnosis.value_or(Diagnosis());
  return fmt::format(R"({{"topic":{},"client":{},"misplaced":{},"refused":{},"partitioners":{},"cause":{}}})",
                     json::quote(stray.topic), json::quote(stray.client), stray.misplaced, stray.refused,
                     jsonList(diagnosis.partitioners, json::quote),
                     stray.diagnosis ? json::quote(diagnosis.cause) : "null");
}

std::string readShortText(json::Reader& reader, json::Node node, std::size_t most = limits::kNameBytes) {
  const std::string_view text = reader.string(node).value_or("");
  if (text.size() > most) {
    reader.error(node, "limit-exceeded", fmt::format("this text is longer than {} bytes", most));
  }
  return std::string(text);
}

TopicDescription readTopicDescription(json::Reader& reader, json::Node node, std::uint64_t nowMs) {
  const auto partitions = [&](json::Node in) {
    return reader.count(reader.required(in, "partitions"), 1, limits::kPartitions).value_or(1);
  };
  TopicDescription topic{readShortText(reader, reader.required(node, "name")),
                         readTopicId(reader, node["id"]).value_or(""), partitions(node), true};
  for (const json::Node count : reader.elements(node["earlier"])) {
    const auto ageMs = static_cast<std::uint64_t>(reader.integer(count["ageMs"], 0, kLargestNumber).value_or(0));
    topic.earlier.push_back({partitions(count), nowMs - ageMs});
  }
  return topic;
}

StrayReport readStray(json::Reader& reader, json::Node node) {
  const auto records = [&](std::string_view field) {
    return static_cast<std::uint64_t>(reader.integer(node[field], 0, kLargestNumber).value_or(0));
  };
  StrayReport stray{readShortText(reader, reader.required(node, "topic")),
                    readShortText(reader, reader.required(node, "client")), records("misplaced"), records("refused")};
  if (node["cause"].isSet()) {
    stray.diagnosis = Diagnosis{.cause = readShortText(reader, node["cause"], kLongestCause)};
    for (const json::Node name : reader.elements(node["partitioners"])) {
      if (stray.diagnosis->partitioners.size() < kMostPartitioners) {
        stray.diagnosis->partitioners.push_back(readShortText(reader, name));
      }
    }
  }
  return stray;
}

}  // namespace

std::string writeReport(const Report& report, std::uint64_t nowMs) {
  const auto topic = [nowMs](const TopicDescription& one) { return topicJson(one, nowMs); };
  return fmt::format(R"({{"version":{},"tag":{},"topics":{},"strays":{}}})", proxy::kProtocolVersion,
                     json::quote(report.tag), jsonList(report.topics, topic), jsonList(report.strays, strayJson));
}

Result<Report> readReport(std::string bytes, std::uint64_t nowMs) {
  const auto document = json::Document::parse(std::move(bytes));
  if (!document) {
    return fail(describe(document.error(), "report"));
  }
  const json::Node root = document->root();
  json::Reader reader;
  reader.integer(reader.required(root, "version"), proxy::kProtocolVersion, proxy::kProtocolVersion);
  Report report{readShortText(reader, root["tag"])};
  report.topics = collect(reader.elements(root["topics"]),
                          [&](json::Node each) { return readTopicDescription(reader, each, nowMs); });
  report.strays = collect(reader.elements(root["strays"]), [&](json::Node each) { return readStray(reader, each); });
  if (reader.failed()) {
    return fail(describeFirst(reader.takeProblems(), "report"));
  }
  return report;
}

}  // namespace keyroute::kafka
