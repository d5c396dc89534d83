#include <keyroute/evidence/analysis/analysis.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/fit/long_keys.hpp>
#include <keyroute/evidence/analysis/detail/conclusion.hpp>
#include <keyroute/evidence/analysis/detail/projector.hpp>
#include <keyroute/evidence/analysis/detail/survey.hpp>

namespace keyroute::analysis {
std::optional<partition::System> systemOfSource(std::string_view source) {
  const std::string name = lowerCase(source);
  if (containsAny(name, {"kaf", "kcat", "rpk", "redpanda", "akhq", "ksql", "confluent"})) {
    return partition::System::Kafka;
  }
  return name.starts_with("pulsar") ? std::optional(partition::System::Pulsar) : std::nullopt;
}

void Options::learn(const sources::Coverage& coverage) {
  partitions = partitions ? partitions : coverage.partitionCount;
  if (coverage.cleanupPolicy) {
    compacted = coverage.isCompacted();
  }
  if (!coverage.fromDumpsOnly) {
    partitionsRead = coverage.partitionsRead;
    system = systemOfSource(coverage.summary.source).value_or(partition::System::Kafka);
  }
}

class Analysis::Work {
 public:
  Work(std::unique_ptr<detail::Tally> tally, dump::Summary input, Options options)
      : tally_(std::move(tally)),
        options_(options),
        partitionsRead_(options.partitionsRead.begin(), options.partitionsRead.end()) {
    report_.input = std::move(input);
    report_.order = order_.basis();
    agenda_.then([this] { reportTotals(); });
    agenda_.then([this] { detail::scheduleSurvey(agenda_, *tally_, options_, survey_, report_); });
    agenda_.then([this] { detail::scheduleLogicalKeys(agenda_, report_); });
    agenda_.then([this] { scheduleInference(); });
    agenda_.then([this] { detail::scheduleNaming(agenda_, inference_.evidence(), *tally_, report_); });
    agenda_.then([this] { history_.schedule(agenda_, report_); });
    agenda_.then([this] {
      detail::settleStandings(history_, writerKeys_.emplace(tally_->labels, report_), *tally_, options_.partitioner,
                              report_);
      settleCount();
      settleScheme();
      detail::findMissingPartitions(inference_.evidence(), partitionsRead_, report_);
      if (report_.hashes.empty()) {
        detail::scheduleWandering(agenda_, *tally_, wandering_);
      }
    });
    agenda_.then([this] { schedulePlacingOfKeyList(); });
    agenda_.then([this] {
      detail::reachVerdict(inference_.evidence(), survey_, wandering_, report_);
      report_.recordSkew = detail::measureSkew(report_, *tally_, survey_.byRecords, &Load::records);
      report_.byteSkew = detail::measureSkew(report_, *tally_, survey_.byBytes, &Load::bytes);
      detail::scheduleCountRanking(agenda_, hashes_, report_);
      detail::scheduleAttribution(agenda_, *tally_, report_);
    });
    agenda_.then([this] { report_.attribution = writerKeys_->judge(report_, order_); });
    agenda_.then([this] { detail::scheduleCompaction(agenda_, *tally_, options_, report_); });
    agenda_.then([this] { cutLongKeys(); });
  }

  bool step() { return agenda_.step(); }
  bool warm() { return step() || hashes_.warm(); }
  [[nodiscard]] const Report& report() const { return report_; }
  Report reportListing(std::size_t keys) {
    std::vector<KeyCount> hot = std::exchange(report_.hotKeys, {});
    std::vector<KeyCount> split = std::exchange(report_.splitKeys, {});
    Report copy = report_;
    std::copy_n(hot.begin(), std::min(keys, hot.size()), std::back_inserter(copy.hotKeys));
    std::copy_n(split.begin(), std::min(keys, split.size()), std::back_inserter(copy.splitKeys));
    report_.hotKeys = std::move(hot);
    report_.splitKeys = std::move(split);
    return copy;
  }
  KeySketch sketchKeys(std::size_t most) { return detail::sketchKeys(*tally_, report_, most); }

