#include <keyroute/clients/fit/hypotheses.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/base/words.hpp>
#include <keyroute/clients/fit/long_keys.hpp>

namespace keyroute::fit {
namespace {

using partition::KeyHash;
using partition::Reduction;

/// The partition that a rule gives each key, if it gives one.
using Choices = std::vector<std::optional<std::uint32_t>>;

Choices hashesOfAll(std::span<const PlacedKey> keys, KeyHash hash, std::uint32_t partitions) {
  return collect(keys, [&](const PlacedKey& each) { return hashAsEvidence(hash, each.key, partitions); });
}

/// A weak hash may favour some partitions for these keys, and then agrees more often with any writer that does too.
double chanceOfWeakHash(std::span<const PlacedKey> keys, const Choices& choices, const Hypothesis& hypothesis) {
  std::map<std::uint32_t, std::pair<double, double>> counts;
  double reachable = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (choices[i] && hypothesis.outcomes[i] != Outcome::Beyond) {
      ++counts[*choices[i]].first;
      ++counts[keys[i].partition].second;
      ++reachable;
    }
  }
  // Pairs of one key's choice with another key's partition.
  double agreeing = -static_cast<double>(std::ranges::count(hypothesis.outcomes, Outcome::Hit));
  for (const auto& [partition, count] : counts) {
    agreeing += count.first * count.second;
  }
  return std::max(hypothesis.chance, agreeing / std::max(1.0, reachable * (reachable - 1)));
}

Hypothesis hypothesisOfRule(std::span<const PlacedKey> keys, Choices choices, partition::Formula formula,
                            std::uint32_t partitions, const auto& reduce) {
  Hypothesis hypothesis{.formula = formula, .partitions = partitions, .chance = 1.0 / partitions};
  hypothesis.outcomes.resize(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (choices[i]) {
      choices[i] = reduce(*choices[i]);
    }
    if (keys[i].partition - formula.firstPartition() < partitions) {
      hypothesis.outcomes[i] = choices[i] == keys[i].partition ? Outcome::Hit : Outcome::Miss;
    }
  }
  if (mixesPoorly(formula.hash, partitions) || formula.hash == KeyHash::None) {
    hypothesis.chance = chanceOfWeakHash(keys, choices, hypothesis);
  }
  return hypothesis;
}

/// The last run of digits, or the value of a small binary integer.
std::optional<std::uint64_t> numberInPlacedKey(std::string_view key) {
  if (key.starts_with('\0') && (key.size() == sizeof(std::uint32_t) || key.size() == sizeof(std::uint64_t))) {
    return bigEndianOf(key);
  }
  const std::string_view upToLast = key.substr(0, key.find_last_of(kDecimalDigits) + 1);
  return parseInteger<std::uint64_t>(upToLast.substr(upToLast.find_last_not_of(kDecimalDigits) + 1));
}

}  // namespace

bool isStringHash(KeyHash hash) {
  return hash == KeyHash::JavaString || hash == KeyHash::JavaStringUnsignedBytes ||
         hash == KeyHash::JavaStringSignedBytes;
}

std::optional<std::uint32_t> hashAsEvidence(KeyHash hash, std::string_view key, std::uint32_t modulus) {
  // Binary keys would be cut to a few bytes, and share their hashes.
  if (hash == KeyHash::Crc32OfCharacterCount && !isValidUtf8(key) && !isAbridged(key)) {
    return std::nullopt;
  }
  const bool isText = !isStringHash(hash) || key.find('\0') == std::string_view::npos || isAbridged(key);
  return isText ? hashStored(hash, key, modulus) : std::nullopt;
}

Hypothesis clientHypothesis(std::span<const PlacedKey> keys, partition::Formula formula, std::uint32_t partitions) {
  return hypothesisOfRule(keys, hashesOfAll(keys, formula.hash, partitions), formula, partitions,
                          [&](std::uint32_t hash) { return partition::reduce(formula.reduction, hash, partitions); });
}

std::vector<Hypothesis> nearMissesOf(std::span<const PlacedKey> keys, const Hypothesis& client) {
  const std::uint32_t count = client.partitions;
  const Choices hashes = hashesOfAll(keys, client.formula.hash, count);
  std::vector<Hypothesis> near;
  const auto addRule = [&](const auto& reduce) {
    near.push_back(hypothesisOfRule(keys, hashes, client.formula, count, reduce));
  };
  for (const Reduction reduction : {Reduction::Masked, Reduction::Unsigned, Reduction::Magnitude}) {
    addRule([&](std::uint32_t hash) { return partition::reduce(reduction, hash, count); });
  }
  addRule([&](std::uint32_t hash) {  // Java's Math.floorMod, and Python's %.
    return static_cast<std::uint32_t>(((static_cast<std::int32_t>(hash) % std::int64_t{count}) + count) % count);
  });
  // A larger factor that is no count in itself would fit too many keys to be anything but the client.
  constexpr std::uint32_t kLargestFactor = 64;
  for (std::uint32_t factor = 2; factor <= count; ++factor) {
    if (count % factor == 0 && (factor <= kLargestFactor || factor == count)) {
      std::vector<PlacedKey> folded(keys.begin(), keys.end());
      std::ranges::for_each(folded, [&](PlacedKey& each) { each.partition %= factor; });
      near.push_back(hypothesisOfRule(folded, hashes, {client.formula.hash}, factor, [&](std::uint32_t hash) {
        return partition::dividend(client.formula.reduction, hash) % factor;
      }));
    }
  }
  std::erase_if(near, [&](const Hypothesis& each) { return each.outcomes == client.outcomes; });
  std::ranges::for_each(near, [](Hypothesis& each) { each.isNearMiss = true; });
  return near;
}

std::vector<Hypothesis> keyNumberHypotheses(std::span<const PlacedKey> keys, std::uint32_t partitions) {
  constexpr std::size_t kMostShifts = 4;  // Each pass through the keys may start on another partition.
  Choices numbers(keys.size());
  std::vector<std::pair<std::uint32_t, std::uint32_t>> shifts(partitions);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (const std::optional<std::uint64_t> number = numberInPlacedKey(keys[i].key)) {
      numbers[i] = static_cast<std::uint32_t>(*number % partitions);
      const std::uint32_t shift = (keys[i].partition + partitions - *numbers[i]) % partitions;
      shifts[shift] = {shifts[shift].first + 1, shift};
    }
  }
  std::ranges::sort(shifts, std::greater{});
  std::vector<Hypothesis> hypotheses;
  for (const auto& each : firstFew(shifts, kMostShifts)) {
    if (each.first > keys.size() / partitions) {
      hypotheses.push_back(hypothesisOfRule(keys, numbers, {KeyHash::None}, partitions,
                                            [&](std::uint32_t number) { return (number + each.second) % partitions; }));
      hypotheses.back().isNearMiss = true;
    }
  }
  return hypotheses;
}

}  // namespace keyroute::fit
