#include <keyroute/evidence/analysis/detail/search.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include <keyroute/base/elementary.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/evidence/analysis/detail/hash_cache.hpp>
#include <keyroute/evidence/analysis/detail/long_keys.hpp>

namespace keyroute::analysis::detail {
namespace {

using partition::KeyHash;

// A score is minus the natural logarithm of a chance.
constexpr double kRequiredEvidence = 6 * std::numbers::ln10;        ///< One in a million names a client.
constexpr double kRequiredCountEvidence = 4 * std::numbers::ln10;   ///< Rules out a count's divisor, or a hash's twin.
constexpr double kRequiredResizeEvidence = 2 * std::numbers::ln10;  ///< A second count, when the times show a resize.
constexpr double kSuspicious = 5;          ///< About 1 in 150: enough to shortlist a candidate, or to doubt one.
constexpr double kGreatestEvidence = 300;  ///< The last power of ten that a double holds with room to spare.
constexpr double kNearlyAll = 0.95;        ///< Of the votes. A coincidence among numbered keys stays below this.
constexpr std::size_t kShortlistSize = 256;
/// A dump may lack the highest partitions, so counts are tried up to here even when it shows few.
constexpr std::uint32_t kCountsAlwaysTried = 1024;
/// A gap that no count divides.
constexpr std::uint32_t kNeverFits = 1;

/// On short keys these are little more than arithmetic on the characters.
bool isStringHash(KeyHash hash) {
  return hash == KeyHash::JavaString || hash == KeyHash::JavaStringUnsignedBytes ||
         hash == KeyHash::JavaStringSignedBytes;
}

/// The lowest bit of these is the parity of the key's bytes.
bool followsParity(KeyHash hash) { return isStringHash(hash) || hash == KeyHash::Fnv1a; }

/// The more partitions, the more one hit says, and the fewer votes a first look needs.
std::size_t votesForFirstLook(std::uint32_t partitions) { return std::max<std::size_t>(128, 65'536 / partitions); }

/// SHA-1 is tried on the counts that divide this: the likely ones, and as many small ones as 32 bits allow.
std::uint32_t modulusForWideHash(const Scope& scope) {
  constexpr std::uint32_t kSmallCounts = 64;
  std::uint64_t modulus = scope.given.value_or(scope.highestPartition + 1);
  for (std::uint64_t count = 2; count <= kSmallCounts; ++count) {
    modulus = std::lcm(modulus, count) <= UINT32_MAX ? std::lcm(modulus, count) : modulus;
  }
  return static_cast<std::uint32_t>(modulus);
}

/// Another system's formula is tried only if it is a strong hash that a custom partitioner might borrow.
bool isWorthTrying(partition::Formula formula, std::optional<partition::System> system) {
  const auto isNative = [&](const partition::Partitioner& each) {
    return each.formula == formula && each.system == system;
  };
  return !system || std::ranges::any_of(partition::allPartitioners(), isNative) ||
         (!isStringHash(formula.hash) && formula.firstPartition() == 0);
}

}  // namespace

double surprise(double hits, double trials, double chance) {
  if (hits <= trials * chance) {
    return 0;
  }
  const double misses = trials - hits;
  return (hits * logarithm(hits / (trials * chance))) +
         (misses > 0 ? misses * logarithm(misses / (trials * (1 - chance))) : 0);
}

bool mixesPoorly(KeyHash hash, std::uint32_t partitions) {
  return isStringHash(hash) || (followsParity(hash) && partitions == 2);
}

bool isTwinWithinChance(partition::Formula first, partition::Formula better, std::uint64_t keysBehind,
                        std::uint32_t partitions) {
  return first.hash != better.hash && asciiTwin(first.hash) == asciiTwin(better.hash) &&
         static_cast<double>(keysBehind) * logarithm(partitions) < kRequiredCountEvidence;
}

Search::Search(std::vector<Vote> votes, Scope scope, std::vector<Fit> accepted)
    : votes_(std::move(votes)), scope_(scope), accepted_(std::move(accepted)) {
  for (const partition::Formula formula : knownFormulas()) {
    if (isWorthTrying(formula, scope.system)) {
      tables_.push_back({formula, {}, {}});
    }
  }
}

void Search::scan(std::size_t formula) {
  Table& table = tables_[formula];
  const std::uint32_t modulus = modulusForWideHash(scope_);
  for (const Vote& vote : votes_) {
    // A small binary number is its own string hash, which would pass off `id mod n` as a client.
    const bool isText =
        !isStringHash(table.formula.hash) || vote.key.find('\0') == std::string_view::npos || isAbridged(vote.key);
    const auto hash = isText ? hashStored(table.formula.hash, vote.key, modulus) : std::nullopt;
    const std::uint32_t dividend = partition::dividend(table.formula.reduction, hash.value_or(0));
    table.hashes.push_back(hash);
    table.gaps.push_back(hash && dividend >= vote.partition ? dividend - vote.partition : kNeverFits);
  }
  const std::uint32_t seen = scope_.highestPartition + 1;
  const std::uint32_t always = scope_.nearCountsOnly ? 2 : kCountsAlwaysTried;
  const std::uint32_t most =
      scope_.given ? std::max(*scope_.given, seen) : std::clamp(2 * seen, always, limits::kDumpPartitions);
  // The counts that fit every vote divide this. Once one fits so well, only another such count can rival it.
  const std::uint32_t common =
      std::reduce(table.gaps.begin(), table.gaps.end(), 0U, std::gcd<std::uint32_t, std::uint32_t>);
  const std::uint32_t multipleOfCounts = table.formula.hash == KeyHash::Sha1 ? modulus : 0;
  if (!isSettled_ && common % seen == 0) {
    const Candidate perfect = tryCount(formula, seen, votes_.size());
    isSettled_ =
        perfect.hits == votes_.size() && !followsParity(table.formula.hash) && perfect.score >= 3 * kRequiredEvidence;
  }
  for (std::uint32_t partitions = 2; partitions <= most; ++partitions) {
    if (multipleOfCounts % partitions == 0 && (!isSettled_ || common % partitions == 0)) {
      const Candidate candidate = tryCount(formula, partitions, votesForFirstLook(partitions));
      if (candidate.score >= kSuspicious) {
        shortlist_.push_back(candidate);
      }
    }
  }
  // A count beyond those shows itself only as that common divisor.
  if (!scope_.given && common > most && common <= limits::kDumpPartitions && multipleOfCounts % common == 0) {
    shortlist_.push_back(tryCount(formula, common, votes_.size()));
  }
  std::ranges::stable_sort(shortlist_, std::greater{}, &Candidate::score);
  shortlist_.resize(std::min(shortlist_.size(), kShortlistSize));
}

std::vector<std::size_t> Search::votesWhere(const auto& test) const {
  std::vector<std::size_t> all(votes_.size());
  std::iota(all.begin(), all.end(), 0);
  std::erase_if(all, std::not_fn(test));
  return all;
}

Search::Candidate Search::tryCount(std::size_t table, std::uint32_t partitions, std::size_t votes) const {
  // Lemire, Kaser and Kurz, "Faster remainder by direct computation" (2019): divisibility by one multiplication.
  const std::uint64_t inverse = (UINT64_MAX / partitions) + 1;
  const std::uint32_t first = tables_[table].formula.firstPartition();
  const std::span<const std::uint32_t> gaps = tables_[table].gaps;
  std::uint32_t eligible = 0;
  std::uint32_t hits = 0;
  for (std::size_t i = 0, end = std::min(votes, gaps.size()); i < end; ++i) {
    const auto exists = static_cast<std::uint32_t>(votes_[i].partition - first < partitions);
    eligible += exists;
    hits += exists & static_cast<std::uint32_t>(gaps[i] * inverse < inverse);
  }
  return {table, partitions, eligible, hits, surprise(hits, eligible, 1.0 / partitions)};
}

bool Search::isEligible(const Candidate& candidate, std::size_t vote) const {
  return votes_[vote].partition - tables_[candidate.table].formula.firstPartition() < candidate.partitions;
}

bool Search::isHit(const Candidate& candidate, std::size_t vote) const {
  return isEligible(candidate, vote) && tables_[candidate.table].gaps[vote] % candidate.partitions == 0;
}

double Search::allowanceFor(const Candidate& candidate) const {
  // The odds are shared out over the counts: a third to the one that the dump suggests, a third evenly to those
  // below it, and a third to those above, less and less with distance.
  const std::uint32_t suggested = scope_.highestPartition + 1 - tables_[candidate.table].formula.firstPartition();
  const double beyond = static_cast<double>(candidate.partitions) - suggested;
  double rivals = beyond > 0 ? beyond * (beyond + 1) : suggested;
  rivals = beyond == 0 || candidate.partitions == scope_.given ? 1 : rivals;
  return logarithm(3 * rivals * scope_.readings * static_cast<double>(tables_.size()));
}

double Search::evidenceFor(const Candidate& candidate) const {
  const bool weak = mixesPoorly(hashOf(candidate), candidate.partitions);
  const double chance = weak ? chanceOfWeakHash(candidate) : candidate.chance();
  return surprise(candidate.hits, candidate.eligible, chance) - allowanceFor(candidate);
}

/// A weak hash may favour some partitions for these keys, and then agrees more often with any writer that does too.
double Search::chanceOfWeakHash(const Candidate& candidate) const {
  const Table& table = tables_[candidate.table];
  std::map<std::uint32_t, std::pair<double, double>> counts;
  for (std::size_t i = 0; i < votes_.size(); ++i) {
    if (const auto hash = table.hashes[i]; hash && isEligible(candidate, i)) {
      ++counts[partition::reduce(table.formula.reduction, *hash, candidate.partitions)].first;
      ++counts[votes_[i].partition].second;
    }
  }
  // Pairs of one vote's hash with another vote's partition.
  double agreeing = -static_cast<double>(candidate.hits);
  for (const auto& [partition, count] : counts) {
    agreeing += count.first * count.second;
  }
  const double eligible = candidate.eligible;
  return std::max(candidate.chance(), agreeing / std::max(1.0, eligible * (eligible - 1)));
}

/// FNV-1a and the string hashes barely mix a key's last byte, so keys that differ only there hit or miss together.
/// They are one family. Of the votes that pass `test`, this gives the first of each family.
std::vector<std::size_t> Search::oneVotePerFamily(const Candidate& candidate, VoteTest test) const {
  const std::size_t ignoredBytes = followsParity(hashOf(candidate)) ? 1 : 0;
  std::set<std::string_view> families;
  return votesWhere([&](std::size_t vote) {
    const std::string_view key = votes_[vote].key;
    return (this->*test)(candidate, vote) && families.insert(key.substr(0, key.size() - ignoredBytes)).second;
  });
}

/// Veto: another writer's keys miss by any distance alike. If one other distance is about as common as a hit, the
/// candidate only shares a factor with the truth: a related count, or a hash with the same low bits.
bool Search::missesByOneDistance(const Candidate& candidate) const {
  constexpr double kStandardErrors = 5;  // The commonest of a thousand distances is itself three above their mean.
  const Table& table = tables_[candidate.table];
  std::vector<std::uint32_t> byDistance(candidate.partitions);
  for (std::size_t i = 0; i < votes_.size(); ++i) {
    byDistance[table.gaps[i] % candidate.partitions] += table.hashes[i] && isEligible(candidate, i) ? 1 : 0;
  }
  const double rival = *std::max_element(byDistance.begin() + 1, byDistance.end());
  return candidate.hits <= rival + (kStandardErrors * std::sqrt(rival));
}

/// Veto: a client that shares the hash but treats its top bit another way, such as `abs(murmur2)`, fits the half of
/// the keys with that bit clear. A real minority fits keys with either top bit.
bool Search::fitsOneTopBitOnly(const Candidate& candidate) const {
  constexpr double kLopsided = 0.4;  // Of the better half's lead over chance. A real fit is near 1, and a false one 0.
  const auto tookOtherHalf = [&](const Fit& fit) {
    return fit.formulas.front().hash == hashOf(candidate) && fit.partitions == candidate.partitions;
  };
  if (std::ranges::any_of(accepted_, tookOtherHalf)) {
    return false;
  }
  std::array<Candidate, 2> halves{};
  for (std::size_t i = 0; i < votes_.size(); ++i) {
    Candidate& half = halves[tables_[candidate.table].hashes[i].value_or(0) >> 31U];
    half.eligible += isEligible(candidate, i) ? 1 : 0;
    half.hits += isHit(candidate, i) ? 1 : 0;
  }
  const auto [worse, better] = std::ranges::minmax(halves[0], halves[1], {}, &Candidate::rate);
  const double imbalance = surprise(better.hits, better.eligible, candidate.rate()) +
                           surprise(worse.eligible - worse.hits, worse.eligible, 1 - candidate.rate());
  return imbalance >= kSuspicious &&
         worse.rate() - candidate.chance() < kLopsided * (better.rate() - candidate.chance());
}

/// Veto: numbered keys, dealt in turn or by their number, line up in part with a hash that does not mix well.
bool Search::followsNumbering(const Candidate& candidate) const {
  constexpr double kClearOfACoinToss = 0.7;
  const KeyHash hash = hashOf(candidate);
  if (candidate.partitions != 2) {
    // 31 and 10 are alike modulo 21, so on its divisors the string hash of a number follows the number.
    return isStringHash(hash) && 21 % candidate.partitions == 0 && candidate.rate() < kNearlyAll;
  }
  // On two partitions FNV-1a and the string hashes are opposites, so each would explain whatever the other leaves.
  const auto isOpposite = [&](const Fit& fit) {
    const KeyHash other = fit.formulas.front().hash;
    return followsParity(hash) && followsParity(other) && isStringHash(other) != isStringHash(hash);
  };
  const bool lowBitIsLinear = followsParity(hash) || asciiTwin(hash) == KeyHash::Crc32;
  return std::ranges::any_of(accepted_, isOpposite) || (lowBitIsLinear && candidate.rate() < kClearOfACoinToss);
}

/// Veto: with so many candidates tried, one may do this well by luck.
bool Search::couldBeLuck(const Candidate& candidate) const { return evidenceFor(candidate) < kRequiredEvidence; }

/// Veto: a loose fit that does not hold with one vote for each family of keys.
bool Search::restsOnFewFamilies(const Candidate& candidate) const {
  // Under 100 votes may be ten families of numbered keys, and luck can carry most of those. Of more, it cannot.
  const double tightFit = candidate.eligible < 100 ? kNearlyAll : 0.6;
  if (!followsParity(hashOf(candidate)) || candidate.rate() >= tightFit) {
    return false;
  }
  const std::vector<std::size_t> families = oneVotePerFamily(candidate, &Search::isEligible);
  const auto hits = std::ranges::count_if(families, [&](std::size_t vote) { return isHit(candidate, vote); });
  const double score = surprise(static_cast<double>(hits), static_cast<double>(families.size()), candidate.chance());
  return score - allowanceFor(candidate) < kRequiredEvidence;
}

/// Veto: a writer on 12 partitions whose choice agrees with a hash modulo 3 looks, on partitions 0 to 2, like that
/// hash on 3. The higher partitions give it away, by agreeing as often. A topic that grew does the same, but there
/// the hash also fits a multiple of the count.
// NOLINTNEXTLINE(misc-no-recursion): each call at least doubles the count.
bool Search::isShadowOfLargerCount(const Candidate& candidate) const {
  constexpr std::uint32_t kMostGrowth = 64;
  // Or all that there are, just after a resize. Nine in ten must fit, which leaves room for a stray writer.
  constexpr std::ptrdiff_t kFewestToShowGrowth = 5;
  const std::vector<std::size_t> agreeing = votesWhere([&](std::size_t vote) {
    return !isEligible(candidate, vote) && tables_[candidate.table].gaps[vote] % candidate.partitions == 0;
  });
  const auto higher = static_cast<double>(votes_.size() - candidate.eligible);
  const auto agree = static_cast<double>(agreeing.size());
  if (surprise(agree, higher, candidate.chance()) < kSuspicious ||
      surprise(candidate.hits, candidate.eligible, (agree + std::sqrt(agree)) / higher) >= kRequiredEvidence) {
    return false;  // The higher partitions agree by chance alone, or far less often than the lower ones.
  }
  for (std::uint32_t factor = 2; factor <= kMostGrowth; ++factor) {
    const Candidate larger{candidate.table, candidate.partitions * factor};
    const auto reached = std::ranges::count_if(agreeing, [&](std::size_t vote) { return isEligible(larger, vote); });
    const auto fitted = std::ranges::count_if(agreeing, [&](std::size_t vote) { return isHit(larger, vote); });
    if (fitted >= std::min(kFewestToShowGrowth, std::ssize(agreeing)) && fitted * 10 >= reached * 9) {
      return isShadowOfLargerCount(tryCount(larger.table, larger.partitions, votes_.size()));
    }
  }
  return true;
}

/// Veto: there is no need to suppose a partial dump with strays if the same hash fits every vote on the count seen.
bool Search::supposesUnseenPartitions(const Candidate& candidate) const {
  const std::uint32_t seen = scope_.highestPartition + 1;
  return candidate.partitions > seen && candidate.hits < votes_.size() && seen > 1 &&
         tryCount(candidate.table, seen, votes_.size()).hits == votes_.size();
}

std::optional<Fit> Search::best() const {
  std::vector<Candidate> candidates;
  for (const Candidate& listed : shortlist_) {
    candidates.push_back(tryCount(listed.table, listed.partitions, votes_.size()));
  }
  std::ranges::sort(candidates, {}, [](const Candidate& it) { return std::tuple(-it.score, it.table, it.partitions); });
  // A candidate that only lacks evidence may well be the truth, and then its divisors are its shadows.
  std::vector<Candidate> unproven;
  for (const Candidate& it : candidates) {
    const auto isMultiple = [&](const Candidate& other) {
      return hashOf(other) == hashOf(it) && other.partitions > it.partitions && other.partitions % it.partitions == 0;
    };
    if (it.score < kRequiredEvidence || missesByOneDistance(it) || fitsOneTopBitOnly(it) || followsNumbering(it) ||
        supposesUnseenPartitions(it)) {
      continue;
    }
    if (couldBeLuck(it) || restsOnFewFamilies(it)) {
      unproven.push_back(it);
    } else if (std::ranges::none_of(unproven, isMultiple) && !isShadowOfLargerCount(it)) {
      return describe(it);
    }
  }
  return std::nullopt;
}

std::optional<Fit> Search::acceptedHashOnOtherCount(Edge edge) const {
  const std::uint32_t seen = scope_.highestPartition + 1;
  const std::uint32_t most = scope_.given.value_or(std::min(2 * seen, limits::kDumpPartitions));
  for (const Fit& known : accepted_) {
    const auto tableOf = [&](partition::Formula formula) {
      return static_cast<std::size_t>(std::ranges::find(tables_, formula, &Table::formula) - tables_.begin());
    };
    const std::size_t table = tableOf(known.formulas.front());
    const std::span<const std::uint32_t> gaps = tables_[table].gaps;
    const std::uint32_t common = std::reduce(gaps.begin(), gaps.end(), 0U, std::gcd<std::uint32_t, std::uint32_t>);
    std::vector<std::uint32_t> counts;
    for (std::uint32_t count = 2; count <= most; ++count) {
      if (common % count == 0 && tryCount(table, count, votes_.size()).hits == votes_.size()) {
        counts.push_back(count);
      }
    }
    // Four counts are likely, and share half of the odds. The others share the rest.
    const auto isLikely = [&](std::uint32_t count) {
      return count == scope_.given || count == 2 * known.partitions || 2 * count == known.partitions || count == seen;
    };
    std::ranges::stable_partition(counts, isLikely);
    if (counts.empty() || mixesPoorly(known.formulas.front().hash, counts.front())) {
      continue;
    }
    const Candidate candidate = tryCount(table, counts.front(), votes_.size());
    const auto hits = static_cast<double>(oneVotePerFamily(candidate, &Search::isHit).size());
    const double evidence =
        (hits * logarithm(candidate.partitions)) - logarithm(isLikely(candidate.partitions) ? 8 : 2 * most);
    const bool timesAgree = edge == (candidate.partitions > known.partitions ? Edge::End : Edge::Start);
    if (evidence >= (timesAgree ? kRequiredResizeEvidence : kRequiredCountEvidence)) {
      Fit fit{.formulas = known.formulas,
              .partitions = candidate.partitions,
              .otherCounts = {counts.begin() + 1, counts.end()},
              .evidence = static_cast<std::uint32_t>(std::min(kGreatestEvidence, evidence / std::numbers::ln10)),
              .shareOfVotes = 1};
      std::erase_if(fit.formulas, [&](partition::Formula formula) {
        return tryCount(tableOf(formula), fit.partitions, votes_.size()).hits < votes_.size();
      });
      return fit;
    }
  }
  return std::nullopt;
}

Fit Search::describe(const Candidate& candidate) const {
  Fit fit{
      .partitions = candidate.partitions,
      .evidence = static_cast<std::uint32_t>(std::min(kGreatestEvidence, evidenceFor(candidate) / std::numbers::ln10)),
      .shareOfVotes = static_cast<double>(candidate.hits) / static_cast<double>(votes_.size())};
  const auto votesLostBy = [&](const Candidate& other) {
    return votesWhere([&](std::size_t vote) { return isHit(candidate, vote) && !isHit(other, vote); }).size();
  };
  // A divisor fits too if the partitions allow it. Only the odds of every key landing so low speak against it.
  const auto independent = static_cast<double>(oneVotePerFamily(candidate, &Search::isHit).size());
  for (std::uint32_t factor = 2; independent * logarithm(factor) < kRequiredCountEvidence; ++factor) {
    const std::uint32_t divisor = candidate.partitions / factor;
    if (divisor < 2 || candidate.partitions == scope_.given) {
      break;
    }
    if (candidate.partitions % factor == 0 && votesLostBy({candidate.table, divisor}) == 0) {
      fit.otherCounts.insert(fit.otherCounts.begin(), std::exchange(fit.partitions, divisor));
    }
  }
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    const std::uint64_t lost = votesLostBy({table, fit.partitions});
    if (lost == 0 ||
        (table < candidate.table &&
         isTwinWithinChance(tables_[table].formula, tables_[candidate.table].formula, lost, fit.partitions))) {
      fit.formulas.push_back(tables_[table].formula);
    }
  }
  return fit;
}

bool Search::enoughKeys(std::uint64_t keys, std::uint32_t partitions) {
  const auto trials = static_cast<double>(keys);
  const double chance = 1.0 / std::max(partitions, 2U);
  return keys >= 30 && surprise(trials * (1 + chance) / 2, trials, chance) >= 2.5 * kRequiredEvidence;
}

}  // namespace keyroute::analysis::detail