  Result<Projection> project(Scheme to, std::optional<Scheme> from) {
    if (const auto& hint = report_.keyFormatHint) {
      return fail("the dump shows its keys decoded, so they cannot be placed as they are; give --key-format " +
                  hint->format);
    }
    if (!from && !isPlaced()) {
      if (!report_.current) {
        return fail("the input has no partitions to move from; name a partition count and a client that hashes keys");
      }
      from = report_.current;
    }
    return checkPart(to).and_then([&] { return checkPart(from.value_or(to)); }).map([&] {
      detail::Projector projector(hashes_, to, from, report_.perPartition.size());
      for (std::size_t index = 0; index < detail::kKeyTables; ++index) {
        projector.add(index, tally_->tables[index]);
      }
      Projection projection = std::move(projector.projection());
      projection.hotKeyPartitions = collect(
          survey_.listed, [&](const KeyCount& hot) { return fit::placeStored(to, report_.hashedPart, hot.key); });
      return projection;
    });
  }

 private:
  /// True if the input says where its records are.
  [[nodiscard]] bool isPlaced() const { return !tally_->partitions.empty(); }

  /// Keys are hashed once, whole or by the part that the records show.
  [[nodiscard]] Result<void> checkPart(Scheme scheme) const {
    const std::string_view field = scheme.partitioner != nullptr ? scheme.partitioner->keyField : "";
    if (!field.empty() && (!report_.hashedPart || report_.hashedPart->field != field)) {
      return fail(std::string(scheme.partitioner->name) +
                  " hashes one field of each key, which these records do not show");
    }
    return checkScheme(scheme);
  }

  void reportTotals() {
    tally_->labels.seal([this](std::string_view name) {
      const detail::Fingerprint key = detail::Fingerprint::of(name);
      return tally_->tables[key.table()].holds(key);
    });
    const detail::PartitionTally all = tally_->sum();
    report_.topic = tally_->topic;
    report_.otherTopics = tally_->otherTopics;
    std::ranges::stable_sort(report_.otherTopics, std::greater{}, &TopicCount::records);
    report_.headerNames = tally_->labels.headerNames();
    report_.total = all.load;
    report_.hasValueSizes = tally_->hasValueSizes;
    report_.time = all.period.range();
    if (const detail::TimeCounts& times = tally_->labels.everyone().times; !times.empty()) {
      report_.perSlice = times.inSlicesOf(times);
      report_.sliceMs = times.sliceMs();
    }
    report_.nullKeys = all.nullKeys.records;
    report_.emptyKeys = all.emptyKeys.records;
    report_.lostKeys = tally_->lostKeys.records;
    for (const detail::PartitionTally& partition : tally_->partitions) {
      report_.perPartition.push_back(partition.load);
      report_.emptyKeyPartitions += partition.emptyKeys.records > 0 ? 1 : 0;
    }
    // Iggy once counted partitions from 1, so there the highest may equal the count.
    const bool mayCountFromOne = isPlaced() && tally_->partitions.front().load.records == 0;
    const std::size_t least = std::max<std::size_t>(1, tally_->partitions.size() - (mayCountFromOne ? 1 : 0));
    if (options_.partitions && (*options_.partitions < least || *options_.partitions > limits::kDumpPartitions)) {
      report_.refutedPartitions = std::exchange(options_.partitions, std::nullopt);
    }
  }

  void scheduleInference() {
    if (!isPlaced()) {
      return;
    }
    std::optional<partition::System> system = options_.system;
    if (!system) {
      system = options_.partitioner != nullptr && options_.assumesPartitioner ? options_.partitioner->system
                                                                              : systemOfSource(report_.input.source);
    }
    inference_.schedule({.highestPartition = static_cast<std::uint32_t>(tally_->partitions.size() - 1),
                         .given = options_.partitions,
                         .system = system,
                         .readings = static_cast<double>(std::max(report_.input.readingsTried, 1U)),
                         .keysRepeat = 2 * survey_.repeatedKeys >= report_.keys});
  }

