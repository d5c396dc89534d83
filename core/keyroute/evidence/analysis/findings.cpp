#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/detail/phrases.hpp>
#include <keyroute/evidence/analysis/detail/search.hpp>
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

/// For each client that fits the producer, the setting under which it would hash like `target`.
std::string settingsToMatch(const Producer& producer, const partition::Partitioner& target) {
  std::vector<std::string_view> clients;
  std::vector<std::string> settings;
  for (const partition::Partitioner* partitioner : producer.partitioners) {
    const partition::Partitioner* match = partition::settingToMatch(*partitioner, target.formula);
    if (match != nullptr && std::ranges::count(clients, match->client) == 0) {
      clients.push_back(match->client);
      settings.push_back(fmt::format("in {}, use {}", match->client, match->setting));
    }
  }
  return fmt::to_string(fmt::join(settings, "; "));
}

/// Some clients, Java's among them, have one hash only. Then it is the others that must change.
std::string remedyForStray(const Producer& stray, const Producer& largest, const partition::Partitioner& target) {
  const partition::Partitioner& named = *stray.partitioners.front();
  std::string remedy = settingsToMatch(stray, target);
  if (partition::settingToMatch(named, target.formula) != nullptr) {
    return remedy;
  }
  const std::string reverse = settingsToMatch(largest, named);
  return fmt::format("{}{}{} has no such setting, so {}", remedy, remedy.empty() ? "" : ". ", named.client,
                     reverse.empty() ? "it needs a custom partitioner" : "bring the largest to it instead: " + reverse);
}

void findStrayClients(const Report& report, Findings& found) {
  for (std::size_t i = 1; i < report.producers.size() && report.current; ++i) {
    const Producer& stray = report.producers[i];
    if (stray.hashesLike(report.producers[i - 1])) {
      continue;
    }
    const partition::Partitioner& target = *report.current->partitioner;
    const partition::Partitioner& named = *stray.partitioners.front();
    found.push_back(
        {Severity::Warning, "stray-client",
         fmt::format("A producer hashes as {} does ({}), while the largest hashes as {} does ({})", named.name,
                     partition::describe(named.formula), target.name, partition::describe(target.formula)),
         remedyForStray(stray, report.producers.front(), target)});
  }
}

void findCountChanges(const Report& report, Findings& found) {
  for (const Growth& growth : report.growth) {
    if (report.verdict != Verdict::Grown) {
      found.push_back({Severity::Note, "topic-grew",
                       fmt::format("The topic grew from {} to {} partitions {}", growth.from, growth.to,
                                   detail::whenItGrew(growth))});
    }
  }
  if (!report.growth.empty() && report.splitKeyCount > 0) {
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
  if (!report.missingPartitions.empty()) {
    found.push_back(
        {Severity::Warning, "partial-dump",
         fmt::format(
             "The dump has nothing from partition{} {}, where keys would be. Every figure covers only the others",
             report.missingPartitions.size() == 1 ? "" : "s", detail::listPartitions(report.missingPartitions)),
         "capture the whole topic with: " + dump::captureCommand(report.topic)});
  }
  if (std::ranges::any_of(report.producers, [](const Producer& each) { return !each.otherCounts.empty(); })) {
    found.push_back({Severity::Note, "count-uncertain", "So few keys fit a multiple of the count as well", giveCount});
  }
  if (report.verdict == Verdict::NoPartitions && !report.current) {
    found.push_back({Severity::Note, "count-unknown", "Without a partition count, the keys' spread cannot be shown",
                     "give one with -n"});
  }
}

void findUnexplained(const Report& report, Findings& found) {
  const std::string recapture = "capture the topic with: " + dump::captureCommand(report.topic);
  if (const auto& hint = report.keyFormatHint) {
    found.push_back({Severity::Warning, "keys-decoded",
                     "The dump shows the keys decoded, not the bytes that were hashed",
                     "run again with --key-format " + hint->format});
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
    found.push_back({Severity::Note, "too-few-keys",
                     "Each key counts once, however many records it has. One client shows with a dozen keys or two, "
                     "and a mix with more",
                     "capture more of the topic, or compare clients on one key with `keyroute partition`"});
  } else if (report.verdict == Verdict::OnePartition) {
    found.push_back({Severity::Note, "one-partition",
                     "The topic may have one partition, or the producer names it or ignores keys"});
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
  const auto weak = std::ranges::find_if(report.producers, [](const Producer& producer) {
    return detail::mixesPoorly(producer.partitioners.front()->formula.hash, producer.partitions);
  });
  if (weak != report.producers.end()) {
    found.push_back(
        {Severity::Note, "weak-hash",
         fmt::format("{} mixes keys so little on {} that simpler code can place them alike: key.hashCode(), or "
                     "numbered keys taken in turn or modulo the count",
                     partition::hashName(weak->partitioners.front()->formula.hash),
                     counted(weak->partitions, "partition"))});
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
       {findOtherTopics, findStrayClients, findUnexplained, findCountChanges, findCountDoubts, findKeyCaveats}) {
    find(report, found);
  }
  const Findings reading = dump::warnings(report.input);
  found.insert(found.end(), reading.begin(), reading.end());
  std::ranges::stable_sort(found, std::greater{}, &Finding::severity);
  return found;
}

}  // namespace keyroute::analysis
