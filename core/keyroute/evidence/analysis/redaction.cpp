#include <keyroute/evidence/analysis/redaction.hpp>

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <keyroute/evidence/analysis/detail/label_safety.hpp>

namespace keyroute::analysis {

void numberKeys(Report& report) {
  std::map<std::string, std::size_t> numbers;
  const auto number = [&](std::string& key) {
    key = fmt::format("key {}", numbers.try_emplace(key, numbers.size() + 1).first->second);
  };
  for (std::vector<KeyCount>* list : {&report.hotKeys, &report.splitKeys}) {
    for (KeyCount& count : *list) {
      number(count.key);
    }
  }
  for (Skew* skew : {&report.recordSkew, &report.byteSkew}) {
    if (skew->hottest) {
      number(skew->hottest->key);
    }
  }
  if (auto& keys = report.logicalKeys) {
    // The registry's prefix stays, since the finding names its schema ids.
    constexpr std::size_t kFramingBytes = 5;
    const std::size_t kept = keys->cause == EncodingCause::SchemaId ? kFramingBytes : 0;
    keys->before = keys->before.substr(0, kept) + "key";
    keys->after = keys->after.substr(0, kept) + "key";
  }
  // Why a row broke may quote it.
  for (dump::BrokenRow& row : report.input.firstBrokenRows) {
    row.why = "not shown";
  }
}

Renamings numberDoubtfulWriters(Report& report) {
  // A service writes many keys. A `source` that goes with one, on a partition or two, is more likely that key's device.
  constexpr std::uint32_t kSightingsOfOneKey = 2;
  LabelledWriters& attribution = report.attribution;
  Renamings renamings;
  for (Writer& writer : attribution.writers) {
    if (!attribution.by.header || !writer.name) {
      continue;
    }
    const bool mayBeKey = (writer.sampledKeys > 0 && writer.sampledKeys <= kSightingsOfOneKey) ||
                          std::ranges::count(report.hotKeys, *writer.name, &KeyCount::key) > 0;
    if (mayBeKey || !detail::namesService(*attribution.by.header)) {
      // Without its producer ids, which the sentences keep.
      std::string before = nameWriter(attribution, {writer.name});
      writer.name = fmt::format("value {}", renamings.size() + 1);
      renamings.emplace_back(std::move(before), nameWriter(attribution, {writer.name}));
    }
  }
  return renamings;
}

}  // namespace keyroute::analysis
