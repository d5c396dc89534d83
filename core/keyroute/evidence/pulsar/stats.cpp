#include <keyroute/evidence/pulsar/stats.hpp>

#include <algorithm>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/limits.hpp>

namespace keyroute::pulsar {
namespace {

std::uint64_t amountOf(json::Node node) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(node.integer().value_or(0), 0));
}

/// The position of the consumer that follows so many of its name. It is added if it is new.
std::size_t findConsumer(std::vector<Consumer>& consumers, std::string_view name, std::size_t earlierNamesakes) {
  for (std::size_t position = 0; position < consumers.size(); ++position) {
    if (consumers[position].name == name && earlierNamesakes-- == 0) {
      return position;
    }
  }
  consumers.push_back({.name = std::string(name)});
  return consumers.size() - 1;
}

/// Adds one partition's consumers and ring. Gives a reason if that ring cannot be used.
std::string_view addPartition(json::Node stats, std::uint32_t partition, Subscription& subscription) {
  subscription.isSticky = stats["keySharedMode"].string() == "STICKY";
  std::map<std::string_view, std::size_t> namesakes;
  std::vector<HashRange> ranges;
  if (stats["consumers"].size() + subscription.consumers.size() > std::size_t{2} * limits::kGroupMembers) {
    return "there are more consumers than keyroute takes";
  }
  for (const json::Node node : stats["consumers"]) {
    if (node["keyHashRanges"].isSet()) {
      return "these are the keyHashRanges of Pulsar before 4.0, or of "
             "subscriptionKeySharedUseClassicPersistentImplementation, whose ring keyroute has not proven";
    }
    const std::string_view name = node["consumerName"].string().value_or("(unnamed)");
    const std::size_t position = findConsumer(subscription.consumers, name, namesakes[name]++);
    Consumer& consumer = subscription.consumers[position];
    consumer.delivered += amountOf(node["msgOutCounter"]);
    consumer.unacknowledged += amountOf(node["unackedMessages"]);
    consumer.messagesPerEntry = std::max(consumer.messagesPerEntry, amountOf(node["avgMessagesPerEntry"]));
    for (const json::Node range : node["keyHashRangeArrays"]) {
      const std::uint64_t first = amountOf(*range.begin());
      const std::uint64_t last = range.size() == 2 ? amountOf(*std::next(range.begin())) : kSlots + 1;
      if (first > last || last > kSlots || (first == 0 && !subscription.isSticky)) {
        return "these ranges are not those of consistent hashing, the only ring that keyroute has proven. Is "
               "subscriptionKeySharedUseConsistentHashing off?";
      }
      if (last > 0) {  // No key has slot 0.
        ranges.push_back({std::max(static_cast<std::uint32_t>(first), 1U), static_cast<std::uint32_t>(last), position});
      }
    }
    for (const json::Node slot : node["drainingHashes"]) {
      subscription.draining[{partition, static_cast<std::uint32_t>(amountOf(slot["hash"]))}] = position;
    }
  }
  const Ring& ring = subscription.rings[partition] = ringOf(std::move(ranges)).value_or(Ring());
  const bool isWhole = namesakes.empty() || (subscription.isSticky ? !ring.empty() : gapsIn(ring).empty());
  return isWhole ? ""
                 : "the consumers' keyHashRangeArrays are missing or do not fit together; keyroute has proven only the "
                   "ring of Pulsar 5.0.1";
}

}  // namespace

std::string_view withoutScheme(std::string_view topic) {
  constexpr std::string_view kMark = "://";
  return contains(topic, kMark) ? topic.substr(topic.find(kMark) + kMark.size()) : topic;
}

TopicName parseTopicName(std::string_view name) {
  constexpr std::string_view kPartition = "-partition-";
  TopicName parsed;
  name = withoutScheme(name);
  if (const std::size_t slash = name.rfind('/'); slash != std::string_view::npos) {
    parsed.namespaceName = name.substr(0, slash);
    name.remove_prefix(slash + 1);
  }
  const std::size_t suffix = name.rfind(kPartition);
  if (suffix != std::string_view::npos) {
    parsed.partition = parseInteger<std::uint32_t>(name.substr(suffix + kPartition.size()));
  }
  parsed.topic = parsed.partition ? name.substr(0, suffix) : name;
  return parsed;
}

bool isTopicStats(json::Node root) {
  return root["msgInCounter"].exists() && root["subscriptions"].isObject() && !root["layout"].exists();
}

bool startsAsTopicStats(std::string_view head) {
  return trim(head).starts_with('{') && contains(head, "\"msgInCounter\"") && contains(head, "\"msgChunkPublished\"");
}

std::vector<Subscription> readKeyShared(json::Node root, const std::string& topic) {
  std::map<std::string_view, Subscription> byName;
  const auto addStats = [&](json::Node stats, std::uint32_t partition) {
    for (const json::Node node : stats["subscriptions"]) {
      if (node["type"].string() == "Key_Shared") {
        Subscription& subscription = byName[node.name()];
        subscription.topic = topic;
        subscription.name = node.name();
        subscription.partitions =
            root["partitions"].size() > 0 ? static_cast<std::uint32_t>(amountOf(root["metadata"]["partitions"])) : 0;
        subscription.refusal = subscription.refusal.empty() ? std::string(addPartition(node, partition, subscription))
                                                            : subscription.refusal;
      }
    }
  };
  if (root["partitions"].size() == 0) {
    addStats(root, 0);
  }
  for (const json::Node stats : root["partitions"]) {
    addStats(stats, parseTopicName(stats.name()).partition.value_or(0));
  }
  return collect(byName, [](const auto& entry) { return entry.second; });
}

}  // namespace keyroute::pulsar
