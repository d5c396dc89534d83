#include <keyroute/evidence/analysis/detail/inference.hpp>

#include <algorithm>
#include <memory>
#include <utility>

#include <keyroute/base/elementary.hpp>
#include <keyroute/evidence/analysis/detail/votes.hpp>

namespace keyroute::analysis::detail {
namespace {

constexpr std::size_t kMostVotes = 4096;
constexpr std::size_t kKeyFormatVotes = 128;
constexpr std::size_t kPartVotes = 512;
constexpr std::size_t kSampledKeys = 256;
/// For the agenda: one formula's scan takes about as long as a pass over this many keys.
constexpr std::size_t kScanCost = 8192;

bool isEvidence(const KeyView& key, const Stay& stay) {
  return !key.bytes.empty() && stay.partition != kUnknownPartition;
}

/// Whether a fit bears out a guess at how to read the keys. Of so many guesses, one will line numbered keys up with a
/// weak hash, so that must fit them all, and on a count where it does not just follow their number.
bool bearsOutGuess(const Fit& fit) {
  constexpr double kLargerOfAMix = 0.4;
  const bool weak = mixesPoorly(fit.formulas.front().hash, fit.partitions);
  return weak ? fit.shareOfVotes == 1 && fit.partitions > 2 && 21 % fit.partitions != 0
              : fit.shareOfVotes >= kLargerOfAMix;
}

/// The scope of one among so many guesses.
Scope scopeOfGuess(Scope scope, std::size_t guesses) {
  scope.readings *= static_cast<double>(guesses);
  scope.nearCountsOnly = true;
  return scope;
}

/// What the search of the keys' parts has found so far.
struct PartSearch {
  std::optional<Fit> fit;
  std::optional<HashedPart> fitting;
  /// Without a fit: the part that has the fewest values, of those that keep keys together beyond chance.
  std::optional<HashedPart> grouping;
  std::size_t groups = 0;
};

}  // namespace

void Inference::schedule(Scope scope, bool keysRepeat) {
  scope_ = scope;
  keysRepeat_ = keysRepeat;
  evidence_.system = scope.system;
  for (const Stripe& stripe : tally_.stripes) {
    unexplainedKeys_ += stripe.size();
  }
  scheduleRound();
}

void Inference::scheduleRound() {
  votes_.clear();
  keysPassed_ = 0;
  agenda_.forEachStripe([this](std::size_t, Stripe& stripe) { collectVotes(stripe); });
  agenda_.then([this] {
    if (evidence_.hashedPart) {
      votes_ = votesOfPart(votes_, *evidence_.hashedPart).votes;
    }
    scheduleSearch(votes_, scope_, [this](const Search& search) {
      std::optional<Fit> fit = search.best();
      if (evidence_.found.empty()) {
        onFirstSearch(std::move(fit));
      } else if (fit) {
        accept(std::move(*fit));
      } else if (std::optional<Fit> resized = search.acceptedHashOnOtherCount(edgeOfUnexplained())) {
        accept(std::move(*resized));
      }
    });
  });
}

void Inference::onFirstSearch(std::optional<Fit> fit) {
  constexpr double kMostKeys = 0.9;
  evidence_.sample.assign(votes_.begin(),
                          votes_.begin() + static_cast<std::ptrdiff_t>(std::min(votes_.size(), kSampledKeys)));
  const bool fitsMost = fit && fit->shareOfVotes >= kMostKeys;
  const bool isWeak = fit && mixesPoorly(fit->formulas.front().hash, fit->partitions);
  // Records dealt in turn can fit a weak hash exactly. Only keys that come back to their partition speak for a hash.
  if ((!fitsMost || (isWeak && !keysRepeat_)) && followsKeyNumbers(votes_, scope_.highestPartition + 1)) {
    evidence_.followsKeyNumbers = true;
  } else if (fitsMost) {
    accept(std::move(*fit));
  } else {
    scheduleParts(std::move(fit));
  }
}

void Inference::accept(Fit fit) {
  evidence_.found.push_back({std::move(fit)});
  scheduleTieBreak();
  scheduleMarking();
}

/// `End` if nothing is unexplained in the first half of the dump's time, and `Start` if nothing is in the second.
Edge Inference::edgeOfUnexplained() const {
  const Period all = tally_.sum().period;
  const Period unexplained = evidence_.overlaps.front().period;
  if (!unexplained.range() || all.length() == 0) {
    return Edge::None;
  }
  if (elapsed(unexplained.firstMs, all.lastMs) <= all.length() / 2) {
    return Edge::End;
  }
  return elapsed(all.firstMs, unexplained.lastMs) <= all.length() / 2 ? Edge::Start : Edge::None;
}

void Inference::scheduleParts(std::optional<Fit> whole) {
  // Each key that joins another of its part does so by chance once in n. This is about one in 10^13 for all of them.
  constexpr double kGroupingEvidence = 30;
  std::vector<std::string_view> keys(votes_.size());
  std::ranges::transform(votes_, keys.begin(), &Vote::key);
  const std::vector<HashedPart> parts = keys::plausibleParts(keys);
  const Scope scope = scopeOfGuess(scope_, parts.size());
  const auto best = std::make_shared<PartSearch>(PartSearch{.fit = std::move(whole), .groups = votes_.size()});
  for (const HashedPart& part : parts) {
    agenda_.then(
        [this, part, scope, best] {
          auto [votes, staysTogether] = votesOfPart(votes_, part);
          const bool isSpread = std::ranges::adjacent_find(votes, std::not_equal_to{}, &Vote::partition) != votes.end();
          const double evidence = static_cast<double>(votes_.size() - votes.size()) * logarithm(2);
          if (staysTogether && isSpread && votes.size() < best->groups && evidence >= kGroupingEvidence) {
            best->grouping = part;
            best->groups = votes.size();
          }
          votes.resize(std::min(votes.size(), kPartVotes));
          scheduleSearch(std::move(votes), scope, [part, best](const Search& search) {
            std::optional<Fit> fit = search.best();
            if (fit && bearsOutGuess(*fit) && (!best->fit || fit->shareOfVotes > best->fit->shareOfVotes)) {
              best->fit = std::move(fit);
              best->fitting = part;
            }
          });
        },
        votes_.size());
  }
  agenda_.then([this, best] {
    if (const std::optional<HashedPart>& part = best->fit ? best->fitting : best->grouping) {
      adoptPart(*part);
    }
    if (best->fit) {
      accept(std::move(*best->fit));
    } else if (!best->grouping) {
      scheduleKeyFormats();
    }
  });
}

void Inference::adoptPart(const HashedPart& part) {
  evidence_.hashedPart = part;
  hashes_.hashOnly(part);
  evidence_.sample = votesOfPart(votes_, part).votes;
  evidence_.distinctParts = evidence_.sample.size();
  evidence_.sample.resize(std::min(evidence_.sample.size(), kSampledKeys));
}

/// A key votes for the unexplained partition that has most of its records.
void Inference::collectVotes(Stripe& stripe) {
  const std::size_t stride = (unexplainedKeys_ / kMostVotes) + 1;
  stripe.forEachKey([&](const KeyView& key) {
    const Stay* choice = nullptr;
    key.forEachStay([&](const Stay& stay) {
      if (stay.fits == 0 && isEvidence(key, stay) &&
          (choice == nullptr ||
           std::pair(stay.load.records, stay.partition) > std::pair(choice->load.records, choice->partition))) {
        choice = &stay;
      }
    });
    if (choice != nullptr && ++keysPassed_ == stride) {
      votes_.push_back({key.bytes, choice->partition});
      keysPassed_ = 0;
    }
  });
}

void Inference::scheduleSearch(std::vector<Vote> votes, Scope scope, std::function<void(const Search&)> onScanned) {
  if (votes.empty()) {
    return;
  }
  std::vector<Fit> accepted;
  for (const Evidence::Found& found : evidence_.found) {
    accepted.push_back(found.fit);
  }
  const auto search = std::make_shared<Search>(std::move(votes), scope, std::move(accepted));
  for (std::size_t formula = 0; formula < search->formulas(); ++formula) {
    agenda_.then([search, formula] { search->scan(formula); }, kScanCost + scope.highestPartition);
  }
  agenda_.then([search, onScanned = std::move(onScanned)] { onScanned(*search); }, kScanCost);
}

void Inference::scheduleTieBreak() {
  Fit& fit = evidence_.found.back().fit;
  if (fit.formulas.size() == 1) {
    return;
  }
  const auto explained = std::make_shared<std::vector<std::uint64_t>>(fit.formulas.size());
  for (std::size_t i = 0; i < fit.formulas.size(); ++i) {
    agenda_.forEachStripe([this, &fit, explained, i](std::size_t index, Stripe& stripe) {
      const std::vector<std::uint32_t> placed = hashes_.place(index, fit.formulas[i], fit.partitions);
      stripe.forEachKey([&](const KeyView& key) {
        key.forEachStay([&](const Stay& stay) {
          (*explained)[i] += stay.fits == 0 && isEvidence(key, stay) && placed[key.index] == stay.partition ? 1 : 0;
        });
      });
    });
  }
  agenda_.then([&fit, explained] {
    const auto top = static_cast<std::size_t>(std::ranges::max_element(*explained) - explained->begin());
    std::vector<partition::Formula> best;
    for (std::size_t i = 0; i < fit.formulas.size(); ++i) {
      const std::uint64_t behind = (*explained)[top] - (*explained)[i];
      if (behind == 0 || (i < top && isTwinWithinChance(fit.formulas[i], fit.formulas[top], behind, fit.partitions))) {
        best.push_back(fit.formulas[i]);
      }
    }
    fit.formulas = std::move(best);
  });
}

void Inference::scheduleMarking() {
  evidence_.overlaps = {};
  unexplainedKeys_ = 0;
  agenda_.forEachStripe([this](std::size_t index, Stripe& stripe) { mark(index, stripe); });
  agenda_.then([this] {
    if (unexplainedKeys_ > 0 && evidence_.found.size() < kMostProducers) {
      scheduleRound();
    }
  });
}

void Inference::mark(std::size_t index, Stripe& stripe) {
  Evidence::Found& found = evidence_.found.back();
  const auto bit = static_cast<std::uint8_t>(1U << (evidence_.found.size() - 1));
  const std::vector<std::uint32_t> placed = hashes_.place(index, found.fit.formulas.front(), found.fit.partitions);
  stripe.forEachKey([&](const KeyView& key) {
    bool unexplained = false;
    key.forEachStay([&](Stay& stay) {
      if (!isEvidence(key, stay)) {
        return;
      }
      if (placed[key.index] == stay.partition) {
        stay.fits |= bit;
        found.keys += key.weight;
      }
      Overlap& overlap = evidence_.overlaps[stay.fits];
      overlap.records += stay.load.records;
      overlap.period.cover(stay.period);
      ++overlap.stays;
      overlap.lowest = std::min(overlap.lowest, stay.partition);
      overlap.highest = std::max(overlap.highest, stay.partition);
      unexplained = unexplained || stay.fits == 0;
    });
    unexplainedKeys_ += unexplained ? 1 : 0;
  });
}

void Inference::scheduleKeyFormats() {
  votes_.resize(std::min(votes_.size(), kKeyFormatVotes));
  for (const keys::KeyFormat& format : keys::allKeyFormats().subspan(1)) {
    agenda_.then([this, &format] {
      if (evidence_.keyFormatHint) {
        return;
      }
      const auto storage = std::make_shared<std::vector<std::string>>();
      const Scope scope = scopeOfGuess(scope_, keys::allKeyFormats().size());
      scheduleSearch(reencode(votes_, format, *storage), scope, [this, &format, storage](const Search& search) {
        if (const std::optional<Fit> fit = search.best(); fit && bearsOutGuess(*fit)) {
          const auto all = partition::allPartitioners();
          const auto first = std::ranges::find_if(all, [&](const partition::Partitioner& each) {
            return std::ranges::count(fit->formulas, each.formula) > 0 &&
                   each.system == scope_.system.value_or(each.system);
          });
          if (first != all.end()) {
            evidence_.keyFormatHint = {std::string(format.name), {&*first, fit->partitions}};
          }
        }
      });
    });
  }
}

}  // namespace keyroute::analysis::detail
