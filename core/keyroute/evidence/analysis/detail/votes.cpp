#include <keyroute/evidence/analysis/detail/votes.hpp>

#include <algorithm>
#include <map>

#include <keyroute/base/elementary.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/analysis/detail/key_encoding.hpp>
#include <keyroute/evidence/analysis/detail/long_keys.hpp>

namespace keyroute::analysis::detail {
namespace {

/// The last run of digits, or the value of a binary integer.
std::optional<std::uint64_t> numberInKey(std::string_view key) {
  constexpr std::string_view kDigits = "0123456789";
  const std::string text = key.starts_with('\0') ? logicalKeyOf({key}) : std::string(key);
  const std::string_view upToLast = std::string_view(text).substr(0, text.find_last_of(kDigits) + 1);
  return parseInteger<std::uint64_t>(upToLast.substr(upToLast.find_last_not_of(kDigits) + 1));
}

}  // namespace

std::vector<Vote> reencode(std::span<const Vote> votes, const keys::KeyFormat& format,
                           std::vector<std::string>& storage) {
  std::vector<Vote> encoded;
  storage.reserve(votes.size());
  for (const Vote& vote : votes) {
    Result<std::string> bytes = format.encode(vote.key);
    if (!bytes) {
      return {};
    }
    encoded.push_back({storage.emplace_back(std::move(*bytes)), vote.partition});
  }
  if (std::ranges::equal(encoded, votes, {}, &Vote::key, &Vote::key)) {
    return {};
  }
  // Keys that differ as text but not as bytes would vote twice.
  std::ranges::stable_sort(encoded, {}, &Vote::key);
  encoded.erase(std::ranges::unique(encoded, {}, &Vote::key).begin(), encoded.end());
  return encoded;
}

PartVotes votesOfPart(std::span<const Vote> votes, const HashedPart& part) {
  PartVotes result;
  std::map<std::string_view, std::uint32_t> homes;
  for (const Vote& vote : votes) {
    const auto [home, isNew] = homes.emplace(isAbridged(vote.key) ? vote.key : part.of(vote.key), vote.partition);
    if (isNew) {
      result.votes.push_back({home->first, vote.partition});
    }
    result.staysTogether = result.staysTogether && home->second == vote.partition;
  }
  return result;
}

bool followsKeyNumbers(std::span<const Vote> votes, std::uint32_t partitions) {
  constexpr double kOneInAMillion = 13.8;
  std::vector<std::size_t> byOffset(partitions);
  for (const Vote& vote : votes) {
    if (const std::optional<std::uint64_t> number = numberInKey(vote.key)) {
      ++byOffset[static_cast<std::size_t>(((*number % partitions) + partitions - vote.partition) % partitions)];
    }
  }
  const std::size_t following = std::ranges::max(byOffset);
  return following * 20 >= votes.size() * 19 &&
         (static_cast<double>(following) - 1) * logarithm(partitions) >= kOneInAMillion;
}

}  // namespace keyroute::analysis::detail
