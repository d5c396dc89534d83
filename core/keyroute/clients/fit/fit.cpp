#include <keyroute/clients/fit/fit.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include <keyroute/base/elementary.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/fit/hypotheses.hpp>

namespace keyroute::fit {
namespace {

using partition::Formula;
using partition::KeyHash;

// What a hypothesis must earn, as logarithms of odds. The first three add up: a million to one names a topic's first
// client, ten thousand to one another client, and a thousand to one another count.
constexpr double kCountOdds = 3 * std::numbers::ln10;
constexpr double kFormulaOdds = std::numbers::ln10;
constexpr double kFirstClientOdds = 2 * std::numbers::ln10;
/// Custom partitioners that resemble a client's are this much rarer than clients.
constexpr double kNearMissOdds = 4 * std::numbers::ln10;
/// The most that a count is spared when its keys lie where a resize would put them.
constexpr double kResizeOdds = 2 * std::numbers::ln10;
/// A count, or a hash's twin, that trails the best by less than this is not ruled out.
constexpr double kRivalOdds = 4 * std::numbers::ln10;

/// So many keys show a writer that placed a third of them, and most topics have one.
constexpr std::size_t kFirstLookKeys = 128;

/// A formula on a count, before it is held against every key.
struct Candidate {
  Formula formula;
  std::uint32_t partitions = 0;
  double promise = 0;
};

bool anyPartitioner(Formula formula, const auto& test) {
  return std::ranges::any_of(partition::allPartitioners(),
                             [&](const partition::Partitioner& each) { return each.formula == formula && test(each); });
}

/// The odds are shared out over the formulas. Clients' defaults are few, and get the most.
double costOfFormula(Formula formula) {
  constexpr double kDefaults = 10;
  constexpr double kOthers = 600;
  const bool isUsual = anyPartitioner(
      formula, [](const partition::Partitioner& each) { return each.isDefault && !partition::isRare(each); });
  return kFormulaOdds + logarithm(isUsual ? kDefaults : kOthers);
}

/// Adds to a mixture whatever explains the keys that it leaves, until nothing does.
class Search {
 public:
  Search(std::span<const PlacedKey> keys, const Scope& scope, std::uint32_t mostPartitions)
      : keys_(keys),
        scope_(scope),
        mostPartitions_(scope.given ? std::max(*scope.given, scope.highestPartition + 1) : mostPartitions),
        mixture_(kFirstClientOdds + logarithm(scope.readings)),
        left_(keys.begin(), keys.end()) {
    for (const Formula formula : knownFormulas()) {
      // Another system's formula is tried only if it is a strong hash that a custom partitioner might borrow.
      const bool isNative =
          !scope.system || anyPartitioner(formula, [&](const auto& each) { return each.system == scope.system; });
      if (isStringHash(formula.hash) ? isNative && !scope.isGuess : isNative || formula.firstPartition() == 0) {
        formulas_.push_back(formula);
      }
    }
  }

  Model run() {
    while (!left_.empty() && (offerBest(likelyCandidates()) || offerBest(allCandidates()))) {
    }
    for (const Hypothesis& chosen : std::vector(mixture_.chosen())) {
      for (const std::uint32_t count : countsThatAlsoFit(chosen)) {
        offer(hypothesisOf(chosen.formula, count, chosen.partitions));
      }
    }
    offerNearMisses();
    dropDoubtfulCounts();
    return describeModel();
  }

 private:
  [[nodiscard]] std::uint32_t seenCount(Formula formula) const {
    return scope_.highestPartition + 1 - formula.firstPartition();
  }

  [[nodiscard]] std::ptrdiff_t countsOf(Formula formula) const {
    return std::ranges::count(mixture_.chosen(), formula, &Hypothesis::formula);
  }

