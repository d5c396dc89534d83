#include <keyroute/evidence/analysis/wording.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/detail/phrases.hpp>

namespace keyroute::analysis {
namespace {

using detail::partOf;

/// What `Report::keyedRecords` counts, as far as it needs telling from the other records.
std::string_view keyedNoun(const Report& report) {
  if (report.lostKeys > 0) {
    return "usable record";
  }
  return report.nullKeys > 0 ? "keyed record" : "record";
}

std::string splitSentence(const Report& report) {
  if (report.splitKeyCount == 0) {
    return {};
  }
  std::string keys = partOf(report.splitKeyCount, report.keys, "key", report.estimate.has_value());
  keys.front() = keys.front() == 'a' ? 'A' : keys.front();
  return fmt::format(" {} {} on more than one partition, so {} order is not guaranteed.", keys,
                     report.splitKeyCount == 1 ? "sits" : "sit", report.splitKeyCount == 1 ? "its" : "their");
}

std::string unexplainedSentence(const Report& report) {
  if (report.unexplainedRecords == 0) {
    return {};
  }
  return fmt::format(" No known hash explains {}.", partOf(report.unexplainedRecords, report.keyedRecords(),
                                                           keyedNoun(report), report.estimate.has_value()));
}

/// What a finding does not cover belongs beside it.
std::string coverageSentences(const Report& report) {
  std::string text;
  if (report.lostKeys > 0) {
    text += fmt::format(" The export lost the keys of {}.", partOf(report.lostKeys, report.total.records, "record"));
  }
  if (!report.missingPartitions.empty()) {
    text += fmt::format(" The dump covers only {} of the partitions.",
                        withCommas(report.partitions - report.missingPartitions.size()));
  }
  return text;
}

std::string oneProducerHeadline(const Report& report) {
  const Producer& producer = report.producers.front();
  std::vector<std::string> counts{withCommas(producer.partitions)};
  std::ranges::transform(producer.otherCounts, std::back_inserter(counts), withCommas);
  const std::string fits =
      fmt::format("{} on {} partitions", detail::nameProducer(producer), listInWords(counts, "or"));
  if (report.unexplainedRecords == 0) {
    return fmt::format(
        "One hash explains {}: that of {}.",
        report.estimate ? "every sampled record" : "all " + counted(report.keyedRecords(), keyedNoun(report)), fits);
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
  return fmt::format("No known hash explains where these {} are.", counted(report.keys, "key"));
}

std::string producersHeadline(const Report& report) {
  if (report.producers.size() == 1) {
    return oneProducerHeadline(report);
  }
  if (report.verdict == Verdict::Mixed) {
    return mixedHeadline(report) + unexplainedSentence(report);
  }
  return (report.verdict == Verdict::Grown ? grownHeadline(report) : severalCountsHeadline(report)) +
         unexplainedSentence(report);
}

std::string skewCauseSentence(const Report& report, const Skew& skew, bool inBytes) {
  switch (skew.cause) {
    case SkewCause::HotKeys: {
      const std::string key = detail::nameKey(skew.hottest.value_or(KeyCount{}).key);
      const std::string share = percent(static_cast<double>(skew.hotLoad) / static_cast<double>(skew.peak));
      return fmt::format("{} {} of that. More partitions cannot split a key: give it a finer one.",
                         skew.hotKeys == 1 ? fmt::format("One hot key, {}, makes", key)
                                           : fmt::format("{} hot keys, led by {}, make", skew.hotKeys, key),
                         share);
    }
    case SkewCause::FewKeys:
      return fmt::format("{} too few to spread over {}.", counted(report.keys, "key is", "keys are"),
                         counted(report.partitions, "partition"));
    case SkewCause::UnluckyHashing:
      return fmt::format(
          "No hot key is to blame: too many {}keys happen to hash there, and another count would deal them anew.",
          inBytes ? "heavy " : "");
    case SkewCause::Keyless:
      return "Records without a key make most of the excess.";
    case SkewCause::Growth:
      return "Some records were placed on a smaller count, which reaches only the lower partitions.";
    default:
      return "No hot key accounts for it.";
  }
}

std::string skewSentence(const Report& report, const Skew& skew, bool inBytes) {
  return fmt::format("Partition {} holds {}, {:.1f} times an even share. {}", skew.busiest,
                     inBytes ? byteSize(skew.peak) : counted(skew.peak, "record"), skew.ratio,
                     skewCauseSentence(report, skew, inBytes));
}

/// `16 partitions`, `librdkafka-crc32`, or both: whatever changes.
std::string destinationOf(const Projection& projection, const Report& report) {
  const std::optional<Scheme> from = projection.from ? projection.from : report.current;
  const bool oneClient = projection.from || (report.verdict != Verdict::Mixed && !report.producers.empty());
  if (from && oneClient && from->partitioner == projection.to.partitioner) {
    return counted(projection.to.partitions, "partition");
  }
  return describe(projection.to);
}

std::string verdictSentences(const Report& report) {
  switch (report.verdict) {
    case Verdict::KeysIgnored:
      return "No known hash explains this: keys wander over the partitions, as under a round-robin, sticky or random "
             "partitioner." +
             splitSentence(report);
    case Verdict::NoKnownHash:
      return noHashHeadline(report) + splitSentence(report);
    case Verdict::TooFewKeys:
      return fmt::format("Too few keys to name a client: with {}, a fit could be chance.",
                         counted(report.keys, "distinct key")) +
             splitSentence(report);
    case Verdict::OnePartition:
      return fmt::format("All {} are on partition {}, and no known hash explains that.",
                         counted(report.total.records, "record"), report.recordSkew.busiest);
    case Verdict::KeysLost:
      return fmt::format("No client can be named, because the export lost key bytes in {}.",
                         partOf(report.lostKeys, report.total.records, "record"));
    case Verdict::NoKeys:
      return fmt::format("No record has a key, among {}, so no hash placed them.", withCommas(report.total.records));
    case Verdict::NoPartitions:
      return keyListHeadline(report);
    case Verdict::NoRecords:
      return report.otherTopics.empty() ? "The dump has no records."
                                        : fmt::format("The dump has no records of {}.", inQuotes(report.topic));
    default:
      return producersHeadline(report) + splitSentence(report) + coverageSentences(report);
  }
}

}  // namespace

std::string headline(const Report& report) {
  if (report.otherTopics.empty() || report.verdict == Verdict::NoRecords) {
    return verdictSentences(report);
  }
  return fmt::format("This is {}, one of {} in the dump. {}", inQuotes(report.topic),
                     counted(report.otherTopics.size() + 1, "topic"), verdictSentences(report));
}

std::string describeSkew(const Report& report) {
  const Skew& records = report.recordSkew;
  const Skew& bytes = report.byteSkew;
  if (records.peak == 0 || report.partitions - report.missingPartitions.size() < 2) {
    return {};
  }
  const bool bytesUneven = report.hasValueSizes && bytes.cause != SkewCause::Even;
  if (records.cause == SkewCause::Even) {
    const std::string even =
        fmt::format("The records are spread {}: the busiest partition holds {:.2f} times an even share.",
                    records.ratio < 1.2 ? "evenly" : "as evenly as so few can be", records.ratio);
    return bytesUneven ? even + " The bytes are not. " + skewSentence(report, bytes, true) : even;
  }
  std::string uneven = skewSentence(report, records, false);
  if (!bytesUneven) {
    return uneven;
  }
  const bool sameStory = bytes.busiest == records.busiest && bytes.cause == records.cause;
  return sameStory ? fmt::format("{} By bytes it holds {:.1f} even shares.", uneven, bytes.ratio)
                   : uneven + " " + skewSentence(report, bytes, true);
}

std::string describe(const Projection& projection, const Report& report) {
  const bool estimated = report.estimate.has_value();
  const Flow& moved = projection.moved;
  std::string text = fmt::format("Going to {} moves ", destinationOf(projection, report));
  if (moved.records == 0) {
    text += estimated ? "none of the sampled keys." : "no key.";
  } else {
    text += fmt::format("{} and {}{}.", partOf(moved.keys, projection.total.keys, "key", estimated),
                        partOf(moved.records, projection.total.records, keyedNoun(report), estimated),
                        report.hasValueSizes ? ", with " + byteSize(moved.bytes) : "");
  }
  if (projection.unplaced.records > 0) {
    text += fmt::format(" That leaves out {} whose key the client does not hash.",
                        counted(projection.unplaced.records, "record"));
  }
  // Formulas that agree on a power of two part ways on other counts.
  if (!report.producers.empty() && report.current && projection.to.partitioner == report.current->partitioner &&
      (projection.to.partitions & (projection.to.partitions - 1)) != 0) {
    const partition::Formula assumed = projection.to.partitioner->formula;
    for (const partition::Partitioner* other : report.producers.front().partitioners) {
      if (other->formula.hash == assumed.hash && other->formula != assumed && report.producers.size() == 1) {
        return text + fmt::format(" This assumes {}: {} fits the dump too, but would differ.",
                                  projection.to.partitioner->name, other->name);
      }
    }
  }
  return text;
}

std::string describe(Scheme scheme) {
  return fmt::format("{} on {}", scheme.partitioner->name, counted(scheme.partitions, "partition"));
}

std::string describeEvidence(const Producer& producer) {
  return fmt::format("less than 1 in 10^{}", producer.evidence);
}

std::string describeTime(std::int64_t timeMs) {
  const std::chrono::sys_time<std::chrono::milliseconds> time{std::chrono::milliseconds(timeMs)};
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:03} UTC", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

std::string_view verdictName(Verdict verdict) {
  constexpr std::array<std::string_view, 13> kNames = {
      "one-producer", "partly-explained", "grown",        "several-counts", "mixed",
      "keys-ignored", "no-known-hash",    "too-few-keys", "one-partition",  "keys-lost",
      "no-keys",      "no-partitions",    "no-records"};
  return kNames[static_cast<std::size_t>(verdict)];
}

std::string_view causeName(SkewCause cause) {
  constexpr std::array<std::string_view, 7> kNames = {"even",    "hot-keys", "few-keys", "unlucky-hashing",
                                                      "keyless", "growth",   "unknown"};
  return kNames[static_cast<std::size_t>(cause)];
}

}  // namespace keyroute::analysis
