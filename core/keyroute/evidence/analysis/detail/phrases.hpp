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

/// The first partitioner that fits, and beside one that must be chosen, the client that has it by default.
[[nodiscard]] std::string nameProducer(const Producer& producer);

/// A key in quotes, or in hex if it is not text.
[[nodiscard]] std::string nameKey(std::string_view bytes);

/// `between … and …`, or `by …` when the old count's end is not clear.
[[nodiscard]] std::string whenItGrew(const Growth& growth);

}  // namespace keyroute::analysis::detail
