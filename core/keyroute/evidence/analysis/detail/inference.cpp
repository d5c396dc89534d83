#include <keyroute/evidence/analysis/detail/inference.hpp>

#include <algorithm>
#include <bit>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include <keyroute/base/ranges.hpp>
#include <keyroute/base/words.hpp>
#include <keyroute/clients/fit/long_keys.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/clients/partition/placement.hpp>

namespace keyroute::analysis::detail {
namespace {

/// Enough for any writer with a fiftieth of the keys. A smaller one shows among those that are left unexplained.
constexpr std::size_t kFittedKeys = 1024;
/// Of those, an eighth as many join in each round. More would drown the hash that explains the rest.
constexpr std::size_t kUnexplainedKeys = kFittedKeys / 8;
constexpr int kMostRounds = 3;
/// Keys that share a part must meet in the sample, so this is larger.
constexpr std::size_t kGroupedKeys = 4096;
/// A guess at how to read the keys is tried on so many, since there are many guesses.
constexpr std::size_t kGuessedKeys = 256;
/// A key that is on every partition would otherwise hide the one that a hash gave most of its records.
constexpr std::size_t kCopiesOfOneKey = 3;
/// For the agenda: a fit takes about as long as a pass over this many keys.
constexpr std::size_t kFitCost = 16'384;

/// Each distinct part once for each of its partitions.
std::vector<fit::PlacedKey> partsOf(std::span<const fit::PlacedKey> keys, const std::optional<HashedPart>& part) {
  std::set<std::pair<std::string_view, std::uint32_t>> seen;
  std::vector<fit::PlacedKey> parts;
  for (fit::PlacedKey each : keys) {
    each.key = fit::partOfStored(part, each.key);
    if (seen.emplace(each.key, each.partition).second) {
      parts.push_back(each);
    }
  }
  return parts;
}

std::size_t distinctKeysIn(std::span<const fit::PlacedKey> placed) {
  std::set<std::string_view> keys;
  std::ranges::for_each(placed, [&](const fit::PlacedKey& each) { keys.insert(each.key); });
  return keys.size();
}

fit::Model fitAsGuess(std::span<const fit::PlacedKey> keys, fit::Scope scope, std::size_t guesses) {
  constexpr double kLargerOfAMix = 0.4;
  scope.readings *= static_cast<double>(guesses);
  scope.isGuess = true;
  const fit::Model model = fit::fitHashes(firstFew(keys, kGuessedKeys), scope);
  const bool isWeak = std::ranges::any_of(
      model.fits, [](const fit::Fit& each) { return fit::mixesPoorly(each.formulas.front().hash, each.partitions); });
  return model.share >= kLargerOfAMix && !isWeak ? model : fit::Model();
}

}  // namespace

void Inference::schedule(fit::Scope scope) {
  scope_ = scope;
  evidence_.system = scope.system;
  unexplainedKeys_ = sumOf(tally_.tables, &KeyTable::size);
  scheduleSample(kFittedKeys, [this](Sample sample) {
    constexpr double kMostKeys = 0.9;
    evidence_.sample = std::move(sample);
    evidence_.model = fit::fitHashes(evidence_.sample, scope_);
    if (evidence_.model.share < kMostKeys && !evidence_.model.followsKeyNumbers && !fitMaxwell()) {
      scheduleSample(kGroupedKeys, [this](const Sample& keys) { scheduleParts(keys); });
    }
    agenda_.then([this] { scheduleMarking(kMostRounds); });
  });
}

bool Inference::fitMaxwell() {
  const partition::Partitioner& maxwell = **partition::findPartitioner("maxwell");
  const HashedPart part{.rule = HashedPart::Rule::JsonField, .field = std::string(maxwell.keyField)};
  const auto fits = [&](const fit::PlacedKey& each) {
    return each.key.starts_with(R"({"database":)") && each.key.find(R"(,"table":)") != std::string_view::npos &&
           partition::place(maxwell, each.key, scope_.given.value_or(1)).partition() == each.partition;
  };
  if (scope_.given.value_or(1) == 1 || evidence_.sample.empty() || !std::ranges::all_of(evidence_.sample, fits)) {
    return false;
  }
  evidence_.model = {.fits = {{.formulas = {maxwell.formula}, .partitions = scope_.given.value_or(1)}}, .share = 1};
  hashes_.hashOnly(evidence_.hashedPart.emplace(part));
  evidence_.sample = partsOf(evidence_.sample, part);
  evidence_.distinctParts = evidence_.sample.size();
  return true;
}

void Inference::scheduleSample(std::size_t keys, std::function<void(Sample)> then) {
  // Some hashes differ only beyond ASCII, so a few such keys are taken however rare they are.
  constexpr std::size_t kRareKeys = 16;
  struct Draw {
    Sample sample;
    std::size_t passed = 0;
    std::size_t rare = 0;
  };
  const auto draw = std::make_shared<Draw>();
  const std::size_t stride = (unexplainedKeys_ / keys) + 1;
  agenda_.forEachTable([this, draw, stride](std::size_t index, KeyTable& table) {
    const bool mayHaveRare = stride > 1 && draw->rare < kRareKeys && !hashes_.isAscii(index);
    std::vector<const Copy*> copies;
    table.forEachKey([&](const KeyView& key) {
      copies.clear();
      key.forEachCopy([&](const Copy& copy) {
        if (copy.fits == 0 && isEvidence(key, copy)) {
          copies.push_back(&copy);
        }
      });
      const bool isRare = mayHaveRare && draw->rare < kRareKeys && !isAscii(key.bytes);
      if (copies.empty() || (++draw->passed < stride && !isRare)) {
        return;
      }
      isRare ? ++draw->rare : draw->passed = 0;
      std::ranges::sort(copies, std::greater{},
                        [](const Copy* each) { return std::pair(each->load.records, each->partition); });
      for (const Copy* copy : firstFew(copies, kCopiesOfOneKey)) {
        draw->sample.push_back({key.bytes, copy->partition, order_.ageOf(copy->partition, order_.spanOf(*copy).first)});
      }
    });
  });
  agenda_.then([draw, then = std::move(then)] { then(std::move(draw->sample)); }, kFitCost);
}

void Inference::scheduleParts(const Sample& keys) {
  // Each key that joins another of its part does so by chance half the time at most: one in 10^13 for so many.
  constexpr std::size_t kFewestGroupedKeys = 44;
  struct Best {
    Sample keys;
    std::optional<HashedPart> fitting;
    /// Without a fit: the part that has the fewest values, of those that keep keys together beyond chance.
    std::optional<HashedPart> grouping;
    std::size_t groups = 0;
  };
  const std::vector<HashedPart> parts = keys::plausibleParts(collect(keys, &fit::PlacedKey::key));
  const auto best = std::make_shared<Best>(Best{.keys = keys, .groups = keys.size()});
  for (const HashedPart& part : parts) {
    const auto tryPart = [this, part, best, guesses = parts.size()] {
      const Sample placed = partsOf(best->keys, part);
      const bool isSpread =
          std::ranges::adjacent_find(placed, std::not_equal_to{}, &fit::PlacedKey::partition) != placed.end();
      if (isSpread && placed.size() < best->groups && placed.size() + kFewestGroupedKeys <= best->keys.size() &&
          distinctKeysIn(placed) == placed.size()) {
        best->grouping = part;
        best->groups = placed.size();
      }
      // CRC-32 is linear, and the low bits of FNV-1a forget a prefix, so a key's number can imitate the whole key.
      const auto usesLowBits = [](const fit::Fit& each) {
        return each.partitions <= 4 ||
               (each.formulas.front().hash == partition::KeyHash::Fnv1a && std::has_single_bit(each.partitions));
      };
      fit::Model model = fitAsGuess(placed, scope_, guesses);
      const bool mayImitate = placed.size() == best->keys.size() && std::ranges::all_of(model.fits, usesLowBits);
      if (model.share > evidence_.model.share && !mayImitate) {
        evidence_.model = std::move(model);
        best->fitting = part;
      }
    };
    agenda_.then(tryPart, kFitCost / 2);
  }
  agenda_.then([this, best] {
    evidence_.hashedPart = evidence_.model.fits.empty() ? best->grouping : best->fitting;
    if (evidence_.hashedPart) {
      hashes_.hashOnly(*evidence_.hashedPart);
      evidence_.sample = partsOf(best->keys, evidence_.hashedPart);
      evidence_.distinctParts = distinctKeysIn(evidence_.sample);
      evidence_.sample.resize(std::min(evidence_.sample.size(), kFittedKeys));
    } else if (evidence_.model.fits.empty()) {
      scheduleKeyFormats();
    }
  });
}

void Inference::scheduleKeyFormats() {
  for (const keys::KeyFormat& format : keys::allKeyFormats().subspan(1)) {
    const auto tryFormat = [this, &format] {
      // A set, since keys that differ as text but not as bytes would count twice.
      std::set<std::pair<std::string, std::uint32_t>> encoded;
      bool changesAny = false;
      for (const fit::PlacedKey& each : firstFew(evidence_.sample, kGuessedKeys)) {
        Result<std::string> bytes = format.encode(each.key);
        if (!bytes || evidence_.keyFormatHint) {
          return;
        }
        changesAny = changesAny || *bytes != each.key;
        encoded.emplace(std::move(*bytes), each.partition);
      }
      if (!changesAny) {
        return;
      }
      const Sample placed = collect(encoded, [](const auto& each) { return fit::PlacedKey{each.first, each.second}; });
      for (const fit::Fit& fit : fitAsGuess(placed, scope_, keys::allKeyFormats().size()).fits) {
        for (const partition::Partitioner& each : partition::allPartitioners()) {
          if (!evidence_.keyFormatHint && std::ranges::count(fit.formulas, each.formula) > 0 &&
              each.system == scope_.system.value_or(each.system)) {
            evidence_.keyFormatHint = {std::string(format.name), {&each, fit.partitions}};
          }
        }
      }
    };
    agenda_.then(tryFormat, kFitCost / 2);
  }
}

void Inference::scheduleMarking(int roundsLeft) {
  if (evidence_.model.fits.empty()) {
    return;
  }
  evidence_.overlaps.assign(std::size_t{1} << evidence_.model.fits.size(), {});
  unexplainedKeys_ = 0;
  agenda_.forEachTable([this](std::size_t index, KeyTable& table) { mark(index, table); });
  agenda_.then([this, roundsLeft] {
    if (unexplainedKeys_ == 0 || roundsLeft == 0) {
      return;
    }
    scheduleSample(kUnexplainedKeys, [this, roundsLeft](const Sample& unexplained) {
      const std::size_t before = evidence_.sample.size();
      std::ranges::copy(partsOf(unexplained, evidence_.hashedPart), std::back_inserter(evidence_.sample));
      evidence_.sample = partsOf(evidence_.sample, std::nullopt);
      // A part was fitted on fewer keys than the sample has.
      if (evidence_.sample.size() == before && !evidence_.hashedPart) {
        return;
      }
      fit::Model model = fit::fitHashes(evidence_.sample, scope_);
      const auto schemeOf = [](const fit::Fit& each) { return std::tie(each.formulas, each.partitions); };
      if (!model.fits.empty() &&
          !std::ranges::is_permutation(model.fits, evidence_.model.fits, {}, schemeOf, schemeOf)) {
        evidence_.model = std::move(model);
        scheduleMarking(roundsLeft - 1);
      }
    });
  });
}

void Inference::mark(std::size_t index, KeyTable& table) {
  const auto placed = collect(evidence_.model.fits, [&](const fit::Fit& fit) {
    return hashes_.place(index, fit.formulas.front(), fit.partitions);
  });
  table.forEachKey([&](const KeyView& key) {
    bool unexplained = false;
    key.forEachCopy([&](Copy& copy) {
      if (!isEvidence(key, copy)) {
        return;
      }
      unsigned fits = 0;
      for (std::size_t i = 0; i < placed.size(); ++i) {
        fits |= static_cast<unsigned>(placed[i][key.index] == copy.partition) << i;
      }
      copy.fits = static_cast<std::uint8_t>(fits);
      Overlap& overlap = evidence_.overlaps[fits];
      overlap.records += copy.load.records;
      overlap.keys += key.weight;
      overlap.period.cover(copy.period);
      overlap.lowest = std::min(overlap.lowest, copy.partition);
      overlap.highest = std::max(overlap.highest, copy.partition);
      unexplained = unexplained || fits == 0;
    });
    unexplainedKeys_ += unexplained ? 1 : 0;
  });
}

}  // namespace keyroute::analysis::detail
