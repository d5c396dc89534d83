#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <keyroute/evidence/analysis/detail/agenda.hpp>
#include <keyroute/evidence/analysis/detail/hash_cache.hpp>
#include <keyroute/evidence/analysis/detail/search.hpp>

namespace keyroute::analysis::detail {

/// One for each bit of `Stay::fits`.
inline constexpr std::size_t kMostProducers = 8;

/// The stays that one set of producers fits, and no other.
struct Overlap {
  std::uint64_t records = 0;
  std::uint64_t stays = 0;
  Period period;
  std::uint32_t lowest = kUnknownPartition;  ///< Of their partitions.
  std::uint32_t highest = 0;
};

/// What the keys say of their producers. The empty key takes no part, since clients differ on hashing it.
struct Evidence {
  struct Found {
    Fit fit;
    std::uint64_t keys = 0;
  };

  std::vector<Found> found;
  /// By the bits of `Stay::fits`, so the first holds what nothing explains.
  std::array<Overlap, std::size_t{1} << kMostProducers> overlaps;
  std::optional<KeyFormatHint> keyFormatHint;
  std::optional<partition::System> system;
  std::optional<HashedPart> hashedPart;
  std::optional<std::uint64_t> distinctParts;  ///< With `hashedPart`: how many the sampled keys have.
  std::vector<Vote> sample;                    ///< A few keys, or their hashed parts.
  bool followsKeyNumbers = false;
};

/// Finds producers one after another. Each round searches a sample of the keys that are still unexplained, which is
/// how a small minority comes to light, and then checks what it found against every key.
class Inference {
 public:
  Inference(Agenda& agenda, Tally& tally, HashCache& hashes) : agenda_(agenda), tally_(tally), hashes_(hashes) {}

  /// `keysRepeat`: most keys have several records.
  void schedule(Scope scope, bool keysRepeat);
  /// Complete once the scheduled tasks have run.
  [[nodiscard]] const Evidence& evidence() const { return evidence_; }

 private:
  void scheduleRound();
  void collectVotes(Stripe& stripe);
  void scheduleSearch(std::vector<Vote> votes, Scope scope, std::function<void(const Search&)> onScanned);
  void onFirstSearch(std::optional<Fit> fit);
  void accept(Fit fit);
  [[nodiscard]] Edge edgeOfUnexplained() const;
  /// For when no hash fits most of the whole keys. `whole` is the best that does fit some.
  void scheduleParts(std::optional<Fit> whole);
  void adoptPart(const HashedPart& part);
  /// Formulas that tie on a sample may still differ on a rare key.
  void scheduleTieBreak();
  void scheduleMarking();
  void mark(std::size_t index, Stripe& stripe);
  /// For when a deserializer has turned the hashed bytes into text.
  void scheduleKeyFormats();

  Agenda& agenda_;
  Tally& tally_;
  HashCache& hashes_;
  Scope scope_;
  bool keysRepeat_ = false;
  Evidence evidence_;
  std::vector<Vote> votes_;
  std::size_t unexplainedKeys_ = 0;
  std::size_t keysPassed_ = 0;
};

}  // namespace keyroute::analysis::detail
