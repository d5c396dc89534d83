#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <keyroute/base/finding.hpp>
#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/analysis/report.hpp>

/// The sentences that every front end shows. Keys and names in them are already escaped.
namespace keyroute::analysis {

/// The finding, in a sentence or two.
[[nodiscard]] std::string headline(const Report& report);

/// What else the user should know, each with its remedy where there is one: the reading's warnings, split keys and
/// the settings that would mend them, growth, a partial dump, other topics, estimates.
[[nodiscard]] Findings findings(const Report& report);

/// How uneven the partitions are, and why. Empty when that is not known.
[[nodiscard]] std::string describeSkew(const Report& report);

/// Such as `Going to 16 partitions moves 777 of 1,050 keys (74.0%) and 3,236 of 5,000 records (64.7%).`
[[nodiscard]] std::string describe(const Projection& projection, const Report& report);

/// `kafka-java on 12 partitions`.
[[nodiscard]] std::string describe(Scheme scheme);

/// For a table: the first partitioner that fits, or `custom`.
[[nodiscard]] std::string shortName(const Producer& producer);

/// The formula and every client that fits: `CRC-32, all 32 bits: the default in librdkafka; a setting in Sarama.`
[[nodiscard]] std::string describeClients(const Producer& producer);

/// The odds of so good a fit by chance: `less than 1 in 10^12`.
[[nodiscard]] std::string describeEvidence(const Producer& producer);

/// `2025-10-09 08:53:20.000 UTC`.
[[nodiscard]] std::string describeTime(std::int64_t timeMs);

/// Stable, in kebab case.
[[nodiscard]] std::string_view verdictName(Verdict verdict);
[[nodiscard]] std::string_view causeName(SkewCause cause);
[[nodiscard]] std::string_view encodingCauseName(EncodingCause cause);

}  // namespace keyroute::analysis
