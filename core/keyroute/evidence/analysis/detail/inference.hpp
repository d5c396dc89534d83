#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <keyroute/clients/fit/fit.hpp>
#include <keyroute/evidence/analysis/detail/agenda.hpp>
#include <keyroute/evidence/analysis/detail/hash_cache.hpp>
#include <keyroute/evidence/analysis/detail/log_order.hpp>

namespace keyroute::analysis::detail {

/// The copies that one set of hashes fits, and no other.
struct Overlap {
  std::uint64_t records = 0;
  std::uint64_t keys = 0;
  Period period;
  std::uint32_t lowest = kUnknownPartition;  ///< Of their partitions.
  std::uint32_t highest = 0;
};

/// What the keys say of their hashes. The empty key takes no part, since clients differ on hashing it.
struct Evidence {
  fit::Model model;
  /// By the bits of `Copy::fits`, so the first holds what nothing explains.
  std::vector<Overlap> overlaps;
  std::optional<KeyFormatHint> keyFormatHint;
  std::optional<partition::System> system;
  std::optional<HashedPart> hashedPart;
  std::optional<std::uint64_t> distinctParts;  ///< With `hashedPart`: how many the sampled keys have.
  std::vector<fit::PlacedKey> sample;          ///< Of the keys, or of their hashed parts.
};

/// Fits the model to a sample of the keys, and holds the result against all of them. Keys that it leaves unexplained
/// then join the sample, which is how a small minority comes to light.
class Inference {
 public:
  Inference(Agenda& agenda, Tally& tally, HashCache& hashes, const LogOrder& order)
      : agenda_(agenda), tally_(tally), hashes_(hashes), order_(order) {}

  void schedule(fit::Scope scope);
  /// Complete once the scheduled tasks have run.
  [[nodiscard]] const Evidence& evidence() const { return evidence_; }

 private:
  using Sample = std::vector<fit::PlacedKey>;

  /// Takes about so many of the keys that have a copy which no hash fits yet.
  void scheduleSample(std::size_t keys, std::function<void(Sample)> then);
  /// Its keys give Maxwell away, so on a known count even one database will do. True if it placed the sample.
  bool fitMaxwell();
  /// For when no hash fits most of the whole keys.
  void scheduleParts(const Sample& keys);
  /// For when a deserializer has turned the hashed bytes into text.
  void scheduleKeyFormats();
  void scheduleMarking(int roundsLeft);
  void mark(std::size_t index, KeyTable& table);

  Agenda& agenda_;
  Tally& tally_;
  HashCache& hashes_;
  const LogOrder& order_;
  fit::Scope scope_;
  Evidence evidence_;
  std::size_t unexplainedKeys_ = 0;
};

/// False for the empty key, and for a copy whose partition is not known.
[[nodiscard]] inline bool isEvidence(const KeyView& key, const Copy& copy) {
  return !key.bytes.empty() && copy.partition != kUnknownPartition;
}

}  // namespace keyroute::analysis::detail
