#include <keyroute/evidence/analysis/detail/inference.hpp>

#include <algorithm>
#include <memory>
#include <utility>

#include <keyroute/clients/keys/key_format.hpp>

namespace keyroute::analysis::detail {
namespace {

constexpr std::size_t kMostVotes = 4096;
constexpr std::size_t kKeyFormatVotes = 128;
/// For the agenda: one formula's scan takes about as long as a pass over this many keys.
constexpr std::size_t kScanCost = 8192;

bool isEvidence(const KeyView& key, const Stay& stay) {
  return !key.bytes.empty() && stay.partition != kUnknownPartition;
}

/// The votes with their keys in another format's bytes, which `storage` keeps. Empty if a key does not have that form.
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
  // Keys that differ as text but not as bytes would vote twice.
  std::ranges::stable_sort(encoded, {}, &Vote::key);
  encoded.erase(std::ranges::unique(encoded, {}, &Vote::key).begin(), encoded.end());
  return encoded;
}

}  // namespace

void Inference::schedule(CountBounds bounds) {
  bounds_ = bounds;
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
    scheduleSearch(votes_, [this](std::optional<Fit> fit) {
      if (fit) {
        evidence_.found.push_back({std::move(*fit)});
        scheduleTieBreak();
        scheduleMarking();
      } else if (evidence_.found.empty()) {
        scheduleKeyFormats();
      }
    });
  });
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

void Inference::scheduleSearch(std::vector<Vote> votes, std::function<void(std::optional<Fit>)> onResult) {
  if (votes.empty()) {
    return;
  }
  std::vector<Fit> accepted;
  for (const Evidence::Found& found : evidence_.found) {
    accepted.push_back(found.fit);
  }
  const auto search = std::make_shared<Search>(std::move(votes), bounds_, std::move(accepted));
  for (std::size_t formula = 0; formula < search->formulas(); ++formula) {
    agenda_.then([search, formula] { search->scan(formula); }, kScanCost + bounds_.highestPartition);
  }
  agenda_.then([search, onResult = std::move(onResult)] { onResult(search->best()); }, kScanCost);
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
  evidence_.lowestUnexplained = kUnknownPartition;
  evidence_.highestUnexplained = 0;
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
      if (stay.fits == 0) {
        unexplained = true;
        evidence_.lowestUnexplained = std::min(evidence_.lowestUnexplained, stay.partition);
        evidence_.highestUnexplained = std::max(evidence_.highestUnexplained, stay.partition);
      }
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
      scheduleSearch(reencode(votes_, format, *storage), [this, &format, storage](const std::optional<Fit>& fit) {
        if (fit && fit->shareOfVotes >= 0.5) {
          const auto all = partition::allPartitioners();
          const auto first = std::ranges::find(all, fit->formulas.front(), &partition::Partitioner::formula);
          evidence_.keyFormatHint = {std::string(format.name), {&*first, fit->partitions}};
        }
      });
    });
  }
}

}  // namespace keyroute::analysis::detail
