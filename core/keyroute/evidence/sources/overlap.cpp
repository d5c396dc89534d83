#include <keyroute/evidence/sources/overlap.hpp>

#include <algorithm>
#include <utility>

#include <keyroute/base/numbers.hpp>

namespace keyroute::sources {

void Overlap::nextSource(bool isLast) {
  isLast_ = isLast;
  for (auto& [partition, seen] : partitions_) {
    std::vector<Run> runs = std::exchange(seen.current, {});
    runs.insert(runs.end(), seen.earlier.begin(), seen.earlier.end());
    std::ranges::sort(runs, {}, &Run::first);
    seen.earlier.clear();
    for (const Run& run : runs) {
      if (!seen.earlier.empty() && run.first <= seen.earlier.back().last) {
        seen.earlier.back().last = std::max(seen.earlier.back().last, run.last);
      } else {
        seen.earlier.push_back(run);
      }
    }
    seen.earlierLacksOffsets = seen.earlierLacksOffsets || seen.currentLacksOffsets;
  }
}

bool Overlap::isRepeat(Seen& seen, std::optional<std::int64_t> offset) {
  unsure_ = unsure_ || seen.earlierLacksOffsets || (!offset && !seen.earlier.empty());
  if (!offset) {
    seen.currentLacksOffsets = true;
    return false;
  }
  const auto run = std::ranges::lower_bound(seen.earlier, *offset, {}, &Run::last);
  if (run != seen.earlier.end() && run->first <= *offset) {
    return true;
  }
  if (isLast_) {
    return false;
  }
  if (!seen.current.empty() && *offset > seen.current.back().last && *offset - 1 == seen.current.back().last) {
    seen.current.back().last = *offset;
  } else {
    seen.current.push_back({*offset, *offset});
  }
  return false;
}

std::span<const dump::Record> Overlap::fresh(std::span<const dump::Record> records) {
  if (isLast_ && partitions_.empty()) {
    return records;
  }
  kept_.clear();
  for (const dump::Record& record : records) {
    if (record.partition && isRepeat(partitions_[*record.partition], record.offset)) {
      ++repeats_;
    } else {
      kept_.push_back(record);
    }
  }
  return kept_;
}

Findings Overlap::remarks() const {
  Findings found;
  if (repeats_ > 0) {
    found.push_back({Severity::Note, "records-repeated",
                     counted(repeats_, "record has", "records have") +
                         " the partition and offset of one in an earlier source, and count only once"});
  }
  if (unsure_) {
    found.push_back({Severity::Warning, "sources-may-overlap",
                     "Several sources hold the same partition, and one has no offsets, so records may be counted twice",
                     "give each partition once, or capture the offsets too"});
  }
  return found;
}

}  // namespace keyroute::sources