  /// The count that is given or seen, one of the chosen, or what a resize would make of one with the same formula.
  [[nodiscard]] bool isLikely(Formula formula, std::uint32_t count) const {
    // A hash on just the partitions that are seen shows that the dump is whole, and so that no count is larger.
    const bool isTooLarge = count > seenCount(formula) &&
                            std::ranges::count(mixture_.chosen(), seenCount(formula), &Hypothesis::partitions) > 0;
    const auto suggests = [&](const Hypothesis& other) {
      const auto [fewer, more] = std::minmax(other.partitions, count);
      return fewer == more || (other.formula == formula && !isTooLarge && (more == 2 * fewer || more == 3 * fewer));
    };
    return count == seenCount(formula) || count == scope_.given || std::ranges::any_of(mixture_.chosen(), suggests);
  }

  /// The odds are shared out over the counts: a quarter to each likely one, a quarter evenly to those below the highest
  /// partition, and a quarter to those above it, less and less with distance.
  ///
  /// A likely count above those that are seen must also explain why none of its `ownKeys` lies up there.
  [[nodiscard]] double costOfCount(Formula formula, std::uint32_t count, double ownKeys = 0) const {
    const double seen = seenCount(formula);
    const double ofUnlikely = logarithm(count > seen ? (count - seen) * (count - seen + 1) : seen);
    const double ofLikely = count > seen && count != scope_.given ? ownKeys * logarithm(count / seen) : 0;
    return kCountOdds + logarithm(4) + (isLikely(formula, count) ? std::min(ofLikely, ofUnlikely) : ofUnlikely);
  }

  /// A resize puts the larger count's keys at the log's end and the smaller one's at its start. The tighter they lie
  /// there, the likelier it is.
  [[nodiscard]] double oddsOfResize(const Hypothesis& next, std::uint32_t replacedCount) const {
    const auto isSibling = [&](const Hypothesis& each) {
      return each.formula == next.formula && each.partitions != replacedCount;
    };
    const auto sibling = std::ranges::find_if(mixture_.chosen(), isSibling);
    if (sibling == mixture_.chosen().end() || !isLikely(next.formula, next.partitions)) {
      return 0;
    }
    double furthest = 0;
    double own = 0;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (next.outcomes[i] == Outcome::Hit && sibling->outcomes[i] != Outcome::Hit) {
        const double age = keys_[i].age.value_or(0.5F);
        furthest = std::max(furthest, next.partitions > sibling->partitions ? age : 1 - age);
        ++own;
      }
    }
    constexpr double kClosest = 0.01;
    return furthest < 0.5 ? std::min(kResizeOdds, -own * logarithm(std::max(furthest, kClosest))) : 0;
  }

  [[nodiscard]] Hypothesis hypothesisOf(Formula formula, std::uint32_t count, std::uint32_t replacedCount = 0) const {
    Hypothesis hypothesis = clientHypothesis(keys_, formula, count);
    const auto ownKeys = static_cast<double>(ownKeysOf(hypothesis, replacedCount).size());
    hypothesis.cost = costOfCount(formula, count, ownKeys) - oddsOfResize(hypothesis, replacedCount);
    hypothesis.formulaCost = costOfFormula(formula);
    return hypothesis;
  }

  bool offer(const Hypothesis& hypothesis) {
    // A custom hash can fill the mixture with clients that each match it in part, until a near miss replaces them all.
    const std::size_t room = Model::kMostFits * (hypothesis.isNearMiss ? 2 : 1);
    const bool isTaken = mixture_.chosen().size() < room && mixture_.offer(hypothesis);
    if (isTaken) {
      left_.clear();
      for (std::size_t i = 0; i < keys_.size(); ++i) {
        if (!mixture_.explains(i)) {
          left_.push_back(keys_[i]);
        }
      }
    }
    return isTaken;
  }

  bool offerBest(std::vector<Candidate> candidates) {
    constexpr std::size_t kShortlist = 6;
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::promise);
    candidates.resize(std::min(candidates.size(), kShortlist));
    return std::ranges::any_of(
        candidates, [&](const Candidate& each) { return offer(hypothesisOf(each.formula, each.partitions)); });
  }

