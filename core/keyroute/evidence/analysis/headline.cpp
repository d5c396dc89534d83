#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/detail/phrases.hpp>
#include <keyroute/evidence/analysis/wording.hpp>

namespace keyroute::analysis {
namespace {

using detail::keyedNoun;
using detail::partOf;

/// `partOf` keys, to begin a sentence.
std::string someKeys(std::uint64_t part, std::uint64_t whole, const Report& report) {
  std::string keys = partOf(part, whole, "key", report.estimate.has_value());
  keys.front() = keys.front() == 'a' ? 'A' : keys.front();
  return keys;
}

std::string splitSentence(const Report& report) {
  if (report.splitKeyCount == 0) {
    return {};
  }
  return fmt::format(" {} {} on more than one partition, so {} order is not guaranteed.",
                     someKeys(report.splitKeyCount, report.keys, report), report.splitKeyCount == 1 ? "sits" : "sit",
                     report.splitKeyCount == 1 ? "its" : "their");
}

/// It comes first, because every byte string may be where it belongs while the keys behind them are split.
std::string encodingSentence(const Report& report) {
  if (!report.logicalKeys) {
    return {};
  }
  const LogicalKeys& keys = *report.logicalKeys;
  const std::uint64_t affected = keys.split > 0 ? keys.split : keys.reencoded;
  return fmt::format("{} {} {} more than one encoding{}: {}. ", someKeys(affected, keys.keys, report),
                     affected == 1 ? "is" : "are", keys.split > 0 ? "split over partitions, having had" : "written in",
                     keys.sinceMs ? " since " + describeTime(*keys.sinceMs) : "", detail::describeEncodings(keys));
}

std::string hashedPartSentence(const Report& report) {
  if (!report.hashedPart) {
    return {};
  }
  return fmt::format(" {} {}.", report.producers.empty() ? "Keys stay together by" : "The hash covers only",
                     describe(*report.hashedPart));
}

std::string unexplainedSentence(const Report& report) {
  if (report.unexplainedRecords == 0) {
    return {};
  }
  return fmt::format(" No known hash explains {}.", partOf(report.unexplainedRecords, report.keyedRecords(),
                                                           keyedNoun(report), report.estimate.has_value()));
}

std::string whyKeysWereLost(const Report& report) {
  return report.input.whyKeysLost.empty() ? "" : ": " + report.input.whyKeysLost;
}

/// What a finding does not cover belongs beside it.
std::string coverageSentences(const Report& report) {
  std::string text;
  if (report.lostKeys > 0 && report.verdict != Verdict::KeysLost) {
    text += fmt::format(" The export lost the keys of {}{}.", partOf(report.lostKeys, report.total.records, "record"),
                        whyKeysWereLost(report));
  }
  if (!report.missingPartitions.empty() && report.total.records > 0) {
    text += fmt::format(" The dump covers only {} of the partitions.",
                        withCommas(report.partitions - report.missingPartitions.size()));
  }
  return text;
}

std::string oneProducerHeadline(const Report& report) {
  const Producer& producer = report.producers.front();
  std::vector<std::string> counts{withCommas(producer.partitions)};
  std::ranges::transform(producer.otherCounts, std::back_inserter(counts), withCommas);
  const std::string on = fmt::format("on {} partitions", listInWords(counts, "or"));
  const std::string fits = fmt::format("{} {}", detail::nameProducer(producer), on);
  const std::string all =
      report.estimate ? "every sampled record" : "all " + counted(report.keyedRecords(), keyedNoun(report));
  if (report.unexplainedRecords == 0 && detail::hasWeakHash(producer)) {
    return fmt::format("The rule of {} {} fits {}. It is {}, which is too simple to prove that client.",
                       shortName(producer), on, all, partition::hashName(producer.partitioners.front()->formula.hash));
  }
  if (report.unexplainedRecords == 0) {
    return report.logicalKeys ? fmt::format("The hash is that of {} throughout.", fits)
                              : fmt::format("One hash explains {}: that of {}.", all, fits);
  }
  return fmt::format("The hash of {} explains {}, and no known hash explains the rest.", fits,
                     partOf(producer.records, report.keyedRecords(), keyedNoun(report), report.estimate.has_value()));
}

std::string grownHeadline(const Report& report) {
  std::vector<std::string> steps;
  for (const Growth& growth : report.growth) {
    steps.push_back(fmt::format("from {} to {} partitions {}", growth.from, growth.to, detail::whenItGrew(growth)));
  }
  return fmt::format("The topic grew {}, with the hash of {} throughout.", listInWords(steps),
                     detail::nameProducer(report.producers.back()));
}

std::string severalCountsHeadline(const Report& report) {
  std::vector<std::string> counts;
  for (const Producer& producer : report.producers) {
    counts.push_back("on " + withCommas(producer.partitions));
  }
  return fmt::format("The hash of {} wrote this topic {} partitions.", detail::nameProducer(report.producers.back()),
                     listInWords(counts));
}

/// For a topic where each hash but today's was replaced by another.
std::string switchHeadline(const Report& report) {
  const auto named = [&](std::size_t index) {
    const Producer& producer = report.producers[index];
    return fmt::format("{} on {}", detail::nameProducer(producer), counted(producer.partitions, "partition"));
  };
  std::vector<std::string> steps;
  for (const Switch& change : report.switches) {
    steps.push_back(
        fmt::format("{} took over from {} {}", named(change.to), named(change.from), detail::whenItSwitched(change)));
  }
  return fmt::format("The hash changed: {}.", listInWords(steps));
}

bool onlySwitched(const Report& report) {
  return std::ranges::all_of(report.producers, [&](const Producer& producer) {
    return producer.hashesLike(report.mainProducer()) || detail::wasReplaced(producer, report);
  });
}

std::string mixedHeadline(const Report& report) {
  const bool oneCount = std::ranges::all_of(
      report.producers, [&](const Producer& each) { return each.partitions == report.producers.front().partitions; });
  std::vector<std::string> writers;
  for (const Producer& producer : report.producers) {
    writers.push_back(fmt::format("{}{} (about {})", detail::nameProducer(producer),
                                  oneCount ? "" : " on " + counted(producer.partitions, "partition"),
                                  percent(producer.share)));
  }
  return fmt::format("Clients that hash keys differently wrote this topic{}: {}.",
                     oneCount ? " on " + counted(report.producers.front().partitions, "partition") : "",
                     listInWords(writers));
}

std::string keyListHeadline(const Report& report) {
  const std::string holds = fmt::format("The input has {} with {}{}, but no partitions to tell a client by.",
                                        counted(report.total.records, "record"), report.estimate ? "about " : "",
                                        counted(report.keys, "distinct key"));
  return report.current ? fmt::format("{} They are placed here as by {}.", holds, describe(*report.current)) : holds;
}

std::string noHashHeadline(const Report& report) {
  if (const auto& hint = report.keyFormatHint) {
    return fmt::format("No known hash explains the keys as the dump shows them, but read as {} they fit {}.",
                       hint->format, describe(hint->scheme));
  }
  return fmt::format(
      "No known hash {} where these {} are.{}", report.followsKeyNumbers ? "is needed to explain" : "explains",
      counted(report.keys, "key"),
      report.followsKeyNumbers
          ? " They follow their numbers, as when records are dealt in turn or placed by number modulo the count."
          : "");
}

std::string keysIgnoredHeadline(const Report& report) {
  std::vector<std::uint32_t> used;
  for (std::uint32_t at = 0; at < report.perPartition.size(); ++at) {
    if (report.perPartition[at].records > 0) {
      used.push_back(at);
    }
  }
  return "No known hash explains this: keys wander over the partitions, as under a round-robin, sticky or random "
         "partitioner." +
         (report.idlePartitions.empty() ? ""
                                        : fmt::format(" Only partitions {} of the {} are used.",
                                                      detail::listPartitions(used), withCommas(report.partitions)));
}

std::string onePartitionHeadline(const Report& report) {
  if (report.partitions == 1 && !report.partitionsAreLowerBound) {
    return "The topic has one partition, so no hash matters and no key can be split.";
  }
  return fmt::format("All {} are on partition {}, and no known hash explains that.",
                     counted(report.total.records, "record"), report.recordSkew.busiest);
}

std::string producersHeadline(const Report& report) {
  if (report.producers.size() == 1) {
    return oneProducerHeadline(report);
  }
  if (report.verdict == Verdict::Mixed) {
    return (onlySwitched(report) ? switchHeadline(report) : mixedHeadline(report)) + unexplainedSentence(report);
  }
  return (report.verdict == Verdict::Grown ? grownHeadline(report) : severalCountsHeadline(report)) +
         unexplainedSentence(report);
}

std::string verdictSentences(const Report& report) {
  switch (report.verdict) {
    case Verdict::KeysIgnored:
      return keysIgnoredHeadline(report);
    case Verdict::NoKnownHash:
      return noHashHeadline(report);
    case Verdict::TooFewKeys:
      return fmt::format("Too few keys to name a client: with {}, a fit could be chance.",
                         report.hashedPart ? "so few distinct parts" : counted(report.keys, "distinct key"));
    case Verdict::OnePartition:
      return onePartitionHeadline(report);
    case Verdict::KeysLost:
      return fmt::format("No client can be named, because the export lost key bytes in {}{}.",
                         partOf(report.lostKeys, report.total.records, "record"), whyKeysWereLost(report));
    case Verdict::NoKeys:
      return fmt::format("No record has a key, among {}, so no hash placed them.", withCommas(report.total.records));
    case Verdict::NoPartitions:
      return keyListHeadline(report);
    case Verdict::NoRecords:
      return report.otherTopics.empty() ? "The dump has no records."
                                        : fmt::format("The dump has no records of {}.", inQuotes(report.topic));
    default:
      return producersHeadline(report);
  }
}

}  // namespace

std::string headline(const Report& report) {
  std::string text = encodingSentence(report) + verdictSentences(report) + hashedPartSentence(report) +
                     straySentences(report) + splitSentence(report) + coverageSentences(report);
  if (report.otherTopics.empty() || report.verdict == Verdict::NoRecords) {
    return text;
  }
  return fmt::format("This is {}, one of {} in the dump. {}", inQuotes(report.topic),
                     counted(report.otherTopics.size() + 1, "topic"), text);
}

}  // namespace keyroute::analysis
