#include <keyroute/evidence/logs/topic_reader.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/limits.hpp>
#include <keyroute/evidence/logs/detail/partition_walk.hpp>
#include <keyroute/evidence/sources/record_buffer.hpp>

namespace keyroute::logs {
namespace {

/// How a partition's transactions ended. A marker comes after its records, so this takes a pass of its own.
class Transactions {
 public:
  enum class Outcome : std::uint8_t { Committed, Aborted, Open };

  void note(const wire::Batch& batch, wire::Decompressor& decompressor) {
    if (!batch.isTransactional || !batch.producerId) {
      return;
    }
    if (!batch.isControl) {
      openSince_.try_emplace(*batch.producerId, batch.baseOffset);
      return;
    }
    const auto open = openSince_.find(*batch.producerId);
    const wire::Marker marker = wire::markerOf(batch, decompressor);
    if (open != openSince_.end() && marker != wire::Marker::Other) {
      if (marker == wire::Marker::Abort) {
        abortedSince_[{open->first, batch.baseOffset}] = open->second;
      }
      openSince_.erase(open);
    }
  }

  [[nodiscard]] Outcome outcomeOf(std::int64_t producer, std::int64_t offset) const {
    if (const auto open = openSince_.find(producer); open != openSince_.end() && open->second <= offset) {
      return Outcome::Open;
    }
    const auto abort = abortedSince_.lower_bound({producer, offset});
    const bool aborted = abort != abortedSince_.end() && abort->first.first == producer && abort->second <= offset;
    return aborted ? Outcome::Aborted : Outcome::Committed;
  }

 private:
  std::map<std::int64_t, std::int64_t> openSince_;                              ///< By producer id.
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> abortedSince_;  ///< By producer id and marker's offset.
};

void noteAbsentPartitions(sources::Coverage& coverage) {
  const std::vector<std::uint32_t>& held = coverage.partitionsRead;
  if (held.empty()) {
    return;
  }
  if (coverage.partitionCount <= held.back()) {  // The metadata was copied before the topic grew.
    coverage.partitionCount.reset();
  }
  std::vector<std::uint32_t> absent;
  for (std::uint32_t partition = 0; partition < coverage.partitionCount.value_or(held.back()); ++partition) {
    if (!std::ranges::binary_search(held, partition)) {
      absent.push_back(partition);
    }
  }
  if (!absent.empty()) {
    coverage.omissions.add(fmt::format("no folder was given for {}", sources::namePartitions(absent)));
  }
}

}  // namespace

class TopicReader::Reading {
 public:
  explicit Reading(ReadAt read) : read_(std::move(read)) {}

  sources::Coverage readTopic(const std::string& name, const StoredTopic& topic, const dump::Sink& sink) {
    coverage_ = {.topic = name, .partitionCount = topic.partitionCount, .cleanupPolicy = topic.cleanupPolicy};
    coverage_.summary.source = "log segments";
    coverage_.summary.topic = name;
    sink_ = &sink;
    topicId_.clear();
    for (const auto& [partition, copies] : topic.partitions) {
      coverage_.partitionsRead.push_back(partition);
      readPartition(partition, copies);
    }
    for (const Copy& copy : topic.unplaced) {
      coverage_.omissions.add(copy.folder + " is in no folder named TOPIC-N, so its partition is unknown");
      readPartition(std::nullopt, {&copy, 1});
    }
    noteAbsentPartitions(coverage_);
    if (coverage_.openRecords > 0) {
      coverage_.omissions.add(counted(coverage_.openRecords, "record is", "records are") +
                              " of transactions that do not end in these files");
    }
    window_.forget();
    aheadWindow_.forget();
    return std::move(coverage_);
  }

 private:
  /// Leaves out a copy of another topic of the same name.
  std::vector<const Copy*> admit(std::span<const Copy> copies) {
    std::vector<const Copy*> admitted;
    for (const Copy& copy : copies) {
      topicId_ = topicId_.empty() ? copy.topicId : topicId_;
      if (!copy.topicId.empty() && copy.topicId != topicId_) {
        coverage_.faults.add(copy.folder +
                             " is left out, because its topic id differs: it is from another cluster, or "
                             "the topic was deleted and created again");
        continue;
      }
      admitted.push_back(&copy);
      for (const std::string& omission : copy.omissions) {
        coverage_.omissions.add(omission);
      }
      for (const std::string& fault : copy.faults) {
        coverage_.faults.add(fault);
      }
    }
    return admitted;
  }

