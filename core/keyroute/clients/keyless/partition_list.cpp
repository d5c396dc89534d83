#include <keyroute/clients/keyless/partition_list.hpp>

#include <algorithm>
#include <numeric>

#include <keyroute/clients/hash/hashes.hpp>

namespace keyroute::keyless {

PartitionList PartitionList::inJavaOrder(std::string_view topic, std::uint32_t count) {
  // A HashMap starts with 16 buckets, and doubles them when it is more than three quarters full.
  std::uint64_t buckets = 16;
  while (count > buckets / 4 * 3) {
    buckets *= 2;
  }
  // Kafka's topic names are ASCII, so their bytes are their UTF-16 code units.
  const std::uint32_t topicHash = hash::javaStringOfUnsignedBytes(topic);
  const auto bucketOf = [&](std::uint32_t partition) {
    const std::uint32_t code = (31 * (31 + partition)) + topicHash;  // TopicPartition.hashCode
    return (code ^ (code >> 16U)) % buckets;
  };

  PartitionList list(count);
  list.order_.resize(count);
  std::iota(list.order_.begin(), list.order_.end(), 0U);
  std::ranges::stable_sort(list.order_, {}, bucketOf);
  list.available_ = list.order_;
  return list;
}

void PartitionList::setAvailable(std::uint32_t partition, bool available) {
  if (partition >= count_ || isAvailable(partition) == available) {
    return;
  }
  if (order_.empty()) {
    order_.resize(count_);
    std::iota(order_.begin(), order_.end(), 0U);
  }
  down_.resize(count_);
  down_[partition] = !available;
  available_ = order_;
  std::erase_if(available_, [&](std::uint32_t listed) { return down_[listed]; });
}

}  // namespace keyroute::keyless
