#pragma once

#include <cstdint>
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

/// Each client that fits if they are few. Else the first, and beside one that must be chosen, the client that has it by
/// default. A weak or custom hash is named so as to assert no client.
[[nodiscard]] std::string nameProducer(const Producer& producer);

/// True where other code can place keys as the producer's hash does, without sharing it.
[[nodiscard]] bool hasWeakHash(const Producer& producer);

/// True if another client took over from the producer's hash.
[[nodiscard]] bool wasReplaced(const Producer& producer, const Report& report);

/// What `Report::keyedRecords` counts, as far as it needs telling from the other records.
[[nodiscard]] std::string_view keyedNoun(const Report& report);

/// `between … and …`, or `around …` when the two overlap.
[[nodiscard]] std::string whenItSwitched(const Switch& change);

/// Such as `the schema id changed from 41 to 57`.
[[nodiscard]] std::string describeEncodings(const LogicalKeys& keys);

/// The busiest partition's load and its cause, with a full stop.
[[nodiscard]] std::string skewSentence(const Report& report, const Skew& skew, bool inBytes);

/// A key in quotes, or in hex if it is not text.
[[nodiscard]] std::string nameKey(std::string_view bytes);

/// `between … and …`, or `by …` when the old count's end is not clear.
[[nodiscard]] std::string whenItGrew(const Growth& growth);

}  // namespace keyroute::analysis::detail
