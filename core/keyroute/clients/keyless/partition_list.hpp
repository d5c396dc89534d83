#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace keyroute::keyless {

/// A topic's partitions as a client sees them: in its own order, some of them without a leader.
class PartitionList {
 public:
  /// Ascending and all available, which takes no memory whatever the count. `count` is at least 1.
  explicit PartitionList(std::uint32_t count) : count_(count) {}

  /// In the order of the HashMap in which a Java client caches this topic, when it knows of no other.
  [[nodiscard]] static PartitionList inJavaOrder(std::string_view topic, std::uint32_t count);

  /// Takes time and memory in proportion to the count. A partition that the topic lacks is ignored.
  void setAvailable(std::uint32_t partition, bool available);

  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] bool isAvailable(std::uint32_t partition) const {
    return partition < count_ && (down_.empty() || !down_[partition]);
  }
  [[nodiscard]] std::uint32_t availableCount() const {
    return order_.empty() ? count_ : static_cast<std::uint32_t>(available_.size());
  }

  /// The available partition at `number` modulo their count. With none available, `number` modulo all.
  [[nodiscard]] std::uint32_t pick(std::uint32_t number) const {
    return available_.empty() ? number % count_ : available_[number % available_.size()];
  }

 private:
  std::uint32_t count_;
  // All three stay empty while the list is ascending and whole.
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> available_;
  std::vector<bool> down_;
};

}  // namespace keyroute::keyless
