#include <algorithm>
#include <numbers>

#include <keyroute/base/elementary.hpp>
#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// Producers learn of new partitions when their metadata expires, by default within five minutes in Java and
/// librdkafka and ten in Sarama. Until then the two counts overlap.
constexpr std::int64_t kMetadataLagMs = std::int64_t{15} * 60 * 1000;

std::optional<Growth> growthBetween(const Producer& older, const Producer& newer, const Tally& tally,
                                    const Report& report) {
  Period added;
  for (std::size_t at = older.scheme().slots();
       at < std::min<std::size_t>(newer.scheme().slots(), tally.partitions.size()); ++at) {
    added.cover(tally.partitions[at].period);
  }
  const auto firstNewMs = added.range() ? added.firstMs : newer.time.value_or(TimeRange{}).firstMs;
  if (!older.time || !newer.time || older.time->firstMs >= firstNewMs) {
    return std::nullopt;
  }
  // An unknown writer's records fit the old count now and then, at any time, which hides when that count ended.
  const bool endIsClear = report.unexplainedRecords == 0 || report.unexplainedPartition;
  const std::int64_t before = firstNewMs - older.time->firstMs;
  const std::int64_t overlap = older.time->lastMs - firstNewMs;
  if (endIsClear ? overlap > std::min(kMetadataLagMs, before) : before < newer.time->lastMs - firstNewMs) {
    return std::nullopt;
  }
  return Growth{older.partitions, newer.partitions, endIsClear ? std::optional(older.time->lastMs) : std::nullopt,
                firstNewMs};
}

/// The empty partitions, if chance would leave so many empty less than once in a million.
std::vector<std::uint32_t> missingPartitionsOf(const Report& report) {
  const Producer& widest = *std::ranges::max_element(report.producers, {}, &Producer::partitions);
  std::vector<std::uint32_t> empty;
  for (std::uint32_t at = widest.partitioners.front()->formula.firstPartition(); at < widest.scheme().slots(); ++at) {
    if (report.perPartition[at].records == 0) {
      empty.push_back(at);
    }
  }
  const double count = widest.partitions;
  const auto missing = static_cast<double>(empty.size());
  // Keys that another producer fits as well may be that producer's.
  const double keys = static_cast<double>(widest.keys) * static_cast<double>(widest.onlyRecords) /
                      static_cast<double>(std::max<std::uint64_t>(widest.records, 1));
  const double choices = std::min(missing, count - missing) * logarithm(count);
  const bool unlikely =
      missing < count && -keys * logarithm(1 - (missing / count)) > choices + (6 * std::numbers::ln10);
  return unlikely ? empty : std::vector<std::uint32_t>{};
}

Verdict verdictWithoutProducers(const Tally& tally, const Survey& survey, const Report& report) {
  if (report.total.records == 0) {
    return Verdict::NoRecords;
  }
  if (report.lostKeys > report.keyedRecords()) {
    return Verdict::KeysLost;
  }
  if (report.keyedRecords() == 0) {
    return Verdict::NoKeys;
  }
  if (tally.partitions.empty()) {
    return Verdict::NoPartitions;
  }
  const bool enough = Search::enoughKeys(report.keys, static_cast<std::uint32_t>(tally.partitions.size()));
  // No mix of a few clients puts the average key on four partitions. A key or two may be a misread column.
  const bool everywhere = report.splitKeyCount >= 5 && survey.stays >= 4 * report.keys;
  const bool oftenSplit = enough && report.splitKeyCount >= 10 && 5 * report.splitKeyCount >= 2 * survey.repeatedKeys;
  if ((everywhere || oftenSplit) && !report.keyFormatHint) {
    return Verdict::KeysIgnored;
  }
  if (!enough && !report.keyFormatHint) {
    return Verdict::TooFewKeys;
  }
  const auto used =
      std::ranges::count_if(tally.partitions, [](const PartitionTally& each) { return each.load.records > 0; });
  return used == 1 && !report.keyFormatHint ? Verdict::OnePartition : Verdict::NoKnownHash;
}

}  // namespace

void reachVerdict(const Tally& tally, const Survey& survey, Report& report) {
  const std::vector<Producer>& producers = report.producers;
  if (producers.empty()) {
    report.verdict = verdictWithoutProducers(tally, survey, report);
    return;
  }
  bool oneHash = true;
  for (std::size_t i = 1; i < producers.size(); ++i) {
    const Producer& older = producers[i - 1];
    if (!producers[i].hashesLike(older)) {
      oneHash = false;
    } else if (const auto growth = growthBetween(older, producers[i], tally, report)) {
      // Several clients may each show the one change.
      if (std::ranges::count(report.growth, growth->to, &Growth::to) == 0) {
        report.growth.push_back(*growth);
      }
    }
  }
  report.missingPartitions = missingPartitionsOf(report);
  if (!oneHash) {
    report.verdict = Verdict::Mixed;
  } else if (producers.size() == 1) {
    report.verdict = report.unexplainedRecords == 0 ? Verdict::OneProducer : Verdict::PartlyExplained;
  } else {
    report.verdict = report.growth.size() + 1 == producers.size() ? Verdict::Grown : Verdict::SeveralCounts;
  }
}

}  // namespace keyroute::analysis::detail
