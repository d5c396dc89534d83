#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/detail/advice.hpp>
#include <keyroute/evidence/analysis/detail/phrases.hpp>
#include <keyroute/evidence/analysis/wording.hpp>
#include <keyroute/evidence/dump/format.hpp>

namespace keyroute::analysis {
namespace {

void findOtherTopics(const Report& report, Findings& found) {
  constexpr std::size_t kNamed = 5;
  if (report.otherTopics.empty()) {
    return;
  }
  std::vector<std::string> names;
  for (const TopicCount& topic : std::span(report.otherTopics).first(std::min(kNamed, report.otherTopics.size()))) {
    names.push_back(fmt::format("{} ({})", inQuotes(topic.name), counted(topic.records, "record")));
  }
  if (report.otherTopics.size() > kNamed) {
    names.push_back(withCommas(report.otherTopics.size() - kNamed) + " more");
  }
  found.push_back(
      {Severity::Warning, "several-topics",
       fmt::format("This report is on {} alone. The dump also holds {}", inQuotes(report.topic), listInWords(names)),
       "choose another with --topic " + shellWord(report.otherTopics.front().name)});
}

void findCountChanges(const Report& report, Findings& found) {
  for (const Growth& growth : report.growth) {
    if (report.verdict != Verdict::Grown) {
      found.push_back({Severity::Note, "topic-grew",
                       fmt::format("The topic grew from {} to {} partitions {}", growth.from, growth.to,
                                   detail::whenItGrew(growth))});
    }
  }
  for (const Growth& late : report.lateArrivals) {
    found.push_back({Severity::Note, "topic-grew",
                     fmt::format("The topic seems to have grown: partitions from {} up got their first record at {}, "
                                 "and keys moved only then",
                                 late.from, describeTime(late.firstNewMs))});
  }
  if ((!report.growth.empty() || !report.lateArrivals.empty()) && report.splitKeyCount > 0) {
    found.push_back({Severity::Note, "keys-left-behind",
                     "Kafka does not move records when a topic grows, so a key's old records stay where a later "
                     "tombstone or join will not find them"});
  }
  if (report.verdict == Verdict::SeveralCounts) {
    found.push_back(
        {Severity::Warning, "several-counts",
         report.time ? "The times do not show the smaller count giving way to the larger. A producer may have a "
                       "stale or fixed count, the records may carry event times, or the dump may join several topics"
                     : "The topic probably grew, but the dump has no times to show it, and may join several topics",
         report.time ? "" : "capture one topic with: " + dump::captureCommand(report.topic)});
  }
  const auto smaller = [&](const Producer& producer) { return producer.partitions < report.partitions; };
  if (!report.producers.empty() && std::ranges::all_of(report.producers, smaller)) {
    found.push_back(
        {Severity::Warning, "count-unused",
         fmt::format("The topic has {}{}, but no hash on that many fits. It may have grown since, or a producer has a "
                     "stale count",
                     report.partitionsAreLowerBound ? "at least " : "", counted(report.partitions, "partition"))});
  }
}

void findCountDoubts(const Report& report, Findings& found) {
  const std::string giveCount = "give the count that `kcat -L` shows with -n";
  if (report.refutedPartitions) {
    found.push_back({Severity::Warning, "count-refuted",
                     fmt::format("The count of {} is passed over, because the dump has a partition beyond it",
                                 *report.refutedPartitions)});
  }
  if (!report.missingPartitions.empty() && !report.coverageIsKnown) {
    found.push_back(
        {Severity::Warning, "partial-dump",
         fmt::format(
             "The dump has nothing from partition{} {}, where keys would be. Every figure covers only the others",
             report.missingPartitions.size() == 1 ? "" : "s", detail::listPartitions(report.missingPartitions)),
         "capture the whole topic with: " + dump::captureCommand(report.topic)});
  }
  if (std::ranges::any_of(report.producers, [](const Producer& each) { return !each.otherCounts.empty(); })) {
    found.push_back({Severity::Note, "count-uncertain", "So few keys fit another count as well", giveCount});
  }
  if (report.verdict == Verdict::NoPartitions && !report.current) {
    found.push_back({Severity::Note, "count-unknown", "Without a partition count, the keys' spread cannot be shown",
                     "give one with -n"});
  }
}

Finding tooFewKeys(const Report& report) {
  const std::string askOneKey =
      "see who would send one key where it is, with `keyroute partition -n COUNT --seen PARTITION KEY`";
  if (report.keysAreExhausted || report.hashedPart) {
    return {Severity::Note, "too-few-keys",
            "Each key counts once, and these repeat so much that a longer dump would add few", askOneKey};
  }
  return {Severity::Note, "too-few-keys",
          "Each key counts once, however many records it has. One client shows with a dozen keys or two, and a mix "
          "with more",
          report.coverageIsKnown ? askOneKey : "capture more of the topic, or " + askOneKey};
}

void findUnevenLoad(const Report& report, Findings& found) {
  // At three times its share, one consumer lags while the others idle.
  constexpr double kHotRatio = 3;
  if (!report.idlePartitions.empty()) {
    found.push_back(
        {Severity::Warning, "idle-partitions",
         fmt::format("No record is on partition{} {}. Flink's fixed partitioner uses one partition for each task, and "
                     "Java's RoundRobinPartitioner before 3.9.2 can skip every other one",
                     report.idlePartitions.size() == 1 ? "" : "s", detail::listPartitions(report.idlePartitions))});
    return;
  }
  // After a resize the old partitions hold more, and that mends itself.
  const auto isHot = [&](const Skew& skew) {
    return skew.ratio >= kHotRatio && skew.cause != SkewCause::Even && skew.cause != SkewCause::Growth;
  };
  if (report.verdict != Verdict::OnePartition &&
      (isHot(report.recordSkew) || (report.hasValueSizes && isHot(report.byteSkew)))) {
    const bool inBytes = !isHot(report.recordSkew);
    std::string message = detail::skewSentence(report, inBytes ? report.byteSkew : report.recordSkew, inBytes);
    message.pop_back();
    found.push_back({Severity::Warning, "hot-partition", std::move(message)});
  }
}

void findUnexplained(const Report& report, Findings& found) {
  const std::string recapture = "capture the topic with: " + dump::captureCommand(report.topic);
  if (const auto& hint = report.keyFormatHint) {
    found.push_back({Severity::Warning, "keys-decoded",
                     "The dump shows the keys decoded, not the bytes that were hashed",
                     "run again with --key-format " + hint->format});
  } else if (report.verdict == Verdict::NoKnownHash && report.followsKeyNumbers) {
    found.push_back({Severity::Note, "no-known-hash",
                     "If records are dealt in turn, a key that comes again will go elsewhere. Java's string hash also "
                     "follows the numbers on 3, 7 or 21 partitions",
                     "see whether the producer uses a round-robin partitioner, as kafka-go does by default"});
  } else if (report.verdict == Verdict::NoKnownHash) {
    found.push_back(
        {Severity::Note, "no-known-hash",
         "The producer may have a partitioner of its own, ignore keys, name the partition, hash something other than "
         "the key, or use Boost's hash (Pulsar's C++, Python and Node default), which cannot be reproduced. Or the "
         "export decoded the keys",
         "to rule out the last, " + recapture});
  } else if (report.verdict == Verdict::KeysIgnored) {
    found.push_back(
        {Severity::Warning, "keys-ignored",
         "kafka-go's default balancer ignores keys. So do Java's RoundRobinPartitioner, UniformStickyPartitioner "
         "and partitioner.ignore.keys=true, and librdkafka's partitioner=random",
         "in kafka-go, use Murmur2Balancer; elsewhere, remove the setting"});
  } else if (report.verdict == Verdict::TooFewKeys) {
    found.push_back(tooFewKeys(report));
  } else if (report.verdict == Verdict::OnePartition && (report.partitions > 1 || report.partitionsAreLowerBound)) {
    found.push_back({Severity::Note, "one-partition",
                     report.partitions > 1
                         ? "The producer may name the partition or ignore keys, or only this one was captured"
                         : "The topic may have one partition, or the producer names it or ignores keys"});
  } else if (!report.producers.empty() && report.unexplainedRecords > 0) {
    std::string why =
        "The unexplained records may come from a producer that ignores keys, names the partition or has a "
        "partitioner of its own, or from one with too few keys to name";
    if (const auto only = report.unexplainedPartition) {
      why = fmt::format("The unexplained records are all on partition {}. A producer may name it{}", *only,
                        *only == 0 ? ", or the topic once had a single partition" : "");
    }
    found.push_back({Severity::Warning, "unexplained-records", std::move(why)});
  }
}

void findKeyCaveats(const Report& report, Findings& found) {
  if (report.emptyKeys > 0) {
    found.push_back(
        {Severity::Note, "empty-keys",
         fmt::format(
             "{} an empty key{}. Java hashes that to one partition, while librdkafka's default treats it as no key",
             counted(report.emptyKeys, "record has", "records have"),
             report.emptyKeyPartitions > 0 ? ", on " + counted(report.emptyKeyPartitions, "partition") : "")});
  }
  const auto weak = std::ranges::find_if(report.producers, detail::hasWeakHash);
  if (weak != report.producers.end()) {
    found.push_back(
        {Severity::Note, "weak-hash",
         fmt::format("{} mixes keys so little on {} that simpler code can place them alike: key.hashCode(), or "
                     "numbered keys taken in turn or modulo the count",
                     partition::hashName(weak->partitioners.front()->formula.hash),
                     counted(weak->partitions, "partition"))});
  }
  const auto isCut = [](const KeyCount& key) { return key.fullSize.has_value(); };
  if (std::ranges::any_of(report.hotKeys, isCut) || std::ranges::any_of(report.splitKeys, isCut)) {
    found.push_back({Severity::Note, "long-keys",
                     "Keys that are too long for the memory budget are listed by their first bytes. They were hashed "
                     "and counted whole"});
  }
  if (const auto& estimate = report.estimate) {
    found.push_back(
        {Severity::Note, "estimated",
         fmt::format(
             "The keys outgrew the memory budget, so figures about keys are estimates from the hot keys and {} of the "
             "rest. They are within {} and {} (three standard errors), and a listed key may have up to {} more "
             "than shown. Totals{} are exact",
             percent(estimate->sampledShare), counted(estimate->keysMargin, "key"),
             counted(estimate->recordsMargin, "record"), withCommas(estimate->hotKeyUndercount),
             report.verdict == Verdict::NoPartitions ? "" : " and partition sizes")});
  }
}

}  // namespace

Findings findings(const Report& report) {
  Findings found;
  for (const auto find :
       {findOtherTopics, findCompaction, detail::findChangedEncodings, detail::findStrayClients, detail::findSwitches,
        findWriters, findUnexplained, findUnevenLoad, findCountChanges, findCountDoubts, findKeyCaveats}) {
    find(report, found);
  }
  const Findings reading = dump::warnings(report.input);
  found.insert(found.end(), reading.begin(), reading.end());
  std::ranges::stable_sort(found, std::greater{}, &Finding::severity);
  return found;
}

}  // namespace keyroute::analysis
