#include <keyroute/evidence/analysis/detail/hash_cache.hpp>

#include <algorithm>

#include <keyroute/clients/batch/batch.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/evidence/analysis/detail/long_keys.hpp>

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

std::vector<batch::Slice> HashCache::slicesOf(std::size_t stripe) {
  const Stripe& keys = tally_.stripes[stripe];
  std::vector<batch::Slice>& parts = stripes_[stripe].parts;
  if (part_ && parts.empty()) {
    parts = keys.slices();
    for (batch::Slice& slice : parts) {
      const std::string_view part = partOfStored(part_, keys.keyBytes().substr(slice.offset, slice.size));
      slice = {static_cast<std::uint32_t>(part.data() - keys.keyBytes().data()),
               static_cast<std::uint32_t>(part.size())};
    }
  }
  return part_ ? parts : keys.slices();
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
    const std::vector<batch::Slice> slices = slicesOf(stripe);
    const batch::Keys hashed{keys.keyBytes(), slices};
    const auto setMissing = [&](std::size_t index, bool missing) {
      hashes.missing.resize(keys.size());
      hashes.missing[index] = missing;
    };
    for (const std::size_t index : batch::hashKeys(hash, hashed, hashes.values)) {
      setMissing(index, true);
    }
    for (std::size_t index = 0; index < slices.size(); ++index) {
      if (slices[index].size > partition::kIggyKeyBytes && isAbridged(hashed[index])) {
        const std::optional<std::uint32_t> value = hashStored(hash, hashed[index], 1);
        hashes.values[index] = value.value_or(0);
        setMissing(index, !value);
      }
    }
  }
  return hashes;
}

std::vector<std::uint32_t> HashCache::place(std::size_t stripe, partition::Formula formula, std::uint32_t partitions) {
  if (formula.hash == partition::KeyHash::Sha1) {  // It is too wide to cache.
    const std::vector<batch::Slice> slices = slicesOf(stripe);
    const batch::Keys keys{tally_.stripes[stripe].keyBytes(), slices};
    std::vector<std::uint32_t> placed(keys.size());
    for (std::size_t index = 0; index < keys.size(); ++index) {
      placed[index] = hashStored(formula.hash, keys[index], partitions).value_or(batch::kNoPartition);
    }
    return placed;
  }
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
  std::vector<partition::Formula> formulas = knownFormulas();
  std::erase_if(formulas, [](partition::Formula each) { return each.hash == partition::KeyHash::Sha1; });
  const std::size_t all = formulas.size() * kStripes;
  for (std::size_t keys = 0; keys < kKeysPerCall && warmed_ < all; ++warmed_) {
    keys += hashesOf(warmed_ % kStripes, formulas[warmed_ / kStripes].hash).values.size();
  }
  return warmed_ < all;
}

}  // namespace keyroute::analysis::detail
