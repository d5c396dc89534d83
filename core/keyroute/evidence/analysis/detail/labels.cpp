#include <keyroute/evidence/analysis/detail/labels.hpp>

#include <algorithm>
#include <bit>
#include <utility>

#include <keyroute/evidence/analysis/detail/label_safety.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::analysis::detail {
namespace {

/// The values of one label share this many sampled keys, so that memory does not grow with their number.
constexpr std::size_t kSightingsPerLabel = 8192;
/// Enough to name a hash beyond chance on any count but two.
constexpr std::size_t kFewestSightings = 16;
constexpr std::size_t kMeanSampledKeyBytes = 256;
constexpr std::size_t kProducerIdsPerValue = 32;
/// A header that nobody asked for, with more values than this, names requests or users and not services.
constexpr std::size_t kMostUnaskedValues = 256;
/// Past this many, header names are data themselves.
constexpr std::size_t kMostHeaderNames = 1024;

void noteProducerId(LabelValue& value, std::int64_t id) {
  if (value.hasMoreProducerIds || std::ranges::find(value.producerIds, id) != value.producerIds.end()) {
    return;
  }
  value.hasMoreProducerIds = value.producerIds.size() == kProducerIdsPerValue;
  if (!value.hasMoreProducerIds) {
    value.producerIds.push_back(id);
  }
}

LabelValue* abandon(LabelTally& tally, LabelTally::State why) {
  tally = {.label = std::move(tally.label), .state = why};
  return nullptr;
}

}  // namespace

void SightingSample::keep(const Sighting& sighting) {
  const auto at = std::ranges::lower_bound(lots_, sighting.lot);
  if (at == lots_.end() || *at != sighting.lot) {
    kept_.insert(kept_.begin() + (at - lots_.begin()), {std::string(sighting.key), sighting.partition});
    lots_.insert(at, sighting.lot);
    keyBytes_ += sighting.key.size();
    limitTo(most_);
  }
}

void SightingSample::limitTo(std::size_t most) {
  most_ = std::min(most_, most);
  while (kept_.size() > most_ || keyBytes_ > most_ * kMeanSampledKeyBytes) {
    bound_ = lots_.back();
    keyBytes_ -= kept_.back().key.size();
    lots_.pop_back();
    kept_.pop_back();
  }
  if (kept_.capacity() > 2 * most_) {
    kept_.shrink_to_fit();
    lots_.shrink_to_fit();
  }
}

void Labels::open(Label label) {
  tallies_.push_back({.label = std::move(label), .unlabelled = everyone_});
  latestId_.reset();
}

void Labels::meet(std::string_view header) {
  if (headersMetCount_ == kMostHeaderNames || headersMet_.find(header) != nullptr) {
    return;
  }
  headersMet_.insert(header, 0);
  ++headersMetCount_;
  const auto usable =
      static_cast<std::size_t>(std::ranges::count(tallies_, LabelTally::State::Usable, &LabelTally::state));
  // A header that names a service is worth a place even behind many that do not.
  const std::size_t room = limits::kCandidateHeaders / (namesService(header) ? 1 : 2);
  const bool wanted = chosen_
                          ? chosen_->header == header
                          : usable <= room && isSafeToShow(header) && !namesCredential(header) && !namesPerson(header);
  if (wanted) {
    open({std::string(header)});
  }
}

LabelValue* Labels::valueOf(LabelTally& tally, std::string_view name) {
  if (tally.latest < tally.values.size() && tally.values[tally.latest].name == name) {
    return &tally.values[tally.latest];
  }
  if (const std::uint32_t* const known = tally.index.find(name)) {
    tally.latest = *known;
    return &tally.values[*known];
  }
  const bool isHeader = tally.label.header.has_value();
  if (isHeader && !isSafeToShow(name)) {
    return abandon(tally, LabelTally::State::LooksSecret);
  }
  if (isHeader && !chosen_ && tally.values.size() == kMostUnaskedValues) {
    return abandon(tally, LabelTally::State::TooManyValues);
  }
  if (tally.values.size() == limits::kWriters) {
    return nullptr;
  }
  tally.latest = tally.values.size();
  tally.index.insert(name, static_cast<std::uint32_t>(tally.latest));
  tally.values.push_back({std::string(name)});
  const std::size_t share = std::max(kFewestSightings, kSightingsPerLabel / std::bit_ceil(tally.values.size()));
  // The share halves each time that the values pass a power of two.
  for (LabelValue& value : std::span(tally.values).subspan(std::has_single_bit(tally.latest) ? 0 : tally.latest)) {
    value.sample.limitTo(share);
  }
  return &tally.values.back();
}

void Labels::addToTallies(const dump::Record& record, const Sighting* sighting) {
  if (tallies_.empty()) {
    open({});
  }
  for (const dump::Header& header : record.headers) {
    meet(header.name);
  }
  LabelTally& ids = tallies_.front();
  if (record.producerId && record.producerId != latestId_) {
    latestId_ = record.producerId;
    latestIdValue_ = valueOf(ids, std::to_string(*latestId_));
  }
  if (LabelValue* const value = record.producerId ? latestIdValue_ : &ids.unlabelled) {
    value->count(record, sighting);
  } else {
    ++ids.unlistedRecords;
  }
  for (LabelTally& tally : std::span(tallies_).subspan(1)) {
    if (tally.state != LabelTally::State::Usable) {
      continue;
    }
    // A service that passes headers on adds its own after them.
    const auto header = std::find_if(record.headers.rbegin(), record.headers.rend(),
                                     [&](const dump::Header& each) { return each.name == *tally.label.header; });
    const bool labelled = header != record.headers.rend() && !header->value.empty();
    if (LabelValue* const value = labelled ? valueOf(tally, header->value) : &tally.unlabelled) {
      value->count(record, sighting);
      if (record.producerId) {
        noteProducerId(*value, *record.producerId);
      }
    } else {
      ++tally.unlistedRecords;
    }
  }
}

}  // namespace keyroute::analysis::detail