  /// For each key, its dividend less its partition. A count fits the key if it divides this.
  [[nodiscard]] std::vector<std::uint32_t> gapsOf(Formula formula, std::span<const PlacedKey> keys,
                                                  std::uint32_t modulus) const {
    return collect(keys, [&](const PlacedKey& each) -> std::uint32_t {
      const std::optional<std::uint32_t> hash = hashAsEvidence(formula.hash, each.key, modulus);
      const std::uint32_t dividend = partition::dividend(formula.reduction, hash.value_or(0));
      // SHA-1 stands for its remainder, which may be below the partition.
      return hash ? dividend + (formula.hash == KeyHash::Sha1 ? modulus : 0) - each.partition : 1;
    });
  }

  /// `gaps` are of the first keys that are left.
  void consider(Formula formula, std::uint32_t count, std::span<const std::uint32_t> gaps,
                std::vector<Candidate>& candidates) const {
    constexpr double kLeastSurprise = 3;  // Less would not pay for the cheapest hypothesis.
    if (count < 2) {
      return;
    }
    // Lemire, Kaser and Kurz, "Faster remainder by direct computation" (2019): divisibility by one multiplication.
    const std::uint64_t inverse = (UINT64_MAX / count) + 1;
    std::uint32_t reachable = 0;
    std::uint32_t hits = 0;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      const auto exists = static_cast<std::uint32_t>(left_[i].partition - formula.firstPartition() < count);
      reachable += exists;
      hits += exists & static_cast<std::uint32_t>(gaps[i] * inverse < inverse);
    }
    if (const double promise = surprise(hits, reachable, 1.0 / count); promise >= kLeastSurprise) {
      const bool isNew = countsOf(formula) == 0;
      candidates.push_back(
          {formula, count, promise - costOfCount(formula, count) - (isNew ? costOfFormula(formula) : 0)});
    }
  }

  /// On the count that is given or seen, and on those of the chosen.
  [[nodiscard]] std::vector<Candidate> likelyCandidates() const {
    std::vector<Candidate> candidates;
    for (const Formula formula : formulas_) {
      std::set<std::uint32_t> counts{seenCount(formula), scope_.given.value_or(0)};
      for (const Hypothesis& chosen : mixture_.chosen()) {
        counts.insert(chosen.partitions);
      }
      std::erase_if(counts, [](std::uint32_t count) { return count < 2; });
      std::vector<std::uint32_t> gaps;
      for (const std::uint32_t count : counts) {
        if (gaps.empty() || formula.hash == KeyHash::Sha1) {
          gaps = gapsOf(formula, firstFew(left_, kFirstLookKeys), count);
        }
        consider(formula, count, gaps, candidates);
      }
    }
    return candidates;
  }

  /// Small counts are tried one by one. A large one shows as a common divisor of two keys' gaps.
  [[nodiscard]] std::vector<Candidate> allCandidates() const {
    constexpr std::uint32_t kSmallCounts = 256;
    constexpr std::size_t kPairedKeys = 24;  // Two of them hit if a writer placed a tenth of the keys.
    constexpr std::uint32_t kLargestCofactor = 4;
    const std::uint32_t small = std::min({2 * (scope_.highestPartition + 1), kSmallCounts, mostPartitions_});
    std::vector<Candidate> candidates;
    for (const Formula formula : formulas_) {
      if (formula.hash == KeyHash::Sha1) {
        continue;  // Each count would need its own pass.
      }
      const std::vector<std::uint32_t> gaps = gapsOf(formula, left_, 1);
      for (std::uint32_t count = 2; count <= small; ++count) {
        consider(formula, count, gaps, candidates);
      }
      if (isStringHash(formula.hash)) {
        continue;  // Numbered keys have neighbouring hashes, so their gaps are equal on some large count.
      }
      std::set<std::uint32_t> large;
      for (std::size_t one = 0; one < std::min(kPairedKeys, gaps.size()); ++one) {
        for (std::size_t other = 0; other < one; ++other) {
          const std::uint32_t common = std::gcd(gaps[one], gaps[other]);
          for (std::uint32_t cofactor = 1; cofactor <= kLargestCofactor && common / cofactor > small; ++cofactor) {
            if (common % cofactor == 0 && common / cofactor <= mostPartitions_) {
              large.insert(common / cofactor);
            }
          }
        }
      }
      for (const std::uint32_t count : large) {
        consider(formula, count, firstFew(gaps, kFirstLookKeys), candidates);
      }
    }
    return candidates;
  }

  [[nodiscard]] std::vector<PlacedKey> hitsOf(const Hypothesis& hypothesis) const {
    std::vector<PlacedKey> hits;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (hypothesis.outcomes[i] == Outcome::Hit) {
        hits.push_back(keys_[i]);
      }
    }
    return hits;
  }

  /// Those that it fits and that no other chosen count of its formula does, apart from one that it would replace.
  [[nodiscard]] std::vector<PlacedKey> ownKeysOf(const Hypothesis& hypothesis, std::uint32_t replacedCount = 0) const {
    Hypothesis own = hypothesis;
    for (const Hypothesis& other : mixture_.chosen()) {
      if (other.formula == own.formula && other.partitions != own.partitions && other.partitions != replacedCount) {
        std::ranges::transform(own.outcomes, other.outcomes, own.outcomes.begin(), [](Outcome its, Outcome theirs) {
          return theirs == Outcome::Hit ? Outcome::Miss : its;
        });
      }
    }
    return hitsOf(own);
  }

  /// The other counts on which the formula puts its own keys in the same places, in rising order. There are some when
  /// the keys are few, or the dump has only the lowest partitions.
  [[nodiscard]] std::vector<std::uint32_t> countsThatAlsoFit(const Hypothesis& chosen) const {
    const std::vector<PlacedKey> hits = ownKeysOf(chosen);
    if (hits.empty() || chosen.formula.hash == KeyHash::Sha1) {
      return {};
    }
    std::uint32_t common = 0;
    for (std::size_t i = 0; i < hits.size() && common != chosen.partitions; ++i) {
      common = std::gcd(common, gapsOf(chosen.formula, {&hits[i], 1}, 1).front());
    }
    const std::uint32_t highest = std::ranges::max(hits, {}, &PlacedKey::partition).partition;
    std::vector<std::uint32_t> counts;
    // A few keys fit some huge count by chance, and a topic is seldom grown more than threefold.
    const std::uint32_t most =
        countsOf(chosen.formula) > 1 ? std::min(mostPartitions_, 3 * seenCount(chosen.formula)) : mostPartitions_;
    for (std::uint32_t count = std::max(2U, highest + 1 - chosen.formula.firstPartition());
         count <= std::min(common, most); ++count) {
      if (common % count == 0 && count != chosen.partitions) {
        counts.push_back(count);
      }
    }
    // The smallest are those that a whole dump suggests, and the largest the one that a partial dump does.
    if (constexpr std::ptrdiff_t kKeptAtEachEnd = 8; std::ssize(counts) > 2 * kKeptAtEachEnd) {
      counts.erase(counts.begin() + kKeptAtEachEnd, counts.end() - kKeptAtEachEnd);
    }
    return counts;
  }

  void offerNearMisses() {
    const std::vector<Hypothesis> clients = mixture_.chosen();
    const auto isWeak = [](const Hypothesis& each) { return mixesPoorly(each.formula.hash, each.partitions); };
    const std::uint32_t seen = scope_.highestPartition + 1;
    if (seen > 1 && (!left_.empty() || std::ranges::any_of(clients, isWeak))) {
      for (Hypothesis& numbered : keyNumberHypotheses(keys_, seen)) {
        numbered.cost = kCountOdds + logarithm(seen);
        numbered.formulaCost = scope_.keysRepeat ? kNearMissOdds : 0;
        offer(numbered);
      }
    }
    for (const Hypothesis& client : clients) {
      for (Hypothesis& near :
           left_.empty() && clients.size() == 1 ? std::vector<Hypothesis>() : nearMissesOf(keys_, client)) {
        near.cost = client.cost + kNearMissOdds;
        near.formulaCost = client.formulaCost;
        offer(near);
      }
    }
  }

  /// The counts that also fit one of the chosen, and trail it by less than these odds.
  [[nodiscard]] std::vector<std::uint32_t> rivalCounts(std::size_t index, double odds) const {
    const Hypothesis& chosen = mixture_.chosen()[index];
    std::vector<std::uint32_t> counts = countsThatAlsoFit(chosen);
    std::erase_if(counts, [&](std::uint32_t count) {
      const Hypothesis rival = hypothesisOf(chosen.formula, count, chosen.partitions);
      return chosen.partitions == scope_.given || mixture_.score() - mixture_.scoreWithout(index, &rival) >= odds;
    });
    return counts;
  }

  /// A resize is told by its two counts, so keys that leave one of them open stay unexplained.
  void dropDoubtfulCounts() {
    for (std::size_t i = mixture_.chosen().size(); i-- > 0;) {
      const Hypothesis& chosen = mixture_.chosen()[i];
      if (!chosen.isNearMiss && countsOf(chosen.formula) > 1 && !rivalCounts(i, kRivalOdds).empty()) {
        mixture_.drop(i);
      }
    }
  }

  /// Some hashes are twins on ASCII. A few keys may fit the rarer twin by chance, and are too little to rule out the
  /// one that the catalogue has first.
  [[nodiscard]] std::vector<Formula> formulasThatFitAlike(const Hypothesis& chosen,
                                                          std::span<const PlacedKey> hits) const {
    std::vector<Formula> alike;
    bool isEarlier = true;
    for (const Formula formula : formulas_) {
      isEarlier = isEarlier && formula != chosen.formula;
      const bool isTwin =
          isEarlier && formula.hash != chosen.formula.hash && asciiTwin(formula.hash) == asciiTwin(chosen.formula.hash);
      const double mostMisses = isTwin ? kRivalOdds / logarithm(chosen.partitions) : 0;
      double misses = 0;
      for (std::size_t i = 0; i < hits.size() && misses <= mostMisses && formula != chosen.formula; ++i) {
        const auto hash = hashAsEvidence(formula.hash, hits[i].key, chosen.partitions);
        misses += hash && partition::reduce(formula.reduction, *hash, chosen.partitions) == hits[i].partition ? 0 : 1;
      }
      if (misses <= mostMisses) {
        alike.push_back(formula);
      }
    }
    return alike;
  }

  [[nodiscard]] Fit describeFit(std::size_t index) const {
    constexpr double kGreatestEvidence = 300;  // The last power of ten that a double holds with room to spare.
    const Hypothesis& chosen = mixture_.chosen()[index];
    const std::vector<PlacedKey> hits = hitsOf(chosen);
    const bool isAlone = mixture_.chosen().size() == 1;
    const bool ownsFormula = countsOf(chosen.formula) == 1;
    const double earned = mixture_.score() - mixture_.scoreWithout(index) + kCountOdds +
                          (ownsFormula ? kFormulaOdds : 0) + (isAlone ? kFirstClientOdds : 0);
    constexpr std::size_t kFewestToExclude = 8;  // Fewer numbered keys may share their gap under FNV-1a.
    return {.formulas = formulasThatFitAlike(chosen, hits),
            .partitions = chosen.partitions,
            .otherCounts = rivalCounts(index, isAlone && hits.size() < kFewestToExclude ? HUGE_VAL : kRivalOdds),
            .evidence = std::min(kGreatestEvidence, earned / std::numbers::ln10),
            .share = shareOf(hits.size(), keys_.size())};
  }

  [[nodiscard]] Model describeModel() const {
    Model model{.score = mixture_.score()};
    std::vector<bool> fitted(keys_.size());
    for (std::size_t i = 0; i < mixture_.chosen().size(); ++i) {
      const Hypothesis& chosen = mixture_.chosen()[i];
      if (chosen.isNearMiss) {
        model.followsKeyNumbers |= chosen.formula.hash == KeyHash::None && 2 * hitsOf(chosen).size() > keys_.size();
        continue;
      }
      model.fits.push_back(describeFit(i));
      for (std::size_t key = 0; key < keys_.size(); ++key) {
        fitted[key] = fitted[key] || chosen.outcomes[key] == Outcome::Hit;
      }
    }
    model.share = shareOf(sumOf(fitted), keys_.size());
    return model;
  }

  std::span<const PlacedKey> keys_;
  Scope scope_;
  std::uint32_t mostPartitions_;
  Mixture mixture_;
  std::vector<Formula> formulas_;
  std::vector<PlacedKey> left_;  ///< Those that the mixture does not explain.
};

}  // namespace

