#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <keyroute/evidence/audit/report.hpp>

#include "gui/job/request.hpp"

namespace keyroute::gui::job {

/// Copies values to or from bytes exactly, so that a type lists its members once for both directions.
class Wire {
 public:
  static Wire writing(std::string& bytes) { return {&bytes, {}}; }
  /// A `string_view` that is read points into the bytes.
  static Wire reading(std::string_view bytes) { return {nullptr, bytes}; }

  [[nodiscard]] bool hasMore() const { return !unread_.empty(); }

  template <typename... Values>
  void operator()(Values&... values) {
    (carry(values), ...);
  }

 private:
  Wire(std::string* written, std::string_view unread) : written_(written), unread_(unread) {}

  /// A struct that holds a pointer must be listed below, though it would pass here.
  template <typename Plain>
  void carry(Plain& value) {
    static_assert(std::is_trivially_copyable_v<Plain>, "list this type's members below");
    if (written_ != nullptr) {
      written_->append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      std::memcpy(&value, unread_.data(), sizeof value);
      unread_.remove_prefix(sizeof value);
    }
  }

  void carry(std::string_view& text) {
    std::size_t size = text.size();
    carry(size);
    if (written_ != nullptr) {
      *written_ += text;
    } else {
      text = unread_.substr(0, size);
      unread_.remove_prefix(size);
    }
  }

  void carry(std::string& text) {
    std::string_view view = text;
    carry(view);
    if (written_ == nullptr) {
      text = view;
    }
  }

  template <typename T>
  void carry(std::optional<T>& value) {
    bool isSet = value.has_value();
    carry(isSet);
    if (isSet) {
      carry(value ? *value : value.emplace());
    } else {
      value.reset();
    }
  }

  template <typename T>
  void carry(std::vector<T>& values) {
    std::size_t size = values.size();
    carry(size);
    values.resize(size);
    for (T& value : values) {
      carry(value);
    }
  }

  void carry(const partition::Partitioner*& partitioner) {
    const partition::Partitioner* const first = partition::allPartitioners().data();
    std::ptrdiff_t index = partitioner != nullptr ? partitioner - first : -1;
    carry(index);
    partitioner = index < 0 ? nullptr : first + index;
  }

// The binding stops compiling when a type gains a member, so none can be left behind.
#define KEYROUTE_CARRY(Type, ...) \
  void carry(Type& whole) {       \
    auto& [__VA_ARGS__] = whole;  \
    (*this)(__VA_ARGS__);         \
  }

  // NOLINTBEGIN(bugprone-macro-parentheses)
  KEYROUTE_CARRY(Place, line, column, path)
  KEYROUTE_CARRY(Finding, severity, code, message, fix, place)
  KEYROUTE_CARRY(cluster::Setting, name, value, line)
  KEYROUTE_CARRY(Request, paths, drop, brokers, settingsFile, settings, patterns, joins, topic)
  KEYROUTE_CARRY(keys::HashedPart, rule, separator, occurrence, field)
  KEYROUTE_CARRY(dump::BrokenRow, line, why)
  KEYROUTE_CARRY(dump::Summary, source, topic, records, brokenRows, firstBrokenRows, lostKeys, firstLostKeyLine,
                 doubtfulNulls, remarks, abortedRecords, readingsTried, whyKeysLost, unreadTimes, firstUnreadTime)
  KEYROUTE_CARRY(sources::Reasons, first, count)
  KEYROUTE_CARRY(sources::Coverage, topic, summary, partitionCount, partitionsRead, cleanupPolicy, fromDumpsOnly,
                 controlBatches, openRecords, omissions, faults, isNamedAfterFile)
  KEYROUTE_CARRY(analysis::Label, header)
  KEYROUTE_CARRY(analysis::Writer, name, records, producers, stray, partlyStray, sampledKeys, misplacedKeys,
                 producerIds, hasMoreProducerIds, lastMs, perPartition, perSlice)
  KEYROUTE_CARRY(analysis::LabelledWriters, by, writers, unlistedRecords, unusableLabel, labelLooksSecret)
  KEYROUTE_CARRY(analysis::Repair, key, partition)
  KEYROUTE_CARRY(analysis::Compaction, tombstones, deletedButLive, staleValues, recreated, undecided, withinClockSkew,
                 maybeMoved, clockSkewMs, closestMs, estimated, repairs)
  KEYROUTE_CARRY(analysis::Scheme, partitioner, partitions)
  KEYROUTE_CARRY(analysis::Producer, partitioners, partitions, otherCounts, records, onlyRecords, keys, share, evidence,
                 time, stopped, isCustom)
  KEYROUTE_CARRY(analysis::Authorship, byProducer, unexplained, keyless, lost)
  KEYROUTE_CARRY(analysis::LogicalKeys, keys, reencoded, split, cause, sinceMs, before, after)
  KEYROUTE_CARRY(analysis::KeyCount, key, load, partitions, fullSize)
  KEYROUTE_CARRY(analysis::Skew, busiest, peak, ratio, cause, hotKeys, hotLoad, hottest)
  KEYROUTE_CARRY(analysis::TopicCount, name, records)
  KEYROUTE_CARRY(analysis::KeyFormatHint, format, scheme)
  KEYROUTE_CARRY(analysis::Report, input, topic, otherTopics, total, hasValueSizes, time, keys, nullKeys, emptyKeys,
                 lostKeys, emptyKeyPartitions, estimate, verdict, producers, unexplainedRecords, unexplainedPartition,
                 growth, keyFormatHint, partitions, partitionsAreLowerBound, refutedPartitions, current, perPartition,
                 missingPartitions, hotKeys, splitKeyCount, splitKeyRecords, splitKeys, recordSkew, byteSkew,
                 betterCounts, switches, hashedPart, logicalKeys, writtenBy, lateArrivals, idlePartitions,
                 followsKeyNumbers, keysAreExhausted, coverageIsKnown, attribution, compaction, perSlice, sliceMs)
  KEYROUTE_CARRY(audit::Topic, grade, summary, analysis, coverage, findings)
  KEYROUTE_CARRY(audit::SharedFinding, finding, topics, join, group)
  KEYROUTE_CARRY(audit::Report, topics, findings, soundJoins, groups, unlisted)
  // NOLINTEND(bugprone-macro-parentheses)

#undef KEYROUTE_CARRY

  std::string* written_;
  std::string_view unread_;
};

}  // namespace keyroute::gui::job
