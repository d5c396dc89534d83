#include <keyroute/evidence/analysis/detail/hash_cache.hpp>

#include <keyroute/base/words.hpp>
#include <keyroute/clients/batch/batch.hpp>
#include <keyroute/clients/fit/fit.hpp>
#include <keyroute/clients/fit/long_keys.hpp>
#include <keyroute/clients/partition/placement.hpp>

namespace keyroute::analysis::detail {

bool HashCache::isAscii(std::size_t table) {
  std::optional<bool>& known = tables_[table].isAscii;
  return known ? *known : known.emplace(keyroute::isAscii(tally_.tables[table].keyBytes()));
}

std::vector<batch::Slice> HashCache::slicesOf(std::size_t table) {
  const KeyTable& keys = tally_.tables[table];
  std::vector<batch::Slice>& parts = tables_[table].parts;
  if (part_ && parts.empty()) {
    parts = keys.slices();
    for (batch::Slice& slice : parts) {
      const std::string_view part = fit::partOfStored(part_, keys.keyBytes().substr(slice.offset, slice.size));
      slice = {static_cast<std::uint32_t>(part.data() - keys.keyBytes().data()),
               static_cast<std::uint32_t>(part.size())};
    }
  }
  return part_ ? parts : keys.slices();
}

const HashCache::Hashes& HashCache::hashesOf(std::size_t table, partition::KeyHash hash) {
  const KeyTable& keys = tally_.tables[table];
  TableHashes& cached = tables_[table];
  hash = fit::asciiTwin(hash) != hash && isAscii(table) ? fit::asciiTwin(hash) : hash;
  const auto [entry, isNew] = cached.byHash.try_emplace(hash);
  Hashes& hashes = entry->second;
  if (isNew) {
    hashes.values.resize(keys.size());
    const std::vector<batch::Slice> slices = slicesOf(table);
    const batch::Keys hashed{keys.keyBytes(), slices};
    const auto setMissing = [&](std::size_t index, bool missing) {
      hashes.missing.resize(keys.size());
      hashes.missing[index] = missing;
    };
    for (const std::size_t index : batch::hashKeys(hash, hashed, hashes.values)) {
      setMissing(index, true);
    }
    for (std::size_t index = 0; index < slices.size(); ++index) {
      if (slices[index].size > partition::kIggyKeyBytes && fit::isAbridged(hashed[index])) {
        const std::optional<std::uint32_t> value = fit::hashStored(hash, hashed[index], 1);
        hashes.values[index] = value.value_or(0);
        setMissing(index, !value);
      }
    }
  }
  return hashes;
}

std::vector<std::uint32_t> HashCache::place(std::size_t table, partition::Formula formula, std::uint32_t partitions) {
  if (formula.hash == partition::KeyHash::Sha1) {  // It is too wide to cache.
    const std::vector<batch::Slice> slices = slicesOf(table);
    const batch::Keys keys{tally_.tables[table].keyBytes(), slices};
    std::vector<std::uint32_t> placed(keys.size());
    for (std::size_t index = 0; index < keys.size(); ++index) {
      placed[index] = fit::hashStored(formula.hash, keys[index], partitions).value_or(batch::kNoPartition);
    }
    return placed;
  }
  const Hashes& hashes = hashesOf(table, formula.hash);
  std::vector<std::uint32_t> placed(hashes.values.size());
  batch::reduceHashes(formula.reduction, hashes.values, partitions, placed);
  for (std::size_t i = 0; i < hashes.missing.size(); ++i) {
    placed[i] = hashes.missing[i] ? batch::kNoPartition : placed[i];
  }
  return placed;
}

bool HashCache::warm() {
  constexpr std::size_t kKeysPerCall = 8192;
  std::vector<partition::Formula> formulas = fit::knownFormulas();
  std::erase_if(formulas, [](partition::Formula each) { return each.hash == partition::KeyHash::Sha1; });
  const std::size_t all = formulas.size() * kKeyTables;
  for (std::size_t keys = 0; keys < kKeysPerCall && warmed_ < all; ++warmed_) {
    keys += hashesOf(warmed_ % kKeyTables, formulas[warmed_ / kKeyTables].hash).values.size();
  }
  return warmed_ < all;
}

}  // namespace keyroute::analysis::detail
