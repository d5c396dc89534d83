#include <keyroute/routing/table.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/clients/hash/hashes.hpp>

namespace keyroute::routing {
namespace {

Result<void> checkLiveLayout(std::string_view topic, std::span<const SegmentRange> ranges, std::uint64_t idLimit) {
  if (!tilesHashSpace(ranges)) {
    return fail(fmt::format("the live segments of {} do not cover 0 to 65535 exactly once", inQuotes(topic)));
  }
  if (const std::uint64_t highest = std::ranges::max(ranges, {}, &SegmentRange::id).id; highest >= idLimit) {
    return fail(fmt::format("live segment {} of {} does not fit the layout, whose maxPartitions is {}", highest,
                            inQuotes(topic), idLimit));
  }
  return {};
}

Status placeInSegment(const Message& message, Route& route) {
  if (message.partition) {
    return Status::PartitionOnScalableTopic;
  }
  if (!message.key) {
    return Status::Keyless;
  }
  const std::uint32_t hash = hash::murmur3(*message.key);
  const std::uint16_t point = partition::segmentHash(hash);
  const std::vector<SegmentRange>& live = route.destination->liveSegments;
  route.placement = {partition::Outcome::Hashed, hash, point};
  route.segment =
      live.empty() ? initialSegmentFor(point, route.destination->initialSegments) : live[findSegment(live, point)];
  if (live.empty()) {
    route.segment->entryBuckets = route.destination->initialBuckets;
  }
  return Status::Placed;
}

Status placeInPartition(const Message& message, Route& route) {
  const partition::Partitioner& partitioner = *route.destination->partitioning.partitioner.value;
  const std::uint32_t partitions = route.destination->partitioning.partitions.value;
  if (message.partition) {
    route.decidedBy = DecidedBy::ExplicitPartition;
    const std::int64_t first = partitioner.formula.firstPartition();
    if (*message.partition < first || *message.partition >= first + partitions) {
      return Status::PartitionOutOfRange;
    }
    route.partition = static_cast<std::uint32_t>(*message.partition);
    return Status::Placed;
  }
  route.placement = partition::place(partitioner, message.key, partitions);
  if (route.placement.outcome == partition::Outcome::Hashed) {
    route.partition = route.placement.reduced;
    return Status::Placed;
  }
  if (route.placement.keyless()) {
    return Status::Keyless;
  }
  return route.placement.outcome == partition::Outcome::KeyRefused ? Status::KeyRefused : Status::Unpredictable;
}

}  // namespace

std::uint32_t Destination::slotCount() const {
  if (!scalable()) {
    return partitioning.partitions.value;
  }
  return liveSegments.empty() ? initialSegments : static_cast<std::uint32_t>(liveSegments.size());
}

std::uint64_t Destination::slotId(std::uint32_t slot) const {
  return scalable() ? segmentAt(slot).id : slot + partitioning.partitioner.value->formula.firstPartition();
}

SegmentRange Destination::segmentAt(std::uint32_t slot) const {
  return liveSegments.empty() ? initialSegment(slot, initialSegments) : liveSegments[slot];
}

std::uint32_t Table::Compiled::addMapped(const mapping::Target& target) {
  const std::uint32_t* const declared = file->topicIndex(target.topic);
  const auto next = static_cast<std::uint32_t>(destinations.size());
  const std::uint32_t index = declared != nullptr ? *declared : undeclaredByName.insert(target.topic, next).value;
  if (index == next) {
    destinations.push_back({.name = target.topic, .partitioning = file->defaultPartitioning()});
  }
  if (const auto& mapping = file->topicMapping; mapping && !mapping->keying()) {
    destinations[index].topicClass = target.topicClass;
  }
  return index;
}

std::optional<std::uint32_t> Route::entryBucket() const {
  if (!segment || decidedBy != DecidedBy::Key || destination->initialBuckets == 0 || segment->entryBuckets == 0) {
    return std::nullopt;
  }
  return partition::bucketFor(static_cast<std::uint32_t>(placement.hash), segment->entryBuckets);
}

Result<Table> Table::compile(config::RoutingFile file, const LiveSegments& live) {
  return compile(std::make_shared<const config::RoutingFile>(std::move(file)), live);
}

Result<Table> Table::compile(std::shared_ptr<const config::RoutingFile> file, const LiveSegments& live) {
  auto compiled = std::make_shared<Compiled>();
  compiled->file = std::move(file);
  const config::RoutingFile& source = *compiled->file;
  compiled->destinations.reserve(source.topics.size() +
                                 (source.topicMapping ? source.topicMapping->rules().size() + 1 : 0));
  for (const config::Topic& topic : source.topics) {
    Destination& destination = compiled->destinations.emplace_back();
    destination.name = topic.displayName();
    destination.declared = &topic;
    destination.partitioning = topic.partitioning;
    destination.firstGroup = source.layout.packAdmitted({source.namespaceOf(topic).id, topic.id, 0});
    destination.initialSegments = topic.segments.value_or(0);
    if (topic.segments && source.broker.rules == policy::Rules::Pulsar5) {
      destination.initialBuckets = source.broker.initialBuckets(*topic.segments);
    }
    if (const auto ranges = topic.segments ? live.find(topic.fullName) : live.end(); ranges != live.end()) {
      KEYROUTE_RETURN_IF_ERROR(checkLiveLayout(topic.fullName, ranges->second, source.layout.partition().maximum));
      destination.liveSegments = ranges->second;
    }
  }
  if (source.topicMapping) {
    compiled->defaultDestination = compiled->addMapped(source.topicMapping->defaultTarget());
    for (const mapping::Rule& rule : source.topicMapping->rules()) {
      compiled->destinationOfRule.push_back(compiled->addMapped(rule.target));
    }
  }
  return Table(std::move(compiled));
}

void Table::findDestination(const Message& message, Route& route) const {
  const Compiled& table = *compiled_;
  if (message.topic) {
    const std::uint32_t* index = table.file->topicIndex(*message.topic);
    index = index != nullptr ? index : table.undeclaredByName.find(*message.topic);
    if (index == nullptr || *index == config::RoutingFile::kAmbiguous) {
      route.status = index == nullptr ? Status::UnknownTopic : Status::AmbiguousTopic;
    } else {
      route.destination = &table.destinations[*index];
    }
  } else if (const auto& mapping = table.file->topicMapping) {
    route.byMapping = true;
    route.match = mapping->match(message.markers);
    const std::optional<std::uint32_t> rule = route.match.rule;
    route.destination = &table.destinations[rule ? table.destinationOfRule[*rule] : table.defaultDestination];
  }
}

void Table::assignGroup(Route& route, std::uint64_t slotId) const {
  if (route.destination->declared != nullptr) {
    const groupid::GroupId id{groupid::bitsOf(route.destination->firstGroup) | slotId};
    route.groupId = id;
    route.shard = groupid::shardOf(id, file().shards);
  }
}

[[gnu::flatten]] Route Table::route(const Message& message) const {
  Route route;
  findDestination(message, route);
  if (route.destination == nullptr) {
    return route;
  }
  route.status = route.destination->scalable() ? placeInSegment(message, route) : placeInPartition(message, route);
  if (route.partition) {
    assignGroup(route, *route.partition);
  } else if (route.segment) {
    assignGroup(route, route.segment->id);
  }
  return route;
}

Route Table::routeLostKey(const Message& message) const {
  Route route;
  findDestination(message, route);
  if (route.destination != nullptr) {
    route.status = Status::KeyLost;
  }
  return route;
}

void Table::choose(Route& route, std::uint32_t slot) const {
  const std::uint64_t slotId = route.destination->slotId(slot);
  if (route.destination->scalable()) {
    route.segment = route.destination->segmentAt(slot);
  } else {
    route.partition = static_cast<std::uint32_t>(slotId);
  }
  route.status = Status::Placed;
  route.decidedBy = DecidedBy::Strategy;
  assignGroup(route, slotId);
}

}  // namespace keyroute::routing