  void settleCount() {
    std::uint32_t inferred = 0;
    std::uint32_t first = 0;
    for (const FittedHash& hash : report_.hashes) {
      inferred = std::max(inferred, hash.partitions);
      first = std::max(first, hash.partitioners.front()->formula.firstPartition());
    }
    const std::uint32_t read =
        partitionsRead_.empty() ? 0 : std::min(partitionsRead_.back(), limits::kDumpPartitions - 1) + 1;
    const auto seen = std::max(read, static_cast<std::uint32_t>(tally_->partitions.size())) - first;
    if (options_.partitions && *options_.partitions < seen) {
      report_.refutedPartitions = std::exchange(options_.partitions, std::nullopt);
    }
    report_.partitions = options_.partitions.value_or(std::max(inferred, seen));
    report_.partitionsAreLowerBound = !options_.partitions && inferred < seen;
    report_.perPartition.resize(report_.partitions + first);
  }

  void settleScheme() {
    const partition::Partitioner* partitioner = options_.partitioner;
    if (!report_.hashes.empty()) {
      const FittedHash& main = report_.established();
      partitioner = std::ranges::count(main.partitioners, partitioner) > 0 ? partitioner : main.partitioners.front();
    } else if (partitioner == nullptr || !options_.assumesPartitioner) {
      partitioner = isPlaced() ? nullptr : &partition::defaultPartitioner();
    }
    if (const Scheme scheme{partitioner, report_.partitions}; checkPart(scheme) && !report_.keyFormatHint) {
      report_.current = scheme;
    }
  }

  /// A list of keys has no partitions of its own, so it gets those of the assumed client.
  void schedulePlacingOfKeyList() {
    if (isPlaced() || !report_.current) {
      return;
    }
    const Scheme scheme = *report_.current;
    const auto projector = std::make_shared<detail::Projector>(hashes_, scheme, std::nullopt, 0);
    agenda_.forEachTable([projector](std::size_t index, detail::KeyTable& table) { projector->add(index, table); });
    agenda_.then([this, projector, scheme] {
      report_.perPartition = collect(projector->projection().perPartition,
                                     [](const Flow& flow) { return Load{flow.records, flow.bytes}; });
      for (std::vector<KeyCount>* list : {&survey_.byRecords, &survey_.byBytes, &report_.hotKeys}) {
        for (KeyCount& key : *list) {
          if (const auto home = fit::placeStored(scheme, std::nullopt, key.key)) {
            key.partitions = {{*home, key.load.records}};
          }
        }
      }
    });
  }

  void cutLongKeys() {
    const auto cut = [](KeyCount& count) { count.fullSize = fit::cutForShowing(count.key); };
    std::ranges::for_each(report_.hotKeys, cut);
    std::ranges::for_each(report_.splitKeys, cut);
    for (Skew* skew : {&report_.recordSkew, &report_.byteSkew}) {
      if (skew->hottest) {
        cut(*skew->hottest);
      }
    }
  }

  std::unique_ptr<detail::Tally> tally_;
  Options options_;
  std::vector<std::uint32_t> partitionsRead_;
  Report report_;
  detail::Survey survey_;
  detail::Wandering wandering_;
  detail::Agenda agenda_{*tally_};
  detail::HashCache hashes_{*tally_};
  detail::LogOrder order_{*tally_};
  detail::Inference inference_{agenda_, *tally_, hashes_, order_};
  detail::History history_{order_};
  std::optional<detail::WriterKeys> writerKeys_;
};

Analysis::Analysis(Census census, dump::Summary input, Options options)
    : work_(std::make_unique<Work>(std::move(census.tally_), std::move(input), options)) {}
Analysis::~Analysis() = default;
Analysis::Analysis(Analysis&&) noexcept = default;
Analysis& Analysis::operator=(Analysis&&) noexcept = default;

bool Analysis::step() { return work_->step(); }
bool Analysis::warm() { return work_->warm(); }
const Report& Analysis::report() const { return work_->report(); }

Report Analysis::reportListing(std::size_t keys) { return work_->reportListing(keys); }

const Report& Analysis::finish() {
  while (step()) {
  }
  return report();
}

KeySketch Analysis::sketchKeys(std::size_t most) {
  finish();
  return work_->sketchKeys(most);
}

Result<Projection> Analysis::project(Scheme to, std::optional<Scheme> from) {
  finish();
  return work_->project(to, from);
}

}  // namespace keyroute::analysis
