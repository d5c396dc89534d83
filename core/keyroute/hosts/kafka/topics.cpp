#include <keyroute/hosts/kafka/topics.hpp>

#include <utility>

#include <keyroute/base/topic_name.hpp>
#include <keyroute/clients/wire/cursor.hpp>
#include <keyroute/clients/wire/messages.hpp>
#include <keyroute/hosts/limits.hpp>

namespace keyroute::kafka {
namespace {

/// Resizes of one topic that can be within their grace period at once.
constexpr std::size_t kEarlierCounts = 4;

/// A topic never shrinks, so a lower count under the same id is from a broker that lags.
bool isOutOfDate(const Sighting& sighting, const KnownTopic& topic) {
  if (sighting.kind == Sighting::Kind::Declared) {
    return !topic.declaredOnly;
  }
  return !sighting.id.empty() && sighting.id == topic.id && sighting.partitions < topic.partitions;
}

void appendShort(std::string& packed, std::string_view text) {
  packed += static_cast<char>(text.size());
  packed += text;
}

}  // namespace

bool TopicCatalog::learn(const Sighting& sighting, std::uint64_t nowMs) {
  using enum Sighting::Kind;
  auto entry = topics_.find(sighting.name);
  if (sighting.kind == Outgrown) {
    return entry != topics_.end() && entry->second.partitions == sighting.partitions &&
           !std::exchange(entry->second.outgrown, true);
  }
  if (entry == topics_.end()) {
    if (topics_.size() >= limits::kKafkaTopics || kafkaNameProblem(sighting.name)) {
      return false;
    }
    entry = topics_.emplace(sighting.name, KnownTopic{.declaredOnly = true}).first;
  }
  KnownTopic& topic = entry->second;
  if (isOutOfDate(sighting, topic)) {
    return false;
  }
  const bool resized = sighting.partitions != topic.partitions;
  // Without an id, only a lower count shows that the topic was made anew.
  const bool newId = sighting.id != topic.id && (!sighting.id.empty() || sighting.partitions < topic.partitions);
  const bool declaredOnly = sighting.kind == Declared;
  const bool outgrown = topic.outgrown && !resized && sighting.kind != Metadata;
  const bool changed = resized || newId || declaredOnly != topic.declaredOnly || outgrown != topic.outgrown;
  if (newId) {
    setId(*entry, sighting.id);
  }
  if (resized && topic.partitions != 0) {
    if (topic.earlier.size() == kEarlierCounts) {
      topic.earlier.erase(topic.earlier.begin());
    }
    topic.earlier.push_back({topic.partitions, nowMs});
  }
  topic.partitions = sighting.partitions;
  topic.declaredOnly = declaredOnly;
  topic.outgrown = outgrown;
  return changed;
}

void TopicCatalog::setId(Topics::value_type& topic, const std::string& id) {
  nameById_.erase(std::exchange(topic.second.id, id));
  if (!id.empty()) {
    nameById_[id] = topic.first;
  }
}

const KnownTopic* TopicCatalog::find(std::string_view name) const {
  const auto found = topics_.find(name);
  return found == topics_.end() ? nullptr : &found->second;
}

std::string_view TopicCatalog::nameOf(std::string_view id) const {
  const auto found = nameById_.find(id);
  return found == nameById_.end() ? std::string_view() : found->second;
}

std::string TopicCatalog::pack() const {
  std::string packed;
  for (const auto& [name, topic] : topics_) {
    appendShort(packed, name);
    appendShort(packed, topic.id);
    wire::appendFixed(packed, topic.partitions);
    wire::appendFixed(packed, topic.declaredOnly);
    wire::appendFixed(packed, topic.outgrown);
    wire::appendFixed(packed, static_cast<std::uint8_t>(topic.earlier.size()));
    for (const KnownTopic::EarlierCount& count : topic.earlier) {
      wire::appendFixed(packed, count.partitions);
      wire::appendFixed(packed, count.untilMs);
    }
  }
  return packed;
}

TopicCatalog TopicCatalog::unpack(std::string_view packed) {
  TopicCatalog catalog;
  for (wire::Cursor cursor(packed); !cursor.rest().empty();) {
    auto& entry = *catalog.topics_.emplace(cursor.bytes(cursor.fixed<std::uint8_t>()), KnownTopic{}).first;
    catalog.setId(entry, std::string(cursor.bytes(cursor.fixed<std::uint8_t>())));
    KnownTopic& topic = entry.second;
    topic.partitions = cursor.fixed<std::uint32_t>();
    topic.declaredOnly = cursor.fixed<bool>();
    topic.outgrown = cursor.fixed<bool>();
    topic.earlier.resize(cursor.fixed<std::uint8_t>());
    for (KnownTopic::EarlierCount& count : topic.earlier) {
      count = {cursor.fixed<std::uint32_t>(), cursor.fixed<std::uint64_t>()};
    }
  }
  return catalog;
}

}  // namespace keyroute::kafka
