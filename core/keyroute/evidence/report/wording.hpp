#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/date.hpp>
#include <keyroute/base/finding.hpp>
#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/analysis/report.hpp>

/// The sentences that every front end shows of one topic. Keys and names in them are already escaped.
namespace keyroute::analysis {

/// How the topic's keys are placed, in a sentence or two.
[[nodiscard]] std::string headline(const Report& report);

/// What is wrong, what it causes and what to do, worst first, as `keyroute analyze` words it.
[[nodiscard]] Findings findings(const Report& report);

/// How uneven the partitions are, and why. Empty when that is not known.
[[nodiscard]] std::string describeSkew(const Report& report);

/// Such as `Going to 16 partitions moves 777 of 1,050 keys (74.0%) and 3,236 of 5,000 records (64.7%).`
[[nodiscard]] std::string describe(const Projection& projection, const Report& report);

/// `kafka-java on 12 partitions`.
[[nodiscard]] std::string describe(Scheme scheme);

/// What the tombstones show, and what they cannot.
[[nodiscard]] std::string describe(const Compaction& compaction);

/// For a table: the first partitioner that fits, or `custom`.
[[nodiscard]] std::string shortName(const FittedHash& hash);

/// The formula and every client that fits: `CRC-32, all 32 bits: the default in librdkafka; a setting in Sarama.`
[[nodiscard]] std::string describeClients(const FittedHash& hash);

/// The odds of so good a fit by chance: `less than 1 in 10^12`.
[[nodiscard]] std::string describeEvidence(const FittedHash& hash);

/// `"billing" (producer id 1)`, `producer id 7` or `the writer without a producer id`.
[[nodiscard]] std::string nameWriter(const LabelledWriters& attribution, const Writer& writer);

/// For a table: `murmur2`, `CRC-32 and murmur2`, `no known hash`, `too few keys to tell`.
[[nodiscard]] std::string describeHashing(const Report& report, const Writer& writer);

/// Stable, in kebab case.
[[nodiscard]] std::string_view verdictName(Verdict verdict);
[[nodiscard]] std::string_view causeName(SkewCause cause);
[[nodiscard]] std::string_view encodingCauseName(EncodingCause cause);

/// The first record that shows a change in how a topic is written.
struct Moment {
  std::int64_t timeMs = 0;
  std::string what;  ///< A sentence.
};

/// Where each stray, switch, resize and new key encoding began, in order of time.
[[nodiscard]] std::vector<Moment> moments(const Report& report);

}  // namespace keyroute::analysis
