#include <keyroute/evidence/count/generated.hpp>

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include <keyroute/clients/batch/keys.hpp>

namespace keyroute::analysis {

Result<dump::Summary> countGenerated(Census& census, const generate::KeySpec& spec,
                                     std::optional<std::uint64_t> records, const dump::KeyEncoder& encodeKey) {
  constexpr std::uint64_t kBatch = 256;
  Result<generate::KeyGenerator> generator = generate::KeyGenerator::create(spec);
  KEYROUTE_RETURN_IF_ERROR(generator);
  const std::uint64_t usual = spec.keys * (spec.kind == generate::KeyKind::Zipf ? 10 : 1);
  const std::uint64_t total = records.value_or(std::min(usual, limits::kGeneratedRecords));
  batch::KeyBatch keys;
  std::vector<dump::Record> batch;
  for (std::uint64_t made = 0; made < total; made += batch.size()) {
    keys.clear();
    batch.resize(static_cast<std::size_t>(std::min(kBatch, total - made)));
    while (keys.size() < batch.size()) {
      const std::string_view text = generator->next();
      const Result<std::string> encoded = encodeKey ? encodeKey(text) : std::string();
      KEYROUTE_RETURN_IF_ERROR(encoded);
      keys.add(encodeKey ? *encoded : text);
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i].key = keys.keys()[i];
    }
    census.add(batch);
  }
  return dump::Summary{.source = fmt::format("generated {} keys", generate::kindName(spec.kind)), .records = total};
}

}  // namespace keyroute::analysis
