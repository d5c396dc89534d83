#include <keyroute/hosts/kafka/diagnosis.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/name_index.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/partition/placement.hpp>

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
    odds *= std::max(partitions - 1, 2U);
  }
  return keys >= kFewestKeys && odds >= kOddsAgainstChance;
}

void addOnce(std::vector<std::string>& list, std::string_view item) {
  if (std::ranges::count(list, item) == 0) {
    list.emplace_back(item);
  }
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
    addOnce(hashes, partition::hashName(one->formula.hash));
    addOnce(clients, byDefault ? one->client : one->name);
    if (const Partitioner* const setting = partition::settingToMatch(*one, expected.formula)) {
      addOnce(mends, fmt::format("in {}, use {}", one->client, setting->setting));
    }
  }
  if (mends.empty()) {
    mends.emplace_back("it needs a custom partitioner");
  }
  return fmt::format("fit {} ({} {}), not {}: {}", listInWords(hashes, "or"), byDefault ? "the default of" : "as in",
                     listInWords(clients), expected.name, fmt::join(mends, "; "));
}

}  // namespace

Evidence::Evidence(Expectation expected) : expected_(expected) {
  for (const Partitioner& candidate : partition::allPartitioners()) {
    if (candidate.system == partition::System::Kafka && candidate.formula.computable()) {
      fitting_.push_back(&candidate);
    }
  }
}

bool Evidence::full() const { return seen_.size() == kKeysOfEvidence; }

void Evidence::add(std::string_view key, std::string_view hashedPart, std::uint32_t partition,
                   std::span<const std::uint32_t> otherCounts) {
  // Clients differ on whether an empty key is hashed at all, which says nothing of their hash.
  if (full() || key.empty() || std::ranges::count(seen_, tableHash(hashedPart)) != 0) {
    return;
  }
  seen_.push_back(tableHash(hashedPart));
  const auto fits = [&](const Partitioner* candidate, std::string_view bytes) {
    const auto over = [&](std::uint32_t count) {
      return partition::place(*candidate, bytes, count).partition() == partition;
    };
    return over(expected_.partitions) || std::ranges::any_of(otherCounts, over);
  };
  std::erase_if(fitting_, [&](const Partitioner* candidate) { return !fits(candidate, hashedPart); });
  wholeKeyFits_ = wholeKeyFits_ && fits(expected_.partitioner, key);
  const std::uint32_t dividend = partition::dividend(expected_.partitioner->formula.reduction,
                                                     partition::place(*expected_.partitioner, hashedPart, 1).hash);
  commonDivisor_ = dividend < partition ? 1 : std::gcd(commonDivisor_, dividend - partition);
  highestPartition_ = std::max(highestPartition_, partition);
}

std::optional<Diagnosis> Evidence::takeDiagnosis() {
  if (std::exchange(diagnosedKeys_, seen_.size()) == seen_.size() || !beatsChance(seen_.size(), expected_.partitions)) {
    return std::nullopt;
  }
  const std::string_view expected = expected_.partitioner->name;
  Diagnosis diagnosis;
  if (!fitting_.empty()) {
    for (const Partitioner* one : fitting_) {
      diagnosis.partitioners.emplace_back(one->name);
    }
    diagnosis.cause = describeFit(fitting_, *expected_.partitioner);
  } else if (wholeKeyFits_) {
    diagnosis.cause = fmt::format("fit {} over the whole key, but this topic hashes only a part", expected);
  } else if (commonDivisor_ > std::max(highestPartition_, 1U)) {
    if (seen_.size() < kKeysForCount) {
      return std::nullopt;
    }
    diagnosis.otherCount = commonDivisor_;
    diagnosis.cause = fmt::format(
        "fit {} over {} partitions, not {}: {}", expected, commonDivisor_, expected_.partitions,
        commonDivisor_ < expected_.partitions ? "it has missed a resize, so restart it, or drop its fixed count"
                                              : "the topic seems to have grown, and is not judged until that is known");
  } else {
    diagnosis.cause =
        "fit no known hash: it ignores keys, picks partitions itself or hashes a part, or several programs have this "
        "id";
  }
  return diagnosis;
}

}  // namespace keyroute::kafka
