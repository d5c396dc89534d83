#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/report/phrases.hpp>
#include <keyroute/evidence/report/wording.hpp>

namespace keyroute::analysis {
namespace {

using detail::keyedNoun;
using detail::partOf;

std::string someKeys(std::uint64_t part, std::uint64_t whole, const Report& report) {
  return detail::startSentence(partOf(part, whole, "key", report.estimate.has_value()));
}

std::string splitSentence(const Report& report) {
  if (report.splitKeyCount == 0) {
    return {};
  }
  return fmt::format(" {} {} on more than one partition.", someKeys(report.splitKeyCount, report.keys, report),
                     report.splitKeyCount == 1 ? "sits" : "sit");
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
                     keys.sinceMs ? " since " + formatDate(*keys.sinceMs) : "", detail::describeEncodings(keys));
}

std::string hashedPartSentence(const Report& report) {
  if (!report.hashedPart) {
    return {};
  }
  return fmt::format(" {} {}.", report.hashes.empty() ? "Keys stay together by" : "The hash covers only",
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

std::string oneHashHeadline(const Report& report) {
  const FittedHash& hash = report.hashes.front();
  std::vector<std::string> counts{withCommas(hash.partitions)};
  std::ranges::transform(hash.otherCounts, std::back_inserter(counts), withCommas);
  const std::string how =
      fmt::format("on {} partitions: {}", listInWords(counts, "or"), detail::nameHashAndClient(report, hash));
  if (report.unexplainedRecords > 0) {
    return fmt::format("One hash places {} {}. No known hash explains the rest.",
                       partOf(hash.records, report.keyedRecords(), keyedNoun(report), report.estimate.has_value()),
                       how);
  }
  return fmt::format(
      "One hash places {} {}.",
      report.estimate ? "every sampled record" : "all " + counted(report.keyedRecords(), keyedNoun(report)), how);
}

std::string severalCountsHeadline(const Report& report) {
  const std::string hash = detail::nameHashAndClient(report, report.established());
  if (report.verdict == Verdict::Grown) {
    return fmt::format("The topic grew {}. Its hash is {}.", detail::describeGrowth(report), hash);
  }
  const auto counts =
      collect(report.hashes, [](const FittedHash& each) { return "on " + withCommas(each.partitions); });
  return fmt::format("One hash wrote this topic {} partitions: {}.", listInWords(counts), hash);
}

std::string mixedHeadline(const Report& report) {
  std::vector<std::string> ways;
  for (const FittedHash& hash : report.hashes) {
    const detail::Subject writers =
        hash.standing == Standing::Outgrown ? detail::Subject() : detail::writersOf(report, hash, false);
    ways.push_back(
        fmt::format("{}{} (about {}{})", detail::nameHash(report, hash),
                    hash.partitions == report.partitions ? "" : " over " + counted(hash.partitions, "partition"),
                    percent(hash.share), writers.name.empty() ? "" : ", from " + writers.name));
  }
  std::string text = fmt::format("{} on the topic's {} in different ways: by {}.",
                                 report.writersDisagree() ? "Producers place keys" : "Keys were placed",
                                 counted(report.partitions, "partition"), listInWords(ways));
  for (const Switch& change : report.switches) {
    text += fmt::format(
        " Records of {} end where those of {} begin{}.", detail::nameHash(report, report.hashes[change.from]),
        detail::nameHash(report, report.hashes[change.to]), detail::whenBetween(change.lastOldMs, change.firstNewMs));
  }
  return text;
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

std::string hashesHeadline(const Report& report) {
  if (report.hashes.size() == 1) {
    return oneHashHeadline(report);
  }
  return (report.verdict == Verdict::Mixed ? mixedHeadline(report) : severalCountsHeadline(report)) +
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
      return hashesHeadline(report);
  }
}

}  // namespace

std::string headline(const Report& report) {
  if (!report.input.unconfirmedColumns.empty() && report.hashes.empty()) {
    return fmt::format(
        "Nothing can be told, because the file does not name its columns and no hash confirms a guess. If they are "
        "'{0}', as is taken below, give --format '{0}'.",
        report.input.unconfirmedColumns);
  }
  std::string text = encodingSentence(report) + verdictSentences(report) + hashedPartSentence(report) +
                     splitSentence(report) + coverageSentences(report);
  if (report.otherTopics.empty() || report.verdict == Verdict::NoRecords) {
    return text;
  }
  return fmt::format("This is {}, one of {} in the dump. {}", inQuotes(report.topic),
                     counted(report.otherTopics.size() + 1, "topic"), text);
}

}  // namespace keyroute::analysis