Model fitHashes(std::span<const PlacedKey> keys, const Scope& scope) {
  // A count far above the partitions seen means a partial dump. Keys with related hashes can fit one by chance, but not
  // most keys.
  constexpr double kShareOfPartialDump = 0.8;
  const std::uint32_t seen = scope.highestPartition + 1;
  Model model = keys.empty() ? Model() : Search(keys, scope, limits::kDumpPartitions).run();
  std::uint32_t most = model.share < kShareOfPartialDump ? 3 * seen : limits::kDumpPartitions;
  // Numbered keys have neighbouring FNV-1a hashes. Beside a count that the dump shows whole, a larger one must show
  // too.
  const bool hasFnv1a =
      std::ranges::any_of(model.fits, [](const Fit& each) { return each.formulas.front().hash == KeyHash::Fnv1a; });
  for (const Fit& each : model.fits) {
    if (hasFnv1a && each.partitions <= seen) {
      most = std::min(most, each.partitions == seen ? seen : 2 * seen);
    }
  }
  const bool isFar = std::ranges::any_of(model.fits, [&](const Fit& each) { return each.partitions > most; });
  return isFar && !scope.given ? Search(keys, scope, most).run() : model;
}

std::vector<std::size_t> chooseAmong(std::span<const Scheme> schemes, std::span<const PlacedKey> keys, double odds) {
  Mixture mixture(0);
  for (const Scheme scheme : keys.empty() ? std::span<const Scheme>() : schemes) {
    Hypothesis hypothesis = clientHypothesis(keys, scheme.partitioner->formula, scheme.partitions);
    hypothesis.cost = logarithm(odds);
    mixture.offer(hypothesis);
  }
  return collect(mixture.chosen(), [&](const Hypothesis& chosen) {
    const auto same = std::ranges::find_if(schemes, [&](Scheme each) {
      return each.partitioner->formula == chosen.formula && each.partitions == chosen.partitions;
    });
    return static_cast<std::size_t>(same - schemes.begin());
  });
}

