#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <keyroute/clients/keys/hashed_part.hpp>
#include <keyroute/clients/partition/partitioner.hpp>
#include <keyroute/evidence/analysis/compaction.hpp>
#include <keyroute/evidence/analysis/writers.hpp>
#include <keyroute/evidence/dump/summary.hpp>

/// What an analysis found, as plain data. `wording.hpp` puts it into sentences.
namespace keyroute::analysis {

using keys::describe;
using keys::HashedPart;

struct Load {
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;  ///< Keys and values. Keys alone where the dump has no value sizes.

  Load& operator+=(const Load& other) {
    records += other.records;
    bytes += other.bytes;
    return *this;
  }
  friend bool operator==(const Load&, const Load&) = default;
};

/// A client on a partition count.
struct Scheme {
  const partition::Partitioner* partitioner = nullptr;
  std::uint32_t partitions = 0;

  /// One more than the highest partition number, which is `partitions` unless the client counts from 1.
  [[nodiscard]] std::uint32_t slots() const { return partitions + partitioner->formula.firstPartition(); }

  friend bool operator==(const Scheme&, const Scheme&) = default;
};

struct TimeRange {
  std::int64_t firstMs = 0;
  std::int64_t lastMs = 0;
};

enum class Verdict : std::uint8_t {
  OneProducer,
  PartlyExplained,  ///< One hash, beside records that nothing explains.
  Grown,            ///< One hash, on a count that rose.
  SeveralCounts,    ///< One hash, on counts that the times do not show as growth.
  Mixed,            ///< Several hashes.
  KeysIgnored,      ///< Keys wander over the partitions, as under round robin.
  NoKnownHash,
  TooFewKeys,
  OnePartition,  ///< Every record is on one partition, and no hash accounts for that.
  KeysLost,      ///< The export kept too few keys intact.
  NoKeys,
  NoPartitions,  ///< The input does not say where its records are.
  NoRecords,
};

/// One hash on one partition count that explains records beyond chance.
struct Producer {
  /// Every partitioner that fits equally, in the catalogue's order. Never empty.
  std::vector<const partition::Partitioner*> partitioners;
  std::uint32_t partitions = 0;
  /// Other counts, mostly multiples, that so few keys cannot rule out.
  std::vector<std::uint32_t> otherCounts;
  std::uint64_t records = 0;      ///< That it fits. A record can fit several producers.
  std::uint64_t onlyRecords = 0;  ///< That no other producer fits.
  std::uint64_t keys = 0;         ///< With a record that it fits.
  double share = 0;               ///< Of the keyed records, the part that it most likely wrote.
  /// Chance would give so good a fit, to any hash and count tried, less than once in 10 to this power.
  std::uint32_t evidence = 0;
  std::optional<TimeRange> time;  ///< Of the records that only it fits.
  bool stopped = false;           ///< Its hash ended, on every count, and another went on long after.
  /// Only another system's clients have this formula, so the real producer is a custom one that hashes like them.
  bool isCustom = false;

  [[nodiscard]] Scheme scheme() const { return {partitioners.front(), partitions}; }
  /// True if one client could be behind both, on different counts.
  [[nodiscard]] bool hashesLike(const Producer& other) const {
    return std::ranges::find_first_of(partitioners, other.partitioners) != partitioners.end();
  }
};

struct Growth {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::optional<std::int64_t> lastOldMs;  ///< The last record placed by the old count, if that is clear.
  std::int64_t firstNewMs = 0;            ///< The first record on a new partition.
};

/// A client that took over from another.
struct Switch {
  std::size_t from = 0;  ///< Positions in `Report::producers`.
  std::size_t to = 0;
  std::int64_t lastOldMs = 0;
  std::int64_t firstNewMs = 0;
};

/// Who wrote one partition. The figures sum to its records; those that fit several producers are shared out.
struct Authorship {
  std::vector<std::uint64_t> byProducer;  ///< As `Report::producers`.
  std::uint64_t unexplained = 0;
  std::uint64_t keyless = 0;
  std::uint64_t lost = 0;
};

enum class EncodingCause : std::uint8_t {
  SchemaId,
  JsonSpacing,  ///< Or escapes.
  JsonMemberOrder,
  ConnectEnvelope,
  IntegerAsText,
  IntegerWidth,
  UuidForm,
  Serializer,
};

/// Keys as their owners think of them, where one appears in several encodings.
struct LogicalKeys {
  std::uint64_t keys = 0;                           ///< All of the topic's, each once.
  std::uint64_t reencoded = 0;                      ///< In more than one encoding.
  std::uint64_t split = 0;                          ///< Those of them on more than one partition.
  EncodingCause cause = EncodingCause::Serializer;  ///< The commonest.
  std::optional<std::int64_t> sinceMs;              ///< The first record in the later encoding.
  std::string before;                               ///< One key's raw bytes, in the earlier encoding and the later.
  std::string after;
};

struct KeyOnPartition {
  std::uint32_t partition = 0;
  std::uint64_t records = 0;
};

struct KeyCount {
  std::string key;  ///< Raw bytes: show it with `keys::displayKey`.
  Load load;
  std::vector<KeyOnPartition> partitions;  ///< Most records first.
  std::optional<std::uint32_t> fullSize;   ///< Set when the key was too long to keep, and `key` is only its start.
};

enum class SkewCause : std::uint8_t {
  Even,
  HotKeys,  ///< More partitions cannot fix it.
  FewKeys,
  UnluckyHashing,
  Keyless,
  Growth,  ///< The old partitions have had longer to fill.
  Unknown,
};

/// Up to this many even shares, the busiest partition or member is not worth a word.
inline constexpr double kEvenRatio = 1.2;

/// How uneven the partitions are by one measure: records or bytes.
struct Skew {
  std::uint32_t busiest = 0;
  std::uint64_t peak = 0;  ///< The busiest partition's load.
  double ratio = 0;        ///< `peak` over an even share.
  SkewCause cause = SkewCause::Even;
  std::uint32_t hotKeys = 0;        ///< How many keys of the busiest partition are hot.
  std::uint64_t hotLoad = 0;        ///< Their part of `peak`.
  std::optional<KeyCount> hottest;  ///< The heaviest of them.
};

/// How the keyed records would lie on another partition count.
struct CountOption {
  std::uint32_t partitions = 0;
  std::uint64_t peakRecords = 0;
  double ratio = 0;
};

/// Present when the keys outgrew the budget. Totals and per-partition figures stay exact; the rest are estimates.
struct Estimate {
  double sampledShare = 0;          ///< Of the distinct keys.
  std::uint64_t keysMargin = 0;     ///< Three standard errors, for any count of keys.
  std::uint64_t recordsMargin = 0;  ///< Likewise for records that fit or move.
  std::uint64_t bytesMargin = 0;
  std::uint64_t hotKeyUndercount = 0;  ///< A listed key has at most this many records more than shown.
};

struct TopicCount {
  std::string name;
  std::uint64_t records = 0;
};

/// The keys fit a hash only once they are turned back into the bytes of this key format.
struct KeyFormatHint {
  std::string format;
  Scheme scheme;
};

struct Report {
  dump::Summary input;
  std::string topic;
  std::vector<TopicCount> otherTopics;  ///< In the dump, but not analysed. Most records first.

