#include <keyroute/hosts/kafka/diagnosis.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/name_index.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/clients/roles/topic_role.hpp>

namespace keyroute::kafka {
namespace {

using partition::Partitioner;

constexpr std::size_t kKeysOfEvidence = 64;
/// A fit is reported once a hash would get that far by chance less than once in this many tries.
constexpr double kOddsAgainstChance = 1e6;
/// Some of the hashes agree on every other key, and it takes this many keys to part them.
constexpr std::size_t kFewestKeys = 12;
/// Each key halves the chance that the common divisor is a multiple of the client's count.
constexpr std::size_t kKeysForCount = 24;

bool beatsChance(std::size_t keys, std::uint32_t partitions) {
  double odds = 1;
  for (std::size_t key = 0; key < keys && odds < kOddsAgainstChance; ++key) {
    odds *= std::max(partitions, 3U) - 1;
  }
  return keys >= kFewestKeys && odds >= kOddsAgainstChance;
}

/// A client left at its default is far likelier than one that was set to another wrong hash.
std::string describeFit(const std::vector<const Partitioner*>& fitting, const Partitioner& expected) {
  const bool byDefault = std::ranges::any_of(fitting, &Partitioner::isDefault);
  std::vector<std::string> hashes;
  std::vector<std::string> clients;
  std::vector<std::string> mends;
  for (const Partitioner* one : fitting) {
    if (one->isDefault != byDefault) {
      continue;
    }
    appendOnce(hashes, partition::hashName(one->formula.hash));
    appendOnce(clients, byDefault ? one->client : one->name);
    if (const Partitioner* const setting = partition::settingToMatch(*one, expected.formula)) {
      appendOnce(mends, fmt::format("in {}, use {}", one->client, setting->setting));
    }
  }
  if (mends.empty()) {
    mends.emplace_back("it needs a custom partitioner");
  }
  return fmt::format("fit {} ({} {}), not {}: {}", listInWords(hashes, "or"), byDefault ? "the default of" : "as in",
                     listInWords(clients), expected.name, fmt::join(mends, "; "));
}

}  // namespace

void FittingCounts::add(const Partitioner& partitioner, std::string_view part, std::uint32_t partition) {
  const std::uint32_t dividend =
      partition::dividend(partitioner.formula.reduction, partition::place(partitioner, part, 1).hash);
  divisor_ = dividend < partition ? 1 : std::gcd(divisor_, dividend - partition);
  highestPartition_ = std::max(highestPartition_, partition);
}

bool Evidence::full() const { return seen_.size() == kKeysOfEvidence; }

void Evidence::add(std::string_view key, std::string_view hashedPart, std::uint32_t partition, Expectation expected,
                   std::span<const std::uint32_t> counts) {
  // Clients differ on whether an empty key is hashed at all, which says nothing of their hash.
  if (full() || key.empty()) {
    return;
  }
  const auto windows = roles::windowedParts();
  // The windows of one key are one key, wherever it goes.
  std::string_view shortest = hashedPart;
  for (const keys::HashedPart& window : windows) {
    shortest = std::min(shortest, window.of(key));
  }
  const std::uint64_t digest = tableHash(shortest) + partition;
  if (std::ranges::count(seen_, digest) != 0) {
    return;
  }
  if (seen_.empty()) {
    for (const Partitioner& one : partition::allPartitioners()) {
      if (one.system == partition::System::Kafka && one.formula.computable()) {
        candidates_.push_back({{&one}});
      }
    }
    for (std::size_t window = 1; window <= windows.size(); ++window) {
      candidates_.push_back({{&partition::defaultPartitioner(), static_cast<std::uint8_t>(window)}});
    }
  }
  seen_.push_back(digest);
  const auto fits = [&](const Partitioner& one, std::string_view bytes) {
    return std::ranges::any_of(
        counts, [&](std::uint32_t count) { return partition::place(one, bytes, count).partition() == partition; });
  };
  std::erase_if(candidates_, [&](Candidate& one) {
    const std::string_view part = one.hashing.window == 0 ? hashedPart : windows[one.hashing.window - 1].of(key);
    one.fitsRightCount = one.fitsRightCount && fits(*one.hashing.partitioner, part);
    one.counts.add(*one.hashing.partitioner, part, partition);
    return !one.fitsRightCount && one.counts.largest() == 0;
  });
  wholeKeyFits_ = wholeKeyFits_ && fits(*expected.hashing.partitioner, key);
}

std::optional<FittingCounts> Evidence::countsOf(Hashing hashing) const {
  const auto found = std::ranges::find(candidates_, hashing, &Candidate::hashing);
  return found == candidates_.end() ? std::nullopt : std::optional(found->counts);
}

bool Evidence::fitsSomeHash() const { return std::ranges::any_of(candidates_, &Candidate::fitsRightCount); }

std::optional<Expectation> Evidence::fit(Expectation expected) const {
  if (const auto found = std::ranges::find_if(candidates_, &Candidate::fitsRightCount); found != candidates_.end()) {
    return beatsChance(keys(), expected.partitions) ? std::optional(Expectation{found->hashing}) : std::nullopt;
  }
  if (keys() < kKeysForCount || candidates_.empty()) {
    return std::nullopt;
  }
  const auto same = std::ranges::find(candidates_, expected.hashing, &Candidate::hashing);
  const Candidate& best = same == candidates_.end() ? candidates_.front() : *same;
  return Expectation{best.hashing, best.counts.largest()};
}

std::optional<Diagnosis> Evidence::takeDiagnosis(Expectation expected) {
  if (std::exchange(diagnosedKeys_, keys()) == keys() || !beatsChance(keys(), expected.partitions)) {
    return std::nullopt;
  }
  const std::optional<Expectation> found = fit(expected);
  if (!found && !candidates_.empty() && !wholeKeyFits_) {
    return std::nullopt;
  }
  const std::string_view name = expected.hashing.partitioner->name;
  Diagnosis diagnosis;
  if (found && found->hashing.window != 0 && found->hashing != expected.hashing) {
    diagnosis.cause = fmt::format("fit {} over {}: if that is meant, give the topic that hashedPart",
                                  found->hashing.partitioner->name,
                                  keys::describe(roles::windowedParts()[found->hashing.window - 1]));
  } else if (wholeKeyFits_) {
    diagnosis.cause = fmt::format("fit {} over the whole key, but this topic hashes only a part", name);
  } else if (!found) {
    diagnosis.cause =
        "fit no known hash: it ignores keys, picks partitions itself or hashes a part, or several programs have this "
        "id";
  } else if (found->hashing == expected.hashing) {
    diagnosis.cause =
        fmt::format("fit {} over {} partitions, not {}: it has missed a resize, so restart it, or drop its fixed count",
                    name, found->partitions, expected.partitions);
  } else {
    std::vector<const Partitioner*> fitting;
    for (const Candidate& one : candidates_) {
      if (one.hashing.window == 0 && (one.fitsRightCount || found->partitions != 0)) {
        fitting.push_back(one.hashing.partitioner);
        diagnosis.partitioners.emplace_back(fitting.back()->name);
      }
    }
    diagnosis.cause = describeFit(fitting, *expected.hashing.partitioner);
  }
  return diagnosis;
}

}  // namespace keyroute::kafka
