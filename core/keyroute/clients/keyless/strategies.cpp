#include <keyroute/clients/keyless/strategies.hpp>

#include <algorithm>

namespace keyroute::keyless {
namespace {

/// What Java's partitioners draw: a random int with its top bit cleared.
std::uint32_t draw31Bits(Random& random) { return static_cast<std::uint32_t>(random.next() >> 33U); }

}  // namespace

std::uint32_t drawAvailable(const PartitionList& list, Random& random) { return list.pick(draw31Bits(random)); }

std::uint32_t drawTwice(const PartitionList& list, Random& random) {
  const auto first = static_cast<std::uint32_t>(random.below(list.count()));
  return list.isAvailable(first) ? first : static_cast<std::uint32_t>(random.below(list.count()));
}

std::uint32_t BatchSticky::partition(const PartitionList& list, Random& random) {
  if (!current_ || *current_ >= list.count()) {
    current_ = drawAvailable(list, random);
  }
  return *current_;
}

void BatchSticky::onNewBatch(std::uint32_t partition, const PartitionList& list, Random& random) {
  if (current_ && current_ != partition) {
    return;
  }
  std::uint32_t drawn = drawAvailable(list, random);
  while (list.availableCount() > 1 && drawn == current_) {
    drawn = drawAvailable(list, random);
  }
  current_ = drawn;
}

void LoadTable::rebuild(std::span<const Queue> queues, std::uint32_t partitions) {
  entries_.clear();
  if (queues.empty() || partitions < 2) {
    return;
  }
  const auto [shortest, longest] = std::ranges::minmax(queues, {}, &Queue::batches);
  if (shortest.batches == longest.batches && queues.size() == partitions) {
    return;
  }
  std::uint64_t total = 0;
  for (const Queue& queue : queues) {
    total += std::uint64_t{longest.batches} + 1 - queue.batches;
    entries_.push_back({queue.partition, total});
  }
}

std::uint32_t LoadTable::pick(std::uint32_t number) const {
  const std::uint64_t point = number % entries_.back().runningWeight;
  return std::ranges::upper_bound(entries_, point, {}, &Entry::runningWeight)->partition;
}

std::uint32_t ByteSticky::partition(const PartitionList& list, Random& random, const LoadTable& load) {
  if (!current_ || *current_ >= list.count()) {
    current_ = load.empty() ? drawAvailable(list, random) : load.pick(draw31Bits(random));
    bytes_ = 0;
  }
  return *current_;
}

void ByteSticky::count(std::uint64_t bytes, std::uint32_t batchBytes, bool atBatchEnd) {
  const std::uint64_t quota = std::max(batchBytes, 1U);
  bytes_ += bytes;
  if (bytes_ >= (atBatchEnd ? quota : 2 * quota)) {
    current_.reset();
  }
}

std::uint32_t TimedSticky::partition(const PartitionList& list, Random& random, std::int64_t now, std::int64_t linger) {
  if (!current_ || !list.isAvailable(*current_) || now - drawnAt_ >= linger) {
    current_ = drawTwice(list, random);
    drawnAt_ = now;
  }
  return *current_;
}

}  // namespace keyroute::keyless
