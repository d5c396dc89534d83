#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <keyroute/clients/keys/hashed_part.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/analysis/detail/search.hpp>

/// Other ways to read the votes' keys, for when no hash fits them as they are.
namespace keyroute::analysis::detail {

/// The votes in another format's bytes, which `storage` keeps. Empty if a key does not have that form, or none changes.
[[nodiscard]] std::vector<Vote> reencode(std::span<const Vote> votes, const keys::KeyFormat& format,
                                         std::vector<std::string>& storage);

struct PartVotes {
  std::vector<Vote> votes;    ///< One for each distinct part, in the order of the keys.
  bool staysTogether = true;  ///< Keys that share a part also share a partition.
};

[[nodiscard]] PartVotes votesOfPart(std::span<const Vote> votes, const keys::HashedPart& part);

/// True if nearly every partition is the key's number, plus one constant, modulo the count.
[[nodiscard]] bool followsKeyNumbers(std::span<const Vote> votes, std::uint32_t partitions);

}  // namespace keyroute::analysis::detail