  void readPartition(std::optional<std::uint32_t> partition, std::span<const Copy> copies) {
    const std::vector<const Copy*> admitted = admit(copies);
    std::int64_t startOffset = 0;
    for (const Copy* const copy : admitted) {
      startOffset = std::max(startOffset, copy->startOffset);
    }
    detail::PartitionWalk walk(admitted);
    std::optional<Transactions> transactions;
    while (const std::optional<wire::Batch> batch = walk.next(window_, coverage_.faults)) {
      if (batch->lastOffset < startOffset) {
        continue;
      }
      if (batch->isControl) {
        ++coverage_.controlBatches;
        continue;
      }
      if (batch->isTransactional && batch->producerId) {
        if (!transactions) {
          transactions = lookAhead(*batch, walk);
        }
        const auto outcome = transactions->outcomeOf(*batch->producerId, batch->baseOffset);
        if (outcome != Transactions::Outcome::Committed) {
          (outcome == Transactions::Outcome::Open ? coverage_.openRecords : coverage_.summary.abortedRecords) +=
              batch->recordCount;
          continue;
        }
      }
      if (const std::optional<Error> fault = deliver(*batch, partition, startOffset)) {
        coverage_.faults.add(walk.describe(fault->message));
      }
    }
    if (!walk.cutTail().empty()) {
      coverage_.omissions.add(walk.cutTail() + ", as when a broker is still writing");
    }
  }

  Transactions lookAhead(const wire::Batch& first, detail::PartitionWalk walk) {
    Transactions transactions;
    sources::Reasons reportedLater;
    for (std::optional<wire::Batch> batch = first; batch; batch = walk.next(aheadWindow_, reportedLater)) {
      transactions.note(*batch, decompressor_);
    }
    return transactions;
  }

  std::optional<Error> deliver(const wire::Batch& batch, std::optional<std::uint32_t> partition,
                               std::int64_t startOffset) {
    wire::Records records(batch, decompressor_);
    for (wire::Record stored; records.next(stored);) {
      if (stored.offset < startOffset) {
        continue;
      }
      dump::Record& record = buffer_.add();
      record.key = stored.key;
      record.topic = coverage_.topic;
      record.partition = partition;
      record.valueBytes = static_cast<std::uint32_t>(stored.value ? stored.value->size() : 0);
      record.timeMs = stored.timeMs;
      record.line = ++coverage_.summary.records;
      record.tombstone = !stored.value;
      record.offset = stored.offset;
      record.producerId = batch.producerId;
      for (wire::Cursor headers(stored.headers); !headers.rest().empty();) {
        const std::string_view name = headers.varintBytes().value_or("");
        buffer_.addHeader(name, headers.varintBytes().value_or(""));
      }
      if (buffer_.isFull()) {
        buffer_.flush(*sink_);
      }
    }
    buffer_.flush(*sink_);
    return records.fault();
  }

  ReadAt read_;
  detail::Window window_{read_};
  detail::Window aheadWindow_{read_};
  wire::Decompressor decompressor_{limits::kBatchBytes};
  sources::RecordBuffer buffer_;
  sources::Coverage coverage_;
  std::string topicId_;
  const dump::Sink* sink_ = nullptr;
};

TopicReader::TopicReader(ReadAt read) : reading_(std::make_unique<Reading>(std::move(read))) {}
TopicReader::~TopicReader() = default;
TopicReader::TopicReader(TopicReader&&) noexcept = default;
TopicReader& TopicReader::operator=(TopicReader&&) noexcept = default;

sources::Coverage TopicReader::read(const std::string& name, const StoredTopic& topic, const dump::Sink& sink) {
  return reading_->readTopic(name, topic, sink);
}

}  // namespace keyroute::logs
