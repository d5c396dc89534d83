#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/name_index.hpp>
#include <keyroute/evidence/analysis/detail/time_counts.hpp>
#include <keyroute/evidence/analysis/writers.hpp>
#include <keyroute/evidence/dump/record.hpp>

namespace keyroute::analysis::detail {

/// A key on a partition, as the census meets it.
struct Sighting {
  std::uint64_t lot = 0;  ///< A hash of the two.
  std::string_view key;
  std::uint32_t partition = 0;
};

/// The distinct sightings with the lowest lots: a fair sample in which a hot key counts once.
class SightingSample {
 public:
  struct Kept {
    std::string key;
    std::uint32_t partition = 0;
  };

  void offer(const Sighting& sighting) {
    if (sighting.lot < bound_) {
      keep(sighting);
    }
  }
  void limitTo(std::size_t most);
  [[nodiscard]] const std::vector<Kept>& kept() const { return kept_; }

 private:
  void keep(const Sighting& sighting);

  std::uint64_t bound_ = std::numeric_limits<std::uint64_t>::max();
  std::size_t most_ = 256;
  std::size_t keyBytes_ = 0;
  std::vector<std::uint64_t> lots_;  ///< Ascending, beside `kept_`.
  std::vector<Kept> kept_;
};

/// The records with one value of a label.
struct LabelValue {
  /// Each value of each label keeps a count for so many partitions at most.
  static constexpr std::uint32_t kChartedPartitions = 512;

  void count(const dump::Record& record, const Sighting* sighting) {
    ++records;
    if (record.timeMs) {
      lastMs = std::max(lastMs, record.timeMs);
      times.add(*record.timeMs);
    }
    if (const std::uint32_t partition = record.partition.value_or(kChartedPartitions); partition < kChartedPartitions) {
      if (partition >= perPartition.size()) {
        perPartition.resize(partition + 1);
      }
      ++perPartition[partition];
    }
    if (sighting != nullptr) {
      sample.offer(*sighting);
    }
  }

  std::string name;
  std::uint64_t records = 0;
  std::optional<std::int64_t> lastMs;
  SightingSample sample;
  std::vector<std::int64_t> producerIds;
  bool hasMoreProducerIds = false;
  std::vector<std::uint64_t> perPartition;
  TimeCounts times;
};

/// One label that might tell the writers apart.
struct LabelTally {
  enum class State : std::uint8_t { Usable, TooManyValues, LooksSecret };

  Label label;
  State state = State::Usable;
  std::vector<LabelValue> values;
  LabelValue unlabelled;
  std::uint64_t unlistedRecords = 0;
  NameIndex index;
  std::size_t latest = 0;  ///< Records come in batches from one writer, so the next most likely has this value too.
};

/// Counts records by producer id and by each header, and samples each value's keys. Which label to show is settled
/// once the hashes are known. A value that is not safe to show is never stored.
class Labels {
 public:
  /// Counts by this label, and by the producer id, alone.
  void choose(std::optional<Label> label) { chosen_ = std::move(label); }

  /// `sighting` is null for a record that says nothing of a hash.
  void add(const dump::Record& record, const Sighting* sighting) {
    if (!tallies_.empty() || record.producerId || !record.headers.empty()) {
      addToTallies(record, sighting);
    }
    everyone_.count(record, sighting);
  }

  [[nodiscard]] const std::optional<Label>& chosen() const { return chosen_; }
  [[nodiscard]] const LabelValue& everyone() const { return everyone_; }
  /// The producer id's comes first. Empty if no record had a label.
  [[nodiscard]] const std::vector<LabelTally>& tallies() const { return tallies_; }

 private:
  void addToTallies(const dump::Record& record, const Sighting* sighting);
  void open(Label label);
  void meet(std::string_view header);
  /// Null if the value is not counted.
  LabelValue* valueOf(LabelTally& tally, std::string_view name);

  std::optional<Label> chosen_;
  std::vector<LabelTally> tallies_;
  NameIndex headersMet_;
  std::size_t headersMetCount_ = 0;
  /// A label that turns up late starts with these as the records that lack it.
  LabelValue everyone_;
  std::optional<std::int64_t> latestId_;
  LabelValue* latestIdValue_ = nullptr;
};

}  // namespace keyroute::analysis::detail
