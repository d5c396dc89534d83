#include <keyroute/evidence/dump/detail/hash_fit.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <keyroute/clients/partition/partitioner.hpp>

namespace keyroute::dump::detail {
namespace {

using partition::KeyHash;

/// A hash that mixes less, such as Java's for strings, can match a counter in another column to numbered keys.
constexpr std::array kMixingHashes{KeyHash::Murmur2,      KeyHash::KafkaJsMurmur2,  KeyHash::Crc32,
                                   KeyHash::Fnv1a,        KeyHash::Murmur3,         KeyHash::Xxh32,
                                   KeyHash::ErlangPhash2, KeyHash::EventHubsLookup3};
/// The head of a capture often holds only the first partition, so counts well above the highest are tried.
constexpr std::uint32_t kCountsTried = 128;
constexpr std::size_t kFewestKeys = 4;

std::vector<partition::Formula> mixingFormulas() {
  std::vector<partition::Formula> formulas;
  for (const partition::Partitioner& client : partition::allPartitioners()) {
    if (std::ranges::count(kMixingHashes, client.formula.hash) > 0 &&
        std::ranges::count(formulas, client.formula) == 0) {
      formulas.push_back(client.formula);
    }
  }
  return formulas;
}

/// Chernoff's bound on so many hits by chance, as a power of ten.
double evidenceOfHits(std::size_t hits, std::size_t keys, std::uint32_t partitions) {
  const double share = static_cast<double>(hits) / static_cast<double>(keys);
  const double chance = 1.0 / partitions;
  if (share <= chance) {
    return 0;
  }
  const double misses = hits == keys ? 0 : (1 - share) * std::log10((1 - share) / (1 - chance));
  return static_cast<double>(keys) * ((share * std::log10(share / chance)) + misses);
}

}  // namespace

HashFit bestHashFit(const PlacedKeys& keys) {
  HashFit best;
  if (keys.size() < kFewestKeys) {
    return best;
  }
  std::uint32_t fewest = 2;
  for (const auto& placed : keys) {
    fewest = std::max(fewest, placed.second);
  }
  for (const partition::Formula formula : mixingFormulas()) {
    std::array<std::size_t, kCountsTried> hits{};
    for (const auto& [key, found] : keys) {
      const std::uint32_t hash = partition::hashOf(formula.hash, key);
      for (std::uint32_t more = 0; more < kCountsTried; ++more) {
        hits[more] += partition::reduce(formula.reduction, hash, fewest + more) == found ? 1 : 0;
      }
    }
    for (std::uint32_t more = 0; more < kCountsTried; ++more) {
      if (const double evidence = evidenceOfHits(hits[more], keys.size(), fewest + more); evidence > best.evidence) {
        best = {evidence, hits[more] == keys.size()};
      }
    }
    if (best.explainsAll && best.convinces()) {
      break;
    }
  }
  return best;
}

}  // namespace keyroute::dump::detail
