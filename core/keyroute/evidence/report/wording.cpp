#include <keyroute/evidence/report/wording.hpp>

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/count/label_safety.hpp>
#include <keyroute/evidence/report/phrases.hpp>

namespace keyroute::analysis {
namespace {

using detail::keyedNoun;
using detail::partOf;

/// `16 partitions`, `librdkafka-crc32`, or both: whatever changes.
std::string destinationOf(const Projection& projection, const Report& report) {
  const std::optional<Scheme> from = projection.from ? projection.from : report.current;
  const bool oneClient = projection.from || (report.verdict != Verdict::Mixed && !report.hashes.empty());
  if (from && oneClient && from->partitioner == projection.to.partitioner) {
    return counted(projection.to.partitions, "partition");
  }
  return describe(projection.to);
}

}  // namespace

std::string describeSkew(const Report& report) {
  const Skew& records = report.recordSkew;
  const Skew& bytes = report.byteSkew;
  if (records.peak == 0 || report.partitions - report.missingPartitions.size() < 2) {
    return {};
  }
  std::string text = detail::describeBusiest(report, false) + ".";
  if (records.cause == SkewCause::Even && records.ratio < kEvenRatio) {
    text = fmt::format("The records are spread evenly: the busiest partition holds {:.2f} times an even share.",
                       records.ratio);
  } else if (records.cause == SkewCause::Even) {
    const auto empty = static_cast<std::size_t>(std::ranges::count(report.perPartition, 0U, &Load::records)) -
                       report.missingPartitions.size();
    text = fmt::format(
        "Partition {} holds {}, {:.1f} times an even share{}. A hash spreads so few no better than chance does.",
        records.busiest, counted(records.peak, "record"), records.ratio,
        empty > 0 && empty < report.partitions
            ? fmt::format(", and {} empty", counted(empty, "partition is", "partitions are"))
            : "");
  }
  if (!report.hasValueSizes || bytes.cause == SkewCause::Even) {
    return text;
  }
  return bytes.busiest == records.busiest && bytes.cause == records.cause
             ? fmt::format("{} By bytes it holds {:.1f} even shares.", text, bytes.ratio)
             : fmt::format("{} {}.", text, detail::describeBusiest(report, true));
}

std::string describe(const Compaction& compaction) {
  std::vector<std::string> kinds;
  for (const auto& [keys, kind] : {std::pair(compaction.deletedButLive, "with a tombstone that missed a value"),
                                   {compaction.staleValues, "with a stale value"},
                                   {compaction.recreated, "created again"},
                                   {compaction.cleared, "whose old copy was cleared"},
                                   {compaction.undecided, "undecided"}}) {
    if (keys > 0) {
      kinds.push_back(fmt::format("{}{} {}", compaction.estimated ? "about " : "", counted(keys, "key"), kind));
    }
  }
  std::string erased = "Once a tombstone expires, no record shows that its delete was missed";
  if (compaction.erasedButLive && compaction.erasedKeys) {
    erased = fmt::format("{} of the {} as listed", counted(*compaction.erasedButLive, "live copy", "live copies"),
                         counted(*compaction.erasedKeys, "erased key"));
  }
  if (const std::uint64_t absent = compaction.erasedAbsent.value_or(0); absent > 0) {
    erased += fmt::format("; {} no record here", counted(absent, "key has", "keys have"));
  }
  return fmt::format("{}; {}. {}.", counted(compaction.tombstones, "tombstone"),
                     kinds.empty() ? "no missed delete or stale value shows" : listInWords(kinds), erased);
}

std::string nameWriter(const LabelledWriters& attribution, const Writer& writer) {
  constexpr std::size_t kNamedIds = 3;
  const std::optional<std::string>& header = attribution.by.header;
  if (!header) {
    return writer.name ? "producer id " + *writer.name : "the writer without a producer id";
  }
  if (!writer.name) {
    return fmt::format("the writer without the header {}", inQuotes(*header));
  }
  // `billing` speaks for itself as a `source`, but `2` as a `schema-version` does not.
  std::string name = detail::namesService(*header) ? inQuotes(*writer.name)
                                                   : fmt::format("{}={}", printable(*header), inQuotes(*writer.name));
  auto ids = collect(firstFew(writer.producerIds, kNamedIds), [](std::int64_t id) { return std::to_string(id); });
  if (writer.hasMoreProducerIds || writer.producerIds.size() > kNamedIds) {
    ids.emplace_back("others");
  }
  return ids.empty() ? name : fmt::format("{} (producer id{} {})", name, ids.size() > 1 ? "s" : "", listInWords(ids));
}

std::string describeHashing(const Report& report, const Writer& writer) {
  std::vector<std::string> hashes;
  for (const std::size_t index : writer.hashes) {
    const FittedHash& hash = report.hashes[index];
    const bool isStale = hash.standing == Standing::StaleCount && writer.stray == true;
    appendOnce(hashes,
               detail::nameHash(report, hash) + (isStale ? " over " + counted(hash.partitions, "partition") : ""));
  }
  if (!hashes.empty() || writer.stray == true) {
    return hashes.empty() ? "no known hash" : listInWords(hashes);
  }
  if (report.hashes.empty()) {
    return "unknown";
  }
  return writer.sampledKeys == 0 ? "no keys" : "too few keys to tell";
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
  if (!report.hashes.empty() && report.current && projection.to.partitioner == report.current->partitioner &&
      (projection.to.partitions & (projection.to.partitions - 1)) != 0) {
    const partition::Formula assumed = projection.to.partitioner->formula;
    for (const partition::Partitioner* other : report.hashes.front().partitioners) {
      if (other->formula.hash == assumed.hash && other->formula != assumed && report.hashes.size() == 1) {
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

std::string shortName(const FittedHash& hash) {
  return hash.isCustom ? "custom" : std::string(hash.partitioners.front()->name);
}

std::string describeClients(const FittedHash& hash) {
  const std::string formula = partition::describe(hash.partitioners.front()->formula);
  if (hash.isCustom) {
    return formula + ": in no known client of this system.";
  }
  std::vector<std::string> defaults;
  std::vector<std::string> options;
  for (const bool isDefault : {true, false}) {
    for (const partition::Partitioner* each : hash.partitioners) {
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

std::string describeEvidence(const FittedHash& hash) { return fmt::format("less than 1 in 10^{}", hash.evidence); }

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

std::vector<Moment> moments(const Report& report) {
  std::vector<Moment> found;
  const auto add = [&](std::optional<std::int64_t> timeMs, std::string what) {
    if (timeMs) {
      found.push_back({*timeMs, std::move(what)});
    }
  };
  for (std::size_t i = 0; i < report.hashes.size(); ++i) {
    const FittedHash& stray = report.hashes[i];
    const bool isToldAlready = i > 0 && stray.hashesLike(report.hashes[i - 1]);
    if (stray.time && !isToldAlready && (stray.standing == Standing::Stray || stray.standing == Standing::StaleCount)) {
      const std::string writers = detail::writersOf(report, stray).name;
      add(stray.time->firstMs,
          fmt::format("The first stray record here{}, placed by {} on {}.", writers.empty() ? "" : " of " + writers,
                      detail::nameHash(report, stray), counted(stray.partitions, "partition")));
    }
  }
  for (const Switch& change : report.switches) {
    add(change.firstNewMs,
        fmt::format("The hash changes from {} to {}.", detail::nameHash(report, report.hashes[change.from]),
                    detail::nameHash(report, report.hashes[change.to])));
  }
  for (const Growth& growth : report.growth) {
    add(growth.firstNewMs, fmt::format("The topic has grown from {} to {} partitions.", growth.from, growth.to));
  }
  for (const Growth& late : report.lateArrivals) {
    add(late.firstNewMs, fmt::format("Partitions from {} up get their first record.", late.from));
  }
  if (const auto& keys = report.logicalKeys) {
    add(keys->sinceMs, fmt::format("Keys come in a new encoding: {}.", detail::describeEncodings(*keys)));
  }
  std::ranges::sort(found, {}, &Moment::timeMs);
  return found;
}

}  // namespace keyroute::analysis
