#include <keyroute/evidence/analysis/detail/deletions.hpp>

namespace keyroute::analysis::detail {
namespace {

/// Fewer would be no sample worth having, whatever the budget.
constexpr std::size_t kFewestDeletions = 1024;

std::uint32_t deletionSlot(Fingerprint key, std::uint32_t partition) { return key.slot() + (partition * 0x9e3779b9U); }

}  // namespace

void Deletions::allow(std::size_t bytes) {
  most_ = std::max(kFewestDeletions, entries_.size() + (bytes / kEntryBytes));
}

std::uint32_t Deletions::positionOf(Fingerprint key, std::uint32_t partition) const {
  return index_.find(deletionSlot(key, partition),
                     [&](std::uint32_t at) { return entries_[at].key == key && entries_[at].partition == partition; });
}

const Deletions::Entry* Deletions::find(Fingerprint key, std::uint32_t partition) const {
  const std::uint32_t at = positionOf(key, partition);
  return at != SlotTable::kNone ? &entries_[at] : nullptr;
}

void Deletions::note(const dump::Record& record, Fingerprint key, std::uint32_t partition) {
  tombstones_ += record.tombstone ? 1 : 0;
  std::uint32_t at = positionOf(key, partition);
  if (at == SlotTable::kNone) {
    if (record.tombstone && entries_.size() >= most_) {
      halveSample();
    }
    if (!record.tombstone || key.lot() >= sampledLots_) {
      return;
    }
    at = static_cast<std::uint32_t>(entries_.size());
    index_.insert(deletionSlot(key, partition), at);
    entries_.push_back({.key = key, .partition = partition});
  }
  Entry& entry = entries_[at];
  entry.tombstones += record.tombstone ? 1 : 0;
  const std::int64_t offset = record.offset.value_or(kUnknown);
  if (record.offset && offset < entry.offset) {
    return;
  }
  entry.overwritten = !record.tombstone;
  entry.offset = offset;
  if (record.tombstone) {
    entry.timeMs = record.timeMs.value_or(kUnknown);
  }
}

void Deletions::halveSample() {
  sampledLots_ /= 2;
  std::erase_if(entries_, [&](const Entry& entry) { return entry.key.lot() >= sampledLots_; });
  index_.clear();
  for (std::uint32_t at = 0; at < entries_.size(); ++at) {
    index_.insert(deletionSlot(entries_[at].key, entries_[at].partition), at);
  }
}

}  // namespace keyroute::analysis::detail