  Load total;
  bool hasValueSizes = false;
  std::optional<TimeRange> time;
  std::uint64_t keys = 0;      ///< Distinct. The empty key is one; a null key is not.
  std::uint64_t nullKeys = 0;  ///< Records, as are the next two.
  std::uint64_t emptyKeys = 0;
  std::uint64_t lostKeys = 0;
  std::uint32_t emptyKeyPartitions = 0;  ///< How many partitions hold the empty key.
  std::optional<Estimate> estimate;

  Verdict verdict = Verdict::NoRecords;
  std::vector<Producer> producers;       ///< Largest share first, but the counts of one hash in rising order.
  std::uint64_t unexplainedRecords = 0;  ///< Keyed, and fitted by no producer.
  std::optional<std::uint32_t> unexplainedPartition;  ///< Set when one partition holds all of those.
  std::vector<Growth> growth;
  std::optional<KeyFormatHint> keyFormatHint;

  /// The topic's count: as given, else as inferred, else the least that holds the records. 0 when unknown.
  std::uint32_t partitions = 0;
  bool partitionsAreLowerBound = false;
  /// The count that was given, if the dump has a partition beyond it.
  std::optional<std::uint32_t> refutedPartitions;
  /// Where a what-if starts: the main producer on `partitions`, or the client assumed. Unset when neither is known.
  std::optional<Scheme> current;
  /// By partition number. Computed with `current` when the input has no partitions.
  std::vector<Load> perPartition;
  /// Partitions that would hold keys if the dump covered the whole topic.
  std::vector<std::uint32_t> missingPartitions;

  std::vector<KeyCount> hotKeys;    ///< The keys with the most records, hottest first.
  std::uint64_t splitKeyCount = 0;  ///< Keys on more than one partition, apart from the empty one.
  std::uint64_t splitKeyRecords = 0;
  std::vector<KeyCount> splitKeys;  ///< The hottest of them.

  Skew recordSkew;
  Skew byteSkew;
  std::vector<CountOption> betterCounts;  ///< Those that lighten the busiest partition, best first.

  std::vector<Switch> switches;          ///< In order of time.
  std::optional<HashedPart> hashedPart;  ///< Unset when the whole key is hashed.
  std::optional<LogicalKeys> logicalKeys;
  /// By partition number, like `perPartition`. Empty when the input has no partitions.
  std::vector<Authorship> writtenBy;
  /// With no known hash: partitions `from` up to `to` came into use late, and keys moved only then.
  std::vector<Growth> lateArrivals;
  std::vector<std::uint32_t> idlePartitions;  ///< That a producer which ignores keys never uses.
  bool followsKeyNumbers = false;  ///< Each partition is the key's number modulo the count, as when dealt in turn.
  bool keysAreExhausted = false;   ///< Keys repeat so much that more records would bring few new ones.
  bool coverageIsKnown = false;    ///< The source said which partitions it read.
  LabelledWriters attribution;
  std::optional<Compaction> compaction;  ///< For a topic that is compacted, or has tombstones and may be.
  /// Records by time, in slices that start at multiples of `sliceMs`. The first holds `time->firstMs`.
  std::vector<std::uint64_t> perSlice;
  std::int64_t sliceMs = 0;

  /// The bytes of a key that the producers hash.
  [[nodiscard]] std::string_view hashedBytes(std::string_view key) const {
    return hashedPart ? hashedPart->of(key) : key;
  }
  /// The largest hash that has not stopped, on its newest count. There must be a producer.
  [[nodiscard]] const Producer& mainProducer() const {
    const auto writing = std::ranges::find(producers, false, &Producer::stopped);
    const Producer& largest = writing == producers.end() ? producers.front() : *writing;
    return *std::find_if(producers.rbegin(), producers.rend(),
                         [&](const Producer& each) { return each.hashesLike(largest); });
  }
  /// Records whose key is known and not null.
  [[nodiscard]] std::uint64_t keyedRecords() const { return total.records - nullKeys - lostKeys; }
};

}  // namespace keyroute::analysis
