#include <keyroute/evidence/analysis/detail/hash_cache.hpp>

#include <algorithm>

#include <keyroute/clients/batch/batch.hpp>
#include <keyroute/clients/partition/partitioner.hpp>

namespace keyroute::analysis::detail {
namespace {

bool allAscii(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](char byte) { return static_cast<unsigned char>(byte) > 0x7f; });
}

}  // namespace

partition::KeyHash asciiTwin(partition::KeyHash hash) {
  using enum partition::KeyHash;
  if (hash == JavaString || hash == JavaStringSignedBytes) {
    return JavaStringUnsignedBytes;
  }
  return hash == Crc32OfCharacterCount ? Crc32 : hash;
}

std::vector<partition::Formula> knownFormulas() {
  std::vector<partition::Formula> formulas;
  for (const partition::Partitioner& partitioner : partition::allPartitioners()) {
    if (partitioner.formula.computable() && std::ranges::find(formulas, partitioner.formula) == formulas.end()) {
      formulas.push_back(partitioner.formula);
    }
  }
  return formulas;
}

const HashCache::Hashes& HashCache::hashesOf(std::size_t stripe, partition::KeyHash hash) {
  const Stripe& keys = tally_.stripes[stripe];
  StripeHashes& cached = stripes_[stripe];
  if (asciiTwin(hash) != hash) {
    if (!cached.isAscii) {
      cached.isAscii = allAscii(keys.keyBytes());
    }
    hash = *cached.isAscii ? asciiTwin(hash) : hash;
  }
  const auto [entry, isNew] = cached.byHash.try_emplace(hash);
  Hashes& hashes = entry->second;
  if (isNew) {
    hashes.values.resize(keys.size());
    for (const std::size_t index : batch::hashKeys(hash, {keys.keyBytes(), keys.slices()}, hashes.values)) {
      hashes.missing.resize(keys.size());
      hashes.missing[index] = true;
    }
  }
  return hashes;
}

std::vector<std::uint32_t> HashCache::place(std::size_t stripe, partition::Formula formula, std::uint32_t partitions) {
  const Hashes& hashes = hashesOf(stripe, formula.hash);
  std::vector<std::uint32_t> placed(hashes.values.size());
  batch::reduceHashes(formula.reduction, hashes.values, partitions, placed);
  for (std::size_t i = 0; i < hashes.missing.size(); ++i) {
    placed[i] = hashes.missing[i] ? batch::kNoPartition : placed[i];
  }
  return placed;
}

bool HashCache::warm() {
  constexpr std::size_t kKeysPerCall = 8192;
  const std::vector<partition::Formula> formulas = knownFormulas();
  const std::size_t all = formulas.size() * kStripes;
  for (std::size_t keys = 0; keys < kKeysPerCall && warmed_ < all; ++warmed_) {
    keys += hashesOf(warmed_ % kStripes, formulas[warmed_ / kStripes].hash).values.size();
  }
  return warmed_ < all;
}

}  // namespace keyroute::analysis::detail
