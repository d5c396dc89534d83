#include <keyroute/clients/fit/mixture.hpp>

#include <algorithm>
#include <utility>

#include <keyroute/base/elementary.hpp>
#include <keyroute/base/ranges.hpp>

namespace keyroute::fit {
namespace {

/// Keys on which the hypotheses have the same outcomes, with a bit for each hypothesis.
struct OutcomeGroup {
  std::uint32_t reachable = 0;
  std::uint32_t hits = 0;
  double keys = 0;
};

std::vector<OutcomeGroup> groupOutcomes(std::span<const Hypothesis* const> hypotheses) {
  std::vector<OutcomeGroup> groups;
  for (std::size_t key = 0; key < hypotheses.front()->outcomes.size(); ++key) {
    OutcomeGroup own;
    for (std::size_t i = 0; i < hypotheses.size(); ++i) {
      own.reachable |= static_cast<std::uint32_t>(hypotheses[i]->outcomes[key] != Outcome::Beyond) << i;
      own.hits |= static_cast<std::uint32_t>(hypotheses[i]->outcomes[key] == Outcome::Hit) << i;
    }
    const auto same = std::ranges::find_if(
        groups, [&](const OutcomeGroup& each) { return each.hits == own.hits && each.reachable == own.reachable; });
    ++(same != groups.end() ? *same : groups.emplace_back(own)).keys;
  }
  std::erase_if(groups, [](const OutcomeGroup& each) { return each.reachable == 0; });
  return groups;
}

/// Each writer has a rate of keys per partition. Given its partition, a key is then likelier than under the key-blind
/// writer alone by (blind + sum of rate / chance over the hits) / (blind + sum of rate over those that reach it).
/// Conditioning on the partition makes that hold for a dump of some partitions too. The rates are found by
/// expectation-maximisation.
double logLikelihoodRatio(std::span<const Hypothesis* const> hypotheses) {
  constexpr int kMostRounds = 100;
  constexpr double kSettled = 0.01;  // Of a round's gain. No cost is set as finely.
  const std::vector<OutcomeGroup> groups = groupOutcomes(hypotheses);
  const std::size_t blind = hypotheses.size();
  std::vector<double> rates(blind + 1, 1);
  std::vector<std::pair<double, double>> steps(rates.size());
  double ratio = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    const double before = std::exchange(ratio, 0);
    std::ranges::fill(steps, std::pair(0.0, 0.0));
    for (const OutcomeGroup& group : groups) {
      const auto reach = [&](std::size_t i) { return i == blind ? 1.0 : group.reachable >> i & 1U; };
      const auto fit = [&](std::size_t i) { return i == blind ? 1.0 : (group.hits >> i & 1U) / hypotheses[i]->chance; };
      double fitting = 0;
      double reaching = 0;
      for (std::size_t i = 0; i <= blind; ++i) {
        fitting += rates[i] * fit(i);
        reaching += rates[i] * reach(i);
      }
      ratio += group.keys * logarithm(fitting / reaching);
      for (std::size_t i = 0; i <= blind; ++i) {
        steps[i].first += group.keys * fit(i) / fitting;
        steps[i].second += group.keys * reach(i) / reaching;
      }
    }
    if (round > 0 && ratio - before < kSettled) {
      break;
    }
    for (std::size_t i = 0; i <= blind; ++i) {
      constexpr double kLeastRate = 1e-12;
      rates[i] = std::max(kLeastRate, steps[i].second > 0 ? rates[i] * steps[i].first / steps[i].second : 0);
    }
  }
  return ratio;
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

double Mixture::scoreOf(std::span<const Hypothesis* const> hypotheses) const {
  if (hypotheses.empty()) {
    return 0;
  }
  double cost = entryCost_;
  for (std::size_t i = 0; i < hypotheses.size(); ++i) {
    const Hypothesis& own = *hypotheses[i];
    const bool isPaidFor = std::ranges::any_of(hypotheses.first(i), [&](const Hypothesis* earlier) {
      return earlier->formula == own.formula && earlier->isNearMiss == own.isNearMiss;
    });
    cost += own.cost + (isPaidFor ? 0 : own.formulaCost);
  }
  return logLikelihoodRatio(hypotheses) - cost;
}

double Mixture::scoreWithout(std::size_t index, const Hypothesis* replacement) const {
  std::vector<const Hypothesis*> others = collect(chosen_, kAddressOf);
  others[index] = replacement;
  std::erase(others, nullptr);
  return scoreOf(others);
}

bool Mixture::offer(const Hypothesis& hypothesis) {
  constexpr double kLeastGain = 0.1;  // Below this, two scores differ only in how far their rates have settled.
  std::vector<const Hypothesis*> trial = collect(chosen_, kAddressOf);
  trial.push_back(&hypothesis);
  double score = scoreOf(trial);
  for (std::size_t i = trial.size() - 1; i-- > 0;) {
    std::vector<const Hypothesis*> fewer = trial;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (const double without = scoreOf(fewer); without >= score) {
      score = without;
      trial = std::move(fewer);
    }
  }
  if (score < score_ + kLeastGain) {
    return false;
  }
  chosen_ = collect(trial, [](const Hypothesis* each) { return *each; });
  score_ = score;
  return true;
}

bool Mixture::explains(std::size_t key) const {
  return std::ranges::any_of(chosen_, [&](const Hypothesis& each) { return each.outcomes[key] == Outcome::Hit; });
}

}  // namespace keyroute::fit
