#include <keyroute/evidence/analysis/detail/writers.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include <keyroute/base/elementary.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/fit/fit.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/evidence/count/label_safety.hpp>

namespace keyroute::analysis::detail {
namespace {

/// The hashes are proven for the topic already, so only those few are on trial for each writer.
constexpr double kWriterOdds = 10'000;
/// Less again for a writer that is known to hash otherwise than the largest.
constexpr double kStrayOdds = 100;
/// A key or two may have been sent by hand, or placed on a count too brief to show.
constexpr std::uint32_t kFewestMisplaced = 3;
/// Fewer keys may all fit the right hash by chance.
constexpr std::size_t kFewestToClear = 8;
/// A label that reads better wins if it pins this share of the stray records that the best one does.
constexpr double kNearlyAsTelling = 0.8;
/// "The writer without this header" says less than a name does.
constexpr double kWorthOfAbsence = 0.5;

WriterKeys::OfValue keysOfValue(const Report& report, std::span<const Scheme> schemes, const LabelValue& value) {
  WriterKeys::OfValue writer{&value};
  std::vector<fit::PlacedKey> placed;
  std::set<std::pair<std::string_view, std::uint32_t>> parts;
  for (const KeySample::Kept& kept : value.sample.kept()) {
    // Keys that share their hashed part land together, and so are one piece of evidence.
    const std::string_view bytes = report.hashedBytes(kept.key);
    if (report.hashedPart && !parts.emplace(bytes, kept.partition).second) {
      continue;
    }
    placed.push_back({bytes, kept.partition});
    writer.keys.push_back(&kept);
    HashBits& fits = writer.fits.emplace_back();
    for (std::size_t i = 0; i < schemes.size(); ++i) {
      const auto home = partition::place(*schemes[i].partitioner, bytes, schemes[i].partitions).partition();
      fits |= home == kept.partition ? 1U << i : 0;
    }
  }
  const auto others = std::ranges::count_if(writer.fits, [](HashBits fits) { return (fits & 1U) == 0; });
  writer.hashes = fit::chooseAmong(schemes, placed, std::cmp_less(others, kFewestMisplaced) ? kWriterOdds : kStrayOdds);
  std::ranges::sort(writer.hashes);
  return writer;
}

/// The odds that a writer is still there in the newest records of the old partitions, rather than ended by the resize.
double oddsOfStillWriting(const WriterKeys::OfValue& writer, const LogOrder& order, double newRecordsOfEach) {
  constexpr double kQuietPartitions = 0.15;  // With few or uneven keys, so many get next to nothing after a resize.
  const double recordsOfKey = writer.value->sample.hasEveryKey()
                                  ? static_cast<double>(writer.value->records) / static_cast<double>(writer.keys.size())
                                  : 1;
  std::map<std::uint32_t, std::pair<double, double>> byPartition;  // Its records, and its last position.
  for (const KeySample::Kept* key : writer.keys) {
    auto& [records, last] = byPartition.try_emplace(key->partition, 0, order.positionOf(*key)).first->second;
    records += recordsOfKey;
    last = std::max(last, order.positionOf(*key));
  }
  const double tail = std::max(1.0, newRecordsOfEach / 2);
  const double ifEnded = kQuietPartitions + ((1 - kQuietPartitions) * exponential(-newRecordsOfEach / 2));
  double odds = 0;
  for (const auto& [partition, own] : byPartition) {
    const Span log = order.whole(partition);
    // No writer is sure to be there, since it may pause.
    const double inTail = (1 - kQuietPartitions) * (1 - exponential(-own.first * tail / (log.length() + 1)));
    odds += log.last - own.second < tail ? -logarithm(ifEnded) : logarithm((1 - inTail) / (1 - (inTail * ifEnded)));
  }
  return odds;
}

/// Whether a writer has stayed on the smaller count `hash`: false if it followed the resize or had ended by then, and
/// unset if its keys do not tell.
std::optional<bool> keepsCount(const Report& report, const LogOrder& order, const WriterKeys::OfValue& writer,
                               std::size_t hash, const Label& label) {
  const FittedHash& older = report.hashes[hash];
  const FittedHash& newer = report.hashes[hash + 1];
  const auto keysOfOnly = [&](std::size_t one) {
    return static_cast<double>(std::ranges::count(writer.fits, 1U << one));
  };
  const bool isStale = older.standing == Standing::StaleCount;
  if (keysOfOnly(hash) == 0 || std::ranges::any_of(writer.hashes, [&](std::size_t each) {
        return each > hash && report.hashes[each].hashesLike(older);
      })) {
    return false;
  }
  if (keysOfOnly(hash) < kFewestMisplaced || keysOfOnly(hash + 1) > 0 || std::ranges::count(writer.hashes, hash) == 0) {
    return std::nullopt;
  }
  if (order.basis() != Order::Offsets) {
    return isStale ? std::optional(true) : std::nullopt;
  }
  // Had it followed, its records would be on the old count as often as the others' are.
  const double own =
      static_cast<double>(writer.value->records) * keysOfOnly(hash) / static_cast<double>(writer.keys.size());
  const double othersOld = std::max(0.0, static_cast<double>(older.onlyRecords) - own) + 1;
  const double againstFollowing = own * logarithm(1 + (static_cast<double>(newer.onlyRecords) / othersOld));
  // A service seldom ends just before a resize. A producer id ends at every restart.
  const double prior = logarithm(kStrayOdds) * (isStale || (label.header && namesService(*label.header)) ? 1 : -1);
  const double stillWriting =
      oddsOfStillWriting(writer, order, newer.share * static_cast<double>(report.keyedRecords()) / newer.partitions);
  if (stillWriting + prior < 0) {
    return stillWriting < -logarithm(kStrayOdds) || prior < 0 ? std::optional(false) : std::nullopt;
  }
  return againstFollowing >= logarithm(isStale ? kStrayOdds : kWriterOdds) ? std::optional(true) : std::nullopt;
}

bool repeatsKey(const WriterKeys::OfValue& writer) {
  // A service writes many keys. A name that goes with one, on a partition or two, is more likely that key's device.
  constexpr std::size_t kCopiesOfOneKey = 2;
  constexpr std::size_t kShortestTellingKey = 4;
  const std::string& name = writer.value->name;
  return writer.value->isKey || (!writer.keys.empty() && writer.value->sample.kept().size() <= kCopiesOfOneKey) ||
         std::ranges::any_of(writer.keys, [&](const KeySample::Kept* each) {
           return each->key.find(name) != std::string::npos ||
                  (each->key.size() >= kShortestTellingKey && name.find(each->key) != std::string::npos);
         });
}

Writer judgeWriter(const Report& report, const LogOrder& order, const WriterKeys::OfValue& keys,
                   const LabelTally& label) {
  const LabelValue& value = *keys.value;
  Writer writer{.name = &value != &label.unlabelled ? std::optional(value.name) : std::nullopt,
                .records = value.records,
                .hashes = keys.hashes,
                .sampledKeys = static_cast<std::uint32_t>(keys.fits.size()),
                .producerIds = value.producerIds,
                .hasMoreProducerIds = value.hasMoreProducerIds,
                .lastMs = value.lastMs};
  writer.repeatsKey = writer.name && label.label.header && repeatsKey(keys);
  std::ranges::sort(writer.producerIds);
  if (!report.current || report.hashes.empty()) {
    return writer;
  }
  HashBits right = 0;
  bool mayKeepCount = false;
  for (std::size_t i = 0; i < report.hashes.size(); ++i) {
    const FittedHash& hash = report.hashes[i];
    const bool isSmaller =
        (hash.standing == Standing::StaleCount || hash.standing == Standing::Outgrown) && i + 1 < report.hashes.size();
    const std::optional<bool> keeps = isSmaller ? keepsCount(report, order, keys, i, label.label) : false;
    right |= (isSmaller ? keeps != true : !hash.isAtFault()) ? 1U << i : 0;
    mayKeepCount = mayKeepCount || !keeps;
  }
  const auto isRight = [&](std::size_t hash) { return (right >> hash & 1U) != 0; };
  writer.misplacedKeys =
      static_cast<std::uint32_t>(std::ranges::count_if(keys.fits, [&](HashBits fits) { return (fits & right) == 0; }));
  const bool usesRight = std::ranges::any_of(writer.hashes, isRight);
  // Where most records fit no hash, and the keys are too few to name each,
  // the one that is named need not be the topic's own.
  const bool mayBeMajority = writer.hashes.empty() && report.unexplainedRecords > report.established().records &&
                             !fit::areEnoughKeys(report.keys, report.partitions);
  if (writer.misplacedKeys >= kFewestMisplaced && !mayBeMajority &&
      !(usesRight && std::ranges::all_of(writer.hashes, isRight))) {
    writer.stray = true;
    writer.partlyStray = usesRight;
    return writer;
  }
  std::erase_if(writer.hashes, std::not_fn(isRight));
  // Half of the keys fit a count of half the size too, but that count never reaches the upper half of the partitions.
  const bool reachesUpperHalf = std::ranges::any_of(keys.keys, [&](const KeySample::Kept* key) {
    return 2 * key->partition >= report.hashes[writer.hashes.empty() ? 0 : writer.hashes.back()].partitions;
  });
  mayKeepCount |= report.unexplainedRecords > 0 && report.established().partitions < report.partitions;
  if (usesRight && writer.misplacedKeys == 0 && !mayKeepCount && keys.fits.size() >= kFewestToClear &&
      (reachesUpperHalf || !report.missingPartitions.empty())) {
    writer.stray = false;
  }
  return writer;
}

/// From the one that reads best.
enum class LabelKind : std::uint8_t { Service, Host, OtherHeader, ProducerId };

LabelKind kindOfLabel(const Label& label) {
  if (!label.header) {
    return LabelKind::ProducerId;
  }
  if (namesService(*label.header)) {
    return LabelKind::Service;
  }
  return namesHost(*label.header) ? LabelKind::Host : LabelKind::OtherHeader;
}

/// About how many misplaced records the label lays at a writer's door.
double pinnedRecords(const LabelledWriters& attribution) {
  const LabelKind kind = kindOfLabel(attribution.by);
  // A service may be half way through a roll-out. Any other label whose values mix hashes just fails to separate.
  const bool partsCount =
      kind == LabelKind::Service &&
      std::ranges::any_of(attribution.writers, [](const Writer& each) { return each.stray == false; });
  double pinned = 0;
  for (const Writer& writer : attribution.writers) {
    // With a handful of keys under each value, any header has some that look stray.
    const bool isShown = kind != LabelKind::OtherHeader || writer.sampledKeys >= 4 * kFewestMisplaced;
    if (writer.stray == true && isShown && (!writer.partlyStray || partsCount)) {
      pinned += static_cast<double>(writer.records) * writer.misplacedKeys / writer.sampledKeys *
                (writer.name ? 1 : kWorthOfAbsence);
    }
  }
  return pinned;
}

/// A header that does not name a service is shown only when it singles out a stray.
const LabelledWriters* chooseLabel(const std::vector<LabelledWriters>& candidates) {
  double most = 0;
  for (const LabelledWriters& candidate : candidates) {
    most = std::max(most, pinnedRecords(candidate));
  }
  const auto rank = [](const LabelledWriters& each) {
    return std::tuple(kindOfLabel(each.by), each.writers.size() == 1, each.writers.size());
  };
  const LabelledWriters* best = nullptr;
  for (const LabelledWriters& candidate : candidates) {
    const LabelKind kind = kindOfLabel(candidate.by);
    const bool tells = most > 0 ? pinnedRecords(candidate) >= kNearlyAsTelling * most
                                : kind == LabelKind::Service || kind == LabelKind::ProducerId;
    // A header that names each key's device names no writer.
    const auto keyNames = static_cast<std::size_t>(std::ranges::count_if(candidate.writers, &Writer::repeatsKey));
    const bool namesKeys = keyNames > kChartedWriters && 2 * keyNames > candidate.writers.size();
    if (tells && !namesKeys && !candidate.writers.empty() && (best == nullptr || rank(candidate) < rank(*best))) {
      best = &candidate;
    }
  }
  return best;
}

/// Of a service that hashes both ways, only the instances that stray are worth naming.
void keepStrayIds(LabelledWriters& attribution, const LabelledWriters& byId) {
  for (Writer& writer : attribution.writers) {
    if (writer.partlyStray) {
      writer.hasMoreProducerIds = false;
      std::erase_if(writer.producerIds, [&](std::int64_t id) {
        const auto found = std::ranges::find(byId.writers, std::optional(std::to_string(id)), &Writer::name);
        return found == byId.writers.end() || found->stray != true;
      });
    }
  }
}

void chartWriters(LabelledWriters& attribution, const LabelTally& tally, const LabelValue& everyone,
                  std::size_t partitions) {
  const bool allArePlaced = partitions <= LabelValue::kChartedPartitions &&
                            std::reduce(everyone.perPartition.begin(), everyone.perPartition.end()) == everyone.records;
  for (const Writer* shown : attribution.toShow(kChartedWriters)) {
    Writer& writer = attribution.writers[static_cast<std::size_t>(shown - attribution.writers.data())];
    const LabelValue& value = writer.name ? tally.values[*tally.index.find(*writer.name)] : tally.unlabelled;
    writer.perSlice = value.times.inSlicesOf(everyone.times);
    if (allArePlaced) {
      writer.perPartition = value.perPartition;
      writer.perPartition.resize(partitions);
    }
  }
}

}  // namespace

WriterKeys::WriterKeys(const Labels& labels, const Report& report) : labels_(labels) {
  const std::vector<Scheme> schemes = collect(report.hashes, &FittedHash::scheme);
  for (const LabelTally& tally : labels.tallies()) {
    std::vector<OfValue>& writers = byLabel_.emplace_back(
        collect(tally.values, [&](const LabelValue& value) { return keysOfValue(report, schemes, value); }));
    if (!tally.values.empty() && tally.unlabelled.records > 0) {
      writers.push_back(keysOfValue(report, schemes, tally.unlabelled));
    }
  }
}

bool WriterKeys::haveLeft(const History& history, std::size_t hash) const {
  constexpr std::size_t kFewestRight =
      5;  // By chance, once in 3,000 for a writer that hashes a fifth of its keys right.
  const History::Range& range = history.rangeOf(hash);
  const auto usedIt = [&](const OfValue& writer) {
    return std::ranges::any_of(writer.hashes, [&](std::size_t each) { return (range.own >> each & 1U) != 0; });
  };
  const auto stillUsesIt = [&](const OfValue& writer) {
    std::size_t own = 0;
    std::size_t beside = 0;
    std::size_t after = 0;
    for (std::size_t i = 0; i < writer.keys.size(); ++i) {
      const Span span = range.spans[history.order().logOf(writer.keys[i]->partition)];
      if ((writer.fits[i] & range.own) != 0) {
        ++own;
      } else if (writer.fits[i] != 0 && !span.empty()) {
        ++(history.order().positionOf(*writer.keys[i]) > span.last ? after : beside);
      }
    }
    return usedIt(writer) && (after < kFewestRight || 4 * beside > own);
  };
  return std::ranges::any_of(byLabel_, [&](const std::vector<OfValue>& writers) {
    return writers.size() > 1 && std::ranges::any_of(writers, usedIt) && std::ranges::none_of(writers, stillUsesIt);
  });
}

std::optional<bool> WriterKeys::anyKeepsCount(const Report& report, const LogOrder& order, std::size_t hash) const {
  bool haveFollowed = false;
  for (std::size_t i = 0; i < byLabel_.size(); ++i) {
    std::set<std::optional<bool>> answers;
    for (const OfValue& writer : byLabel_[i]) {
      answers.insert(keepsCount(report, order, writer, hash, labels_.tallies()[i].label));
    }
    if (answers.contains(true)) {
      return true;
    }
    haveFollowed |= byLabel_[i].size() > 1 && !answers.contains(std::nullopt);
  }
  return haveFollowed ? std::optional(false) : std::nullopt;
}

LabelledWriters WriterKeys::judge(const Report& report, const LogOrder& order) const {
  std::vector<LabelledWriters> candidates;
  for (std::size_t i = 0; i < byLabel_.size(); ++i) {
    const LabelTally& tally = labels_.tallies()[i];
    LabelledWriters& judged =
        candidates.emplace_back(LabelledWriters{.by = tally.label, .unlistedRecords = tally.unlistedRecords});
    judged.writers = collect(byLabel_[i], [&](const OfValue& keys) { return judgeWriter(report, order, keys, tally); });
    std::ranges::sort(judged.writers, [](const Writer& left, const Writer& right) {
      return std::tie(right.records, left.name) < std::tie(left.records, right.name);
    });
  }
  const std::optional<Label>& chosen = labels_.chosen();
  const auto asked = chosen ? std::ranges::find(candidates, *chosen, &LabelledWriters::by) : candidates.end();
  const bool isUsable = asked != candidates.end() && !asked->writers.empty();
  const LabelledWriters* const best = isUsable ? &*asked : chooseLabel(candidates);
  LabelledWriters attribution = best != nullptr ? *best : LabelledWriters{};
  if (best != nullptr) {
    keepStrayIds(attribution, candidates.front());
    chartWriters(attribution, labels_.tallies()[static_cast<std::size_t>(best - candidates.data())], labels_.everyone(),
                 report.perPartition.size());
  }
  if (chosen && !isUsable && report.total.records > 0) {
    attribution.unusableLabel = chosen;
    attribution.labelLooksSecret =
        std::ranges::count(labels_.tallies(), LabelTally::State::LooksSecret, &LabelTally::state) > 0;
  }
  return attribution;
}

}  // namespace keyroute::analysis::detail

namespace keyroute::analysis {

std::vector<const Writer*> LabelledWriters::toShow(std::size_t most) const {
  std::vector<const Writer*> shown = collect(writers, kAddressOf);
  std::ranges::stable_partition(shown, [](const Writer* writer) { return writer->stray == true; });
  shown.resize(std::min(most, shown.size()));
  return shown;
}

}  // namespace keyroute::analysis
