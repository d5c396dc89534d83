#include <keyroute/evidence/analysis/detail/stray_writers.hpp>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/evidence/analysis/detail/label_safety.hpp>
#include <keyroute/evidence/analysis/detail/search.hpp>

namespace keyroute::analysis::detail {
namespace {

/// One in ten thousand. The hash is proven for the topic already, so only its few producers are on trial.
constexpr double kWriterEvidence = 4 * std::numbers::ln10;
/// A key or two may have been sent by hand, or placed on a count too brief to show.
constexpr std::uint32_t kFewestMisplaced = 3;
/// A label that reads better wins if it pins this share of the stray records that the best one does.
constexpr double kNearlyAsTelling = 0.8;
/// "The writer without this header" says less than a name does.
constexpr double kWorthOfAbsence = 0.5;

/// For each sampled key, a bit for each of the report's producers that would put it where it lies.
using SampleFits = std::vector<std::uint32_t>;

SampleFits fitsOfSample(const Report& report, const SightingSample& sample) {
  // Keys that share their hashed part land together, and so are one piece of evidence.
  std::vector<std::pair<std::string_view, std::uint32_t>> hashed;
  for (const auto& [key, partition] : sample.kept()) {
    hashed.emplace_back(report.hashedBytes(key), partition);
  }
  std::ranges::sort(hashed);
  hashed.erase(std::ranges::unique(hashed).begin(), hashed.end());
  SampleFits fits;
  for (const auto& [bytes, at] : hashed) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < report.producers.size(); ++i) {
      const Scheme scheme = report.producers[i].scheme();
      bits |= partition::place(*scheme.partitioner, bytes, scheme.partitions).partition() == at ? 1U << i : 0;
    }
    fits.push_back(bits);
  }
  return fits;
}

/// The producers that explain the keys beyond chance, each on the keys that those before it leave.
std::vector<std::size_t> explainSample(const Report& report, SampleFits left) {
  std::vector<std::size_t> producers;
  while (!left.empty() && !report.producers.empty()) {
    std::tuple<std::ptrdiff_t, bool, std::size_t> best{};
    for (std::size_t i = 0; i < report.producers.size(); ++i) {
      const auto hits = std::ranges::count_if(left, [&](std::uint32_t bits) { return (bits >> i & 1U) != 0; });
      best = std::max(best, {hits, isMain(report, report.producers[i]), i});
    }
    const auto [hits, main, index] = best;
    const double chance = 1.0 / report.producers[index].partitions;
    if (surprise(static_cast<double>(hits), static_cast<double>(left.size()), chance) < kWriterEvidence) {
      break;
    }
    producers.push_back(index);
    std::erase_if(left, [bit = 1U << index](std::uint32_t bits) { return (bits & bit) != 0; });
  }
  std::ranges::sort(producers);
  return producers;
}

Writer judgeWriter(const Report& report, const LabelValue& value, bool labelled) {
  const SampleFits fits = fitsOfSample(report, value.sample);
  std::uint32_t mainBits = 0;
  for (std::size_t i = 0; i < report.producers.size(); ++i) {
    mainBits |= isMain(report, report.producers[i]) ? 1U << i : 0;
  }
  Writer writer{.name = labelled ? std::optional(value.name) : std::nullopt,
                .records = value.records,
                .producers = explainSample(report, fits),
                .sampledKeys = static_cast<std::uint32_t>(fits.size()),
                .producerIds = value.producerIds,
                .hasMoreProducerIds = value.hasMoreProducerIds,
                .lastMs = value.lastMs};
  std::ranges::sort(writer.producerIds);
  if (mainBits == 0) {
    return writer;
  }
  writer.misplacedKeys = static_cast<std::uint32_t>(
      std::ranges::count_if(fits, [&](std::uint32_t bits) { return (bits & mainBits) == 0; }));
  const auto isOfMain = [&](std::size_t producer) { return (mainBits >> producer & 1U) != 0; };
  const bool hashesLikeMain = std::ranges::any_of(writer.producers, isOfMain);
  const bool hashesOtherwise = !std::ranges::all_of(writer.producers, isOfMain);
  if (writer.misplacedKeys >= kFewestMisplaced && (hashesOtherwise || !hashesLikeMain)) {
    writer.stray = true;
    writer.partlyStray = hashesLikeMain;
    return writer;
  }
  std::erase_if(writer.producers, [&](std::size_t producer) { return !isOfMain(producer); });
  if (hashesLikeMain && writer.misplacedKeys == 0) {
    writer.stray = false;
  }
  return writer;
}

LabelledWriters judgeLabel(const Report& report, const LabelTally& tally) {
  LabelledWriters attribution{.by = tally.label, .unlistedRecords = tally.unlistedRecords};
  for (const LabelValue& value : tally.values) {
    attribution.writers.push_back(judgeWriter(report, value, true));
  }
  if (!tally.values.empty() && tally.unlabelled.records > 0) {
    attribution.writers.push_back(judgeWriter(report, tally.unlabelled, false));
  }
  std::ranges::sort(attribution.writers, [](const Writer& left, const Writer& right) {
    return std::tie(right.records, left.name) < std::tie(left.records, right.name);
  });
  return attribution;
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
    if (tells && !candidate.writers.empty() && (best == nullptr || rank(candidate) < rank(*best))) {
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
  for (const Writer* shown : writersToShow(attribution, kChartedWriters)) {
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

bool isOutgrown(const Report& report, const Producer& producer) {
  return std::ranges::any_of(report.producers, [&](const Producer& other) {
    return other.hashesLike(producer) && other.partitions > producer.partitions;
  });
}

bool isMain(const Report& report, const Producer& producer) {
  // With times that show no growth, a smaller count is a stale one.
  const bool isStale = report.verdict == Verdict::SeveralCounts && report.time && isOutgrown(report, producer);
  return report.current && producer.hashesLike(report.mainProducer()) && !isStale;
}

LabelledWriters attributeToWriters(const Labels& labels, const Report& report) {
  std::vector<LabelledWriters> candidates;
  for (const LabelTally& tally : labels.tallies()) {
    candidates.push_back(judgeLabel(report, tally));
  }
  const std::optional<Label>& chosen = labels.chosen();
  const auto asked = chosen ? std::ranges::find(candidates, *chosen, &LabelledWriters::by) : candidates.end();
  const bool isUsable = asked != candidates.end() && !asked->writers.empty();
  const LabelledWriters* const best = isUsable ? &*asked : chooseLabel(candidates);
  LabelledWriters attribution = best != nullptr ? *best : LabelledWriters{};
  if (best != nullptr) {
    keepStrayIds(attribution, candidates.front());
    chartWriters(attribution, labels.tallies()[static_cast<std::size_t>(best - candidates.data())], labels.everyone(),
                 report.perPartition.size());
  }
  if (chosen && !isUsable && report.total.records > 0) {
    attribution.unusableLabel = chosen;
    attribution.labelLooksSecret =
        std::ranges::count(labels.tallies(), LabelTally::State::LooksSecret, &LabelTally::state) > 0;
  }
  return attribution;
}

}  // namespace keyroute::analysis::detail
