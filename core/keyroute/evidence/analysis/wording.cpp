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
#include <keyroute/evidence/analysis/detail/skew.hpp>

namespace keyroute::analysis {
namespace {

using detail::keyedNoun;
using detail::partOf;
using detail::skewSentence;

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
      return fmt::format("No hot key is to blame: too many {}keys happen to hash there{}.", inBytes ? "heavy " : "",
                         detail::producersDisagree(report) ? "" : ", and another count would deal them anew");
    case SkewCause::Keyless:
      return "Records without a key make most of the excess.";
    case SkewCause::Growth:
      return "Some records were placed on a smaller count, which reaches only the lower partitions.";
    default:
      return report.hashedPart ? "Keys that share their hashed part share a partition, whatever the count."
                               : "No hot key accounts for it.";
  }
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

}  // namespace

std::string detail::skewSentence(const Report& report, const Skew& skew, bool inBytes) {
  return fmt::format("Partition {} holds {}, {:.1f} times an even share. {}", skew.busiest,
                     inBytes ? byteSize(skew.peak) : counted(skew.peak, "record"), skew.ratio,
                     skewCauseSentence(report, skew, inBytes));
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
  if (report.hashedPart) {
    text += fmt::format(" This hashes {}, as now.", describe(*report.hashedPart));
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

std::string shortName(const Producer& producer) {
  return producer.isCustom ? "custom" : std::string(producer.partitioners.front()->name);
}

std::string describeClients(const Producer& producer) {
  const std::string formula = partition::describe(producer.partitioners.front()->formula);
  if (producer.isCustom) {
    return formula + ": in no known client of this system.";
  }
  std::vector<std::string> defaults;
  std::vector<std::string> options;
  for (const bool isDefault : {true, false}) {
    for (const partition::Partitioner* each : producer.partitioners) {
      if (each->isDefault == isDefault &&
          std::ranges::count(defaults, each->client) + std::ranges::count(options, each->client) == 0) {
        (isDefault ? defaults : options).emplace_back(each->client);
      }
    }
  }
  return fmt::format("{}: {}{}{}.", formula, defaults.empty() ? "" : "the default in " + listInWords(defaults),
                     defaults.empty() || options.empty() ? "" : "; ",
                     options.empty() ? "" : "a setting in " + listInWords(options));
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

std::string_view encodingCauseName(EncodingCause cause) {
  constexpr std::array<std::string_view, 8> kNames = {"schema-id",        "json-spacing",    "json-member-order",
                                                      "connect-envelope", "integer-as-text", "integer-width",
                                                      "uuid-form",        "serializer"};
  return kNames[static_cast<std::size_t>(cause)];
}

std::string_view causeName(SkewCause cause) {
  constexpr std::array<std::string_view, 7> kNames = {"even",    "hot-keys", "few-keys", "unlucky-hashing",
                                                      "keyless", "growth",   "unknown"};
  return kNames[static_cast<std::size_t>(cause)];
}

}  // namespace keyroute::analysis
