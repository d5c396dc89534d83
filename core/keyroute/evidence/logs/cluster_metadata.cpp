#include <keyroute/evidence/logs/cluster_metadata.hpp>

#include <algorithm>

#include <keyroute/evidence/limits.hpp>
#include <keyroute/evidence/logs/detail/partition_walk.hpp>

namespace keyroute::logs {
namespace {

/// Replays the four kinds of metadata record that say what a topic is. The fields read are the first in every version.
class MetadataReplay {
 public:
  explicit MetadataReplay(const ReadAt& read) : window_(read) {}

  /// False if any of it is missing.
  bool replay(const Copy& copy, std::int64_t fromOffset) {
    detail::PartitionWalk walk({&copy});
    sources::Reasons faults;
    std::int64_t next = fromOffset;
    while (const std::optional<wire::Batch> batch = walk.next(window_, faults)) {
      if (batch->baseOffset > next) {
        return false;
      }
      wire::Records records(*batch, decompressor_);
      for (wire::Record record; records.next(record);) {
        if (!batch->isControl && record.offset >= fromOffset && record.value) {
          apply(wire::Cursor(*record.value));
        }
      }
      if (records.fault()) {
        return false;
      }
      next = std::max(next, batch->lastOffset + 1);
    }
    return faults.empty();
  }

  std::map<std::string, TopicFacts> takeTopics() {
    std::erase_if(topics_, [](const auto& entry) { return entry.second.partitions == 0; });
    return std::move(topics_);
  }

 private:
  enum RecordType : std::uint8_t { Topic = 2, Partition = 3, Config = 4, RemoveTopic = 9 };
  static constexpr std::uint8_t kTopicResource = 2;
  static constexpr std::size_t kUuidBytes = 16;

  void apply(wire::Cursor value) {
    value.unsignedVarint();  // The frame's version.
    const std::uint64_t type = value.unsignedVarint();
    value.unsignedVarint();  // The record's version.
    if (type == Topic) {
      const std::string name(value.compactString().value_or(""));
      names_[std::string(value.bytes(kUuidBytes))] = name;
    } else if (type == Partition) {
      const auto partition = value.fixed<std::uint32_t>();
      const auto name = names_.find(value.bytes(kUuidBytes));
      if (name != names_.end() && partition < limits::kDumpPartitions) {
        std::uint32_t& count = topics_[name->second].partitions;
        count = std::max(count, partition + 1);
      }
    } else if (type == Config && value.fixed<std::uint8_t>() == kTopicResource) {
      const std::string name(value.compactString().value_or(""));
      if (value.compactString() == "cleanup.policy") {
        topics_[name].cleanupPolicy = value.compactString();
      }
    } else if (type == RemoveTopic) {
      if (const auto name = names_.find(value.bytes(kUuidBytes)); name != names_.end()) {
        topics_.erase(name->second);
      }
    }
  }

  detail::Window window_;
  wire::Decompressor decompressor_{limits::kBatchBytes};
  std::map<std::string, std::string, std::less<>> names_;  ///< By topic id.
  std::map<std::string, TopicFacts> topics_;
};

}  // namespace

std::map<std::string, TopicFacts> readClusterMetadata(const Copy& log, const std::optional<Segment>& snapshot,
                                                      const ReadAt& read) {
  MetadataReplay metadata(read);
  Copy state;
  if (snapshot) {
    state.segments.push_back({snapshot->path, snapshot->size});  // Its own batches count from 0.
  }
  if (!metadata.replay(state, 0) || !metadata.replay(log, snapshot ? snapshot->baseOffset.value_or(0) : 0)) {
    return {};
  }
  return metadata.takeTopics();
}

}  // namespace keyroute::logs
