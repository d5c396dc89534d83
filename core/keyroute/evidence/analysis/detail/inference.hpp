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
  std::uint32_t lowestUnexplained = kUnknownPartition;
  std::uint32_t highestUnexplained = 0;
  std::optional<KeyFormatHint> keyFormatHint;
};

/// Finds producers one after another. Each round searches a sample of the keys that are still unexplained, which is
/// how a small minority comes to light, and then checks what it found against every key.
class Inference {
 public:
  Inference(Agenda& agenda, Tally& tally, HashCache& hashes) : agenda_(agenda), tally_(tally), hashes_(hashes) {}

  void schedule(CountBounds bounds);
  /// Complete once the scheduled tasks have run.
  [[nodiscard]] const Evidence& evidence() const { return evidence_; }

 private:
  void scheduleRound();
  void collectVotes(Stripe& stripe);
  void scheduleSearch(std::vector<Vote> votes, std::function<void(std::optional<Fit>)> onResult);
  /// Formulas that tie on a sample may still differ on a rare key.
  void scheduleTieBreak();
  void scheduleMarking();
  void mark(std::size_t index, Stripe& stripe);
  /// For when a deserializer has turned the hashed bytes into text.
  void scheduleKeyFormats();

  Agenda& agenda_;
  Tally& tally_;
  HashCache& hashes_;
  CountBounds bounds_;
  Evidence evidence_;
  std::vector<Vote> votes_;
  std::size_t unexplainedKeys_ = 0;
  std::size_t keysPassed_ = 0;
};

}  // namespace keyroute::analysis::detail