bool areEnoughKeys(std::uint64_t keys, std::uint32_t partitions) {
  constexpr std::uint64_t kFewestKeys = 30;  // Fewer may hold too few of one client by chance.
  constexpr double kMargin = 2.5;            // Over the odds that name a client, for the same reason.
  const auto trials = static_cast<double>(keys);
  const double chance = 1.0 / std::max(partitions, 2U);
  return keys >= kFewestKeys && surprise(trials * (1 + chance) / 2, trials, chance) >=
                                    kMargin * (kCountOdds + kFormulaOdds + kFirstClientOdds);
}

bool mixesPoorly(KeyHash hash, std::uint32_t partitions) {
  // The lowest bit of FNV-1a is the parity of the key's bytes.
  return isStringHash(hash) || (hash == KeyHash::Fnv1a && partitions == 2);
}

KeyHash asciiTwin(KeyHash hash) {
  if (isStringHash(hash)) {
    return KeyHash::JavaStringUnsignedBytes;
  }
  return hash == KeyHash::Crc32OfCharacterCount ? KeyHash::Crc32 : hash;
}

std::vector<Formula> knownFormulas() {
  std::vector<Formula> formulas;
  for (const partition::Partitioner& partitioner : partition::allPartitioners()) {
    if (partitioner.formula.computable()) {
      appendOnce(formulas, partitioner.formula);
    }
  }
  return formulas;
}

}  // namespace keyroute::fit
