#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <keyroute/evidence/analysis/report.hpp>

/// Pieces that several of the sentences share.
namespace keyroute::analysis::detail {

/// `572 of 887 keys (64.5%)`, or `all 887 keys`. An estimate says `about`.
[[nodiscard]] std::string partOf(std::uint64_t part, std::uint64_t whole, std::string_view noun,
                                 bool estimated = false);

/// `0 to 2, 5 and 7`, cut short if long.
[[nodiscard]] std::string listPartitions(std::span<const std::uint32_t> ascending);
/// With a capital, if it starts with one of our own words.
[[nodiscard]] std::string startSentence(std::string text);

/// `CRC-32`, with the rest of the formula only where the name would not tell two of the report's hashes apart.
[[nodiscard]] std::string nameHash(const Report& report, const FittedHash& hash);
/// `CRC-32, the default of librdkafka`. A weak or custom hash is named so as to assert no client.
[[nodiscard]] std::string nameHashAndClient(const Report& report, const FittedHash& hash);
/// `librdkafka`, or `the Kafka Java producer`.
[[nodiscard]] std::string nameClient(const partition::Partitioner& partitioner);

/// Some writers, for a sentence. Empty if the label singles none out.
struct Subject {
  std::string name;
  bool isPlural = false;
  bool isPartly = false;  ///< Only some of their records are meant.

  /// `sends`, or `send`.
  [[nodiscard]] std::string verb(std::string_view plural) const { return std::string(plural) + (isPlural ? "" : "s"); }
};
/// Those that use this hash, on any count unless this is a stale one. With `ids`, also their producer ids.
[[nodiscard]] Subject writersOf(const Report& report, const FittedHash& hash, bool ids = true);
/// The strays that no known hash explains.
[[nodiscard]] Subject unexplainedWriters(const Report& report);

/// `, so 234 of 299 keys can be read out of order`. Empty for none.
[[nodiscard]] std::string soOutOfOrder(const Report& report, std::uint64_t splitKeys);

/// What `Report::keyedRecords` counts, as far as it needs telling from the other records.
[[nodiscard]] std::string_view keyedNoun(const Report& report);

/// ` between … and …`, ` around …`, or nothing where the times do not date the change.
[[nodiscard]] std::string whenBetween(std::optional<std::int64_t> lastOldMs, std::optional<std::int64_t> firstNewMs);
/// `from 6 to 9 partitions between … and …`, for each resize.
[[nodiscard]] std::string describeGrowth(const Report& report);

/// Such as `the encodings differ in their schema id, 41 and 57`.
[[nodiscard]] std::string describeEncodings(const LogicalKeys& keys);

/// The busiest partition's load and its cause, without a full stop.
[[nodiscard]] std::string describeBusiest(const Report& report, bool inBytes);

}  // namespace keyroute::analysis::detail
