#include <keyroute/clients/keyless/detail/producer.hpp>

namespace keyroute::keyless::detail {
namespace {

bool isJava(Kind kind) { return kind != Kind::TimedSticky && kind != Kind::Random && kind != Kind::Balanced; }

}  // namespace

Producer::Producer(const Strategy& strategy, const Scenario& scenario)
    : kind_(strategy.kind),
      keyed_(strategy.keyed),
      batchBytes_(scenario.batchBytes),
      stickyTime_(fromMs(scenario.stickyMs)),
      availabilityTimeout_(fromMs(scenario.availabilityTimeoutMs)),
      list_(isJava(kind_) ? PartitionList::inJavaOrder(scenario.topic, scenario.partitions)
                          : PartitionList(scenario.partitions)),
      random_(scenario.seed) {}

std::uint32_t Producer::send(const Record& record, Accumulator& accumulator) {
  if (kind_ == Kind::DefaultSticky || kind_ == Kind::UniformSticky || kind_ == Kind::RoundRobinDouble) {
    return sendAskingTwice(record, accumulator);
  }
  if (kind_ == Kind::Balanced) {
    return sendByRequest(record, accumulator);
  }
  if ((kind_ == Kind::BuiltIn || kind_ == Kind::BuiltInUniform) && !record.key) {
    return sendByBytes(record, accumulator);
  }
  const std::uint32_t partition = choose(record);
  accumulator.append(partition, record);
  return partition;
}

std::optional<std::uint32_t> Producer::hashed(const Record& record) const {
  const std::optional<std::uint32_t> hash = record.key ? partition::hashKey(keyed_.hash, *record.key) : std::nullopt;
  return hash ? std::optional(partition::reduce(keyed_.reduction, *hash, list_.count())) : std::nullopt;
}

std::uint32_t Producer::choose(const Record& record) {
  if (const std::optional<std::uint32_t> partition = hashed(record)) {
    return *partition;
  }
  switch (kind_) {
    case Kind::DefaultSticky:
    case Kind::UniformSticky:
      return batchSticky_.partition(list_, random_);
    case Kind::RoundRobin:
    case Kind::RoundRobinDouble:
      return roundRobin_.next(list_);
    case Kind::TimedSticky:
      return timedSticky_.partition(list_, random_, record.time, stickyTime_);
    default:
      return drawAvailable(list_, random_);
  }
}

// From 2.4 to 3.9, Java gives up an append that needs a new batch, tells the partitioner, and asks it again. That
// moves a sticky partitioner on, and until 3.9.2 made a round-robin one lose a turn.
std::uint32_t Producer::sendAskingTwice(const Record& record, Accumulator& accumulator) {
  const std::uint32_t first = choose(record);
  if (accumulator.tryAppend(first, record)) {
    return first;
  }
  batchSticky_.onNewBatch(first, list_, random_);
  const std::uint32_t second = choose(record);
  accumulator.append(second, record);
  return second;
}

std::uint32_t Producer::sendByBytes(const Record& record, Accumulator& accumulator) {
  // Twice at most: a partition that was just drawn has no bytes counted, so it is kept.
  while (true) {
    if (kind_ == Kind::BuiltIn && !byteSticky_.holdsPartition()) {
      weighQueues(accumulator, record.time);
    }
    const std::uint32_t partition = byteSticky_.partition(list_, random_, load_);
    std::optional<std::uint32_t> bytes = accumulator.tryAppend(partition, record);
    if (!bytes) {
      byteSticky_.count(0, batchBytes_);
      if (!byteSticky_.holdsPartition()) {
        continue;
      }
      bytes = accumulator.append(partition, record);
    }
    byteSticky_.count(*bytes, batchBytes_, !accumulator.hasOpenBatch(partition));
    return partition;
  }
}

void Producer::weighQueues(const Accumulator& accumulator, Microseconds now) {
  // Java builds no table until every partition has had a queue.
  const std::span<const PartitionState> states = accumulator.states();
  while (partitionsUsed_ < states.size() && states[partitionsUsed_].records > 0) {
    ++partitionsUsed_;
  }
  if (partitionsUsed_ < states.size()) {
    return;
  }
  queues_.clear();
  for (std::uint32_t partition = 0; partition < states.size(); ++partition) {
    const bool timedOut = availabilityTimeout_ > 0 && accumulator.stalledFor(partition, now) > availabilityTimeout_;
    if (states[partition].available && !timedOut) {
      queues_.push_back({partition, states[partition].waitingBatches});
    }
  }
  load_.rebuild(queues_, list_.count());
}

// An Iggy producer fills one request at a time, and the whole of it goes to one partition.
std::uint32_t Producer::sendByRequest(const Record& record, Accumulator& accumulator) {
  if (requestPartition_) {
    accumulator.closeIfLingered(*requestPartition_, record.time);
    if (accumulator.tryAppend(*requestPartition_, record)) {
      return *requestPartition_;
    }
  }
  requestPartition_ = roundRobin_.next(PartitionList(list_.count()));
  accumulator.append(*requestPartition_, record);
  return *requestPartition_;
}

}  // namespace keyroute::keyless::detail
