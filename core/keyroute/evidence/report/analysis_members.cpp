#include <algorithm>
#include <array>
#include <cmath>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/limits.hpp>
#include <keyroute/evidence/report/members.hpp>
#include <keyroute/evidence/report/phrases.hpp>
#include <keyroute/evidence/report/wording.hpp>

namespace keyroute::audit::detail {
namespace {

using namespace analysis;
using Counts = std::vector<std::uint64_t>;

/// More than an analysis ever names. Each takes memory for every partition.
constexpr std::size_t kMostSavedHashes = 16;

double fourPlaces(double value) { return std::round(value * 10'000) / 10'000; }

void roundedMember(Members& in, std::string_view name, double& value) {
  double rounded = fourPlaces(value);
  in(name, rounded);
  in.keep(value, rounded);
}

std::string_view standingName(Standing standing) {
  constexpr std::array<std::string_view, 7> kNames{"established", "outgrown",    "stale-count", "stray",
                                                   "newcomer",    "predecessor", "past"};
  return kNames[static_cast<std::size_t>(standing)];
}

std::string_view orderName(Order order) {
  constexpr std::array<std::string_view, 3> kNames{"none", "times", "offsets"};
  return kNames[static_cast<std::size_t>(order)];
}

void timeMembers(Members in, TimeRange& time) {
  in("firstMs", time.firstMs);
  in("lastMs", time.lastMs);
  in.expect(time.firstMs <= time.lastMs, "lastMs", "is before the first");
}

void estimateMembers(Members in, Estimate& estimate) {
  roundedMember(in, "sampledShare", estimate.sampledShare);
  in("keysMargin", estimate.keysMargin);
  in("recordsMargin", estimate.recordsMargin);
  in("bytesMargin", estimate.bytesMargin);
  in("hotKeyUndercount", estimate.hotKeyUndercount);
}

void hashMembers(Members in, FittedHash& hash) {
  in("partitioners", hash.partitioners);
  in("partitions", hash.partitions);
  in("records", hash.records);
  in("onlyRecords", hash.onlyRecords);
  in("keys", hash.keys);
  roundedMember(in, "share", hash.share);
  in("evidence", hash.evidence);
  in("otherCounts", hash.otherCounts);
  in.object("time", hash.time, timeMembers);
  in.shown("formula", [&] { return partition::describe(hash.partitioners.front()->formula); });
  in("custom", hash.isCustom);
  in("stopped", hash.stopped);
  if (in.has("standing")) {
    in.named("standing", hash.standing, Standing::Past, standingName);
    in("splitKeys", hash.splitKeys);
  }
  in.expect(!hash.partitioners.empty(), "partitioners", "is empty");
  in.expect(hash.partitions > 0, "partitions", "is out of range");
}

void growthMembers(Members in, Growth& growth) {
  in("from", growth.from);
  in("to", growth.to);
  in("lastOldMs", growth.lastOldMs);
  in("firstNewMs", growth.firstNewMs);
}

void hashedPartMembers(Members in, HashedPart& part) {
  in.named("rule", part.rule, static_cast<HashedPart::Rule>(keys::kHashedPartRules.size() - 1), keys::ruleName);
  in.shown("description", [&] { return describe(part); });
  if (in.has("field", !part.field.empty())) {
    in("field", part.field);
  }
  if (in.has("separator",
             part.rule == HashedPart::Rule::BeforeSeparator || part.rule == HashedPart::Rule::AfterSeparator)) {
    std::string separator(1, part.separator);
    in("separator", separator);
    in.keep(part.separator, separator[0]);
    in("occurrence", part.occurrence);
  }
}

void logicalKeyMembers(Members in, LogicalKeys& keys) {
  in("keys", keys.keys);
  in("reencoded", keys.reencoded);
  in("split", keys.split);
  in.named("cause", keys.cause, EncodingCause::Serializer, encodingCauseName);
  in.shown("description", [&] { return analysis::detail::describeEncodings(keys); });
  in("sinceMs", keys.sinceMs);
  in.hex("beforeHex", keys.before);
  in.hex("afterHex", keys.after);
}

void compactionMembers(Members in, Compaction& rows) {
  in("tombstones", rows.tombstones);
  in("deletedButLive", rows.deletedButLive);
  in("staleValues", rows.staleValues);
  in("recreated", rows.recreated);
  in("undecided", rows.undecided);
  in("maybeMoved", rows.maybeMoved);
  in.added("cleared", rows.cleared);
  in.added("emptyValues", rows.emptyValues);
  in("erasedButLive", rows.erasedButLive);
  in("erasedKeys", rows.erasedKeys);
  in("erasedAbsent", rows.erasedAbsent);
  in("estimated", rows.estimated);
  in.expect(rows.maybeMoved <= rows.deletedButLive, "deletedButLive", "is less than its parts");
}

void writerMembers(Members in, Writer& writer, analysis::Report& report) {
  std::string by = labelName(report.attribution.by);
  in("by", by);
  const Result<Label> label = in.isReading() ? parseLabel(by) : Label();
  in.expect(label.has_value(), "by", "is no label");
  in.keep(report.attribution.by, label.value_or(Label()));
  in("name", writer.name);
  in("records", writer.records);
  in.shown("partitioners", [&] {
    std::vector<std::string_view> names;
    for (const std::size_t hash : writer.hashes) {
      for (const partition::Partitioner* each : report.hashes[hash].partitioners) {
        appendOnce(names, each->name);
      }
    }
    return names;
  });
  in("stray", writer.stray);
  // As text, since JavaScript would round them.
  std::vector<std::string> ids = collect(writer.producerIds, [](std::int64_t id) { return std::to_string(id); });
  in("producerIds", ids);
  for (const std::string& digits : in.isReading() ? ids : std::span<std::string>()) {
    in.expect(parseInteger<std::int64_t>(digits).has_value(), "producerIds", "must hold whole numbers");
    writer.producerIds.push_back(parseInteger<std::int64_t>(digits).value_or(0));
  }
  in("lastMs", writer.lastMs);
  in.expect(writer.records <= report.total.records, "records", "is more than the topic has");
}

void keyListMembers(Members& owner, std::string_view name, std::vector<KeyCount>& keys, std::size_t partitions) {
  owner.list(name, keys, [&](Members in, KeyCount& key) {
    in.shown("key", [&] {
      // Tabs and line ends are text, and JSON can hold them.
      const bool isText =
          isValidUtf8(key.key) && std::ranges::none_of(key.key, [](unsigned char byte) { return byte < '\t'; });
      return isText ? key.key : keys::displayKey(key.key);
    });
    in.hex("keyHex", key.key);
    in("records", key.load.records);
    in("bytes", key.load.bytes);
    in.list("partitions", key.partitions, [&](Members place, KeyOnPartition& on) {
      place("partition", on.partition);
      place("records", on.records);
      place.expect(on.partition < partitions, "partition", "is not the topic's");
    });
    if (in.has("fullSize", key.fullSize.has_value())) {
      in("fullSize", key.fullSize);
    }
  });
}

void skewMembers(Members& skews, std::string_view measure, Skew& whole, std::size_t partitions) {
  std::optional<Skew> measured = whole.peak > 0 ? std::optional(whole) : std::nullopt;
  skews.object(measure, measured, [&](Members in, Skew& skew) {
    in("partition", skew.busiest);
    in("peak", skew.peak);
    roundedMember(in, "ratio", skew.ratio);
    in.named("cause", skew.cause, SkewCause::Unknown, causeName);
    in.expect(skew.busiest < partitions && skew.peak > 0, "partition", "holds nothing");
  });
  skews.keep(whole, measured.value_or(Skew()));
}

void totalMembers(Members& in, analysis::Report& report) {
  in.orNull("topic", report.topic);
  in("records", report.total.records);
  in("bytes", report.total.bytes);
  in("keys", report.keys);
  in("nullKeys", report.nullKeys);
  in("emptyKeys", report.emptyKeys);
  in("lostKeys", report.lostKeys);
  in.expect(report.nullKeys + report.lostKeys <= report.total.records, "records", "is less than its parts");
  in("brokenRows", report.input.brokenRows);
  in.keep(report.input.topic, report.topic);
  in.keep(report.input.records, report.total.records);
  in.object("time", report.time, timeMembers);
  in.object("estimate", report.estimate, estimateMembers);
  in.orNull("partitions", report.partitions);
  in("partitionsAreLowerBound", report.partitionsAreLowerBound);
  in.column("perPartition", report.perPartition, &Load::records, true);
  in.column("bytesPerPartition", report.perPartition, &Load::bytes);
  // One more than the count, for a client that counts from 1.
  in.expect(report.perPartition.size() - report.partitions <= 1 && report.partitions <= limits::kDumpPartitions,
            "perPartition", "must have a figure for each partition");
  in("missingPartitions", report.missingPartitions);
  in.expect(report.missingPartitions.size() <= report.partitions, "missingPartitions", "lists too many");
}

/// A row for each hash, then for the unexplained, the keyless and the lost. A row of zeros is empty.
void authorshipMembers(Members& in, analysis::Report& report) {
  const std::size_t hashes = report.hashes.size();
  const auto figureOf = [&](Authorship& authors, std::size_t row) -> std::uint64_t& {
    return row < hashes ? authors.byHash[row]
                        : *std::array{&authors.unexplained, &authors.keyless, &authors.lost}[row - hashes];
  };
  std::optional<std::vector<Counts>> rows;
  for (std::size_t row = 0; row < hashes + 3 && !report.writtenBy.empty(); ++row) {
    Counts& records = (rows ? *rows : rows.emplace()).emplace_back();
    std::ranges::for_each(report.writtenBy, [&](Authorship& authors) { records.push_back(figureOf(authors, row)); });
    records.resize(sumOf(records) > 0 ? records.size() : 0);
  }
  in("writtenBy", rows);
  in.expect(!rows || rows->size() == hashes + 3, "writtenBy", "must have a row for each producer, and three more");
  std::uint64_t placed = 0;
  for (std::size_t at = 0; in.isReading() && rows && at < report.perPartition.size() && !in.failed(); ++at) {
    Authorship& authors = report.writtenBy.emplace_back(Authorship{Counts(hashes)});
    std::uint64_t records = 0;
    for (std::size_t row = 0; row < rows->size(); ++row) {
      records += figureOf(authors, row) = at < (*rows)[row].size() ? (*rows)[row][at] : 0;
    }
    placed += records;
    in.expect(records == report.perPartition[at].records && placed <= report.total.records, "writtenBy",
              "contradicts the records");
  }
}

void drawnWriterMembers(Members in, Writer& writer, const analysis::Report& report) {
  in("producers", writer.hashes);
  in("partlyStray", writer.partlyStray);
  in("sampledKeys", writer.sampledKeys);
  in("hasMoreProducerIds", writer.hasMoreProducerIds);
  in("perPartition", writer.perPartition);
  in("perSlice", writer.perSlice);
  // Release 0.2 did not look, so any name that it saved may be a key.
  in.keep(writer.repeatsKey,
          writer.sampledKeys <= 2 || std::ranges::count(report.hotKeys, writer.name, &KeyCount::key) > 0);
  in.added("repeatsKey", writer.repeatsKey);
  in.added("isNumbered", writer.isNumbered);
  in.expect(std::ranges::all_of(writer.hashes, [&](std::size_t hash) { return hash < report.hashes.size(); }),
            "producers", "has lost an entry");
  in.expect(writer.perPartition.empty() || (writer.perPartition.size() == report.perPartition.size() &&
                                            sumOf(writer.perPartition) == writer.records),
            "perPartition", "contradicts the writer's records");
  in.expect(writer.perSlice.empty() || writer.perSlice.size() == report.perSlice.size(), "perSlice",
            "must have a figure for each slice");
}

/// Release 0.2 saved no standings, and every hash reads as established. They follow from what it did save.
void restoreStandings(analysis::Report& report) {
  for (std::size_t i = 0; i < report.hashes.size(); ++i) {
    FittedHash& hash = report.hashes[i];
    if (!hash.hasFormula(report.current->partitioner->formula)) {
      hash.standing =
          std::ranges::count(report.switches, i, &Switch::from) > 0 ? Standing::Predecessor : Standing::Stray;
    } else if (i + 1 < report.hashes.size() && hash.hashesLike(report.hashes[i + 1])) {
      hash.standing =
          report.verdict == Verdict::SeveralCounts && report.time ? Standing::StaleCount : Standing::Outgrown;
    }
  }
}

}  // namespace

void schemeMembers(Members in, Scheme& scheme) {
  in("partitioner", scheme.partitioner);
  in("partitions", scheme.partitions);
  in.expect(scheme.partitions >= 1 && scheme.partitions <= limits::kProjectedPartitions, "partitions",
            "is out of range");
}

void analysisMembers(Members& topic, analysis::Report& report) {
  topic.named("verdict", report.verdict, Verdict::NoRecords, verdictName);
  topic.shown("headline", [&] { return headline(report); });
  totalMembers(topic, report);
  if (topic.has("order")) {
    topic.named("order", report.order, Order::Offsets, orderName);
  }
  topic.list("producers", report.hashes, hashMembers);
  topic.expect(report.hashes.size() <= kMostSavedHashes &&
                   (report.verdict <= Verdict::Mixed) != report.hashes.empty() &&
                   (report.verdict != Verdict::OneHash || report.hashes.size() == 1),
               "producers", "has lost or gained an entry");
  topic("unexplainedRecords", report.unexplainedRecords);
  topic.list("growth", report.growth, growthMembers);
  topic.expect(report.verdict != Verdict::Grown || !report.growth.empty(), "growth", "contradicts the verdict");
  topic.list("switches", report.switches, [&](Members in, Switch& change) {
    in.shown("from", [&] { return report.hashes[change.from].partitioners.front()->name; });
    in.shown("to", [&] { return report.hashes[change.to].partitioners.front()->name; });
    in("lastOldMs", change.lastOldMs);
    in("firstNewMs", change.firstNewMs);
  });
  topic.object("hashedPart", report.hashedPart, hashedPartMembers);
  topic.object("logicalKeys", report.logicalKeys, logicalKeyMembers);
  topic.list("writers", report.attribution.writers,
             [&](Members in, Writer& writer) { writerMembers(in, writer, report); });
  topic.object("compaction", report.compaction, compactionMembers);
  topic("abortedRecords", report.input.abortedRecords);
  keyListMembers(topic, "hotKeys", report.hotKeys, report.perPartition.size());
  Members split = topic.object("split");
  split("keys", report.splitKeyCount);
  split("records", report.splitKeyRecords);
  keyListMembers(split, "hottest", report.splitKeys, report.perPartition.size());
  Members skews = topic.object("skew");
  skewMembers(skews, "records", report.recordSkew, report.perPartition.size());
  skewMembers(skews, "bytes", report.byteSkew, report.perPartition.size());
  topic.list("betterCounts", report.betterCounts, [](Members in, CountOption& option) {
    in("partitions", option.partitions);
    in("peakRecords", option.peakRecords);
    roundedMember(in, "ratio", option.ratio);
  });
  topic.list("otherTopics", report.otherTopics, [](Members in, TopicCount& other) {
    in("topic", other.name);
    in("records", other.records);
  });
}

void drawingMembers(Members& drawing, analysis::Report& report) {
  drawing("source", report.input.source);
  drawing("whyKeysLost", report.input.whyKeysLost);
  drawing.added("unconfirmedColumns", report.input.unconfirmedColumns);
  drawing("hasValueSizes", report.hasValueSizes);
  drawing("followsKeyNumbers", report.followsKeyNumbers);
  drawing.added("coverageIsKnown", report.coverageIsKnown);
  drawing("idlePartitions", report.idlePartitions);
  drawing("sliceMs", report.sliceMs);
  drawing("perSlice", report.perSlice);
  drawing.expect(report.perSlice.empty() || (report.time && report.sliceMs > 0), "perSlice", "has no times");
  authorshipMembers(drawing, report);
  for (const auto& [name, skew] : {std::pair("recordSkew", &report.recordSkew), {"byteSkew", &report.byteSkew}}) {
    Members in = drawing.object(name);
    in("ratio", skew->ratio);
    if (in.has("keyHex", skew->hottest.has_value())) {
      in("hotKeys", skew->hotKeys);
      in("hotLoad", skew->hotLoad);
      in.hex("keyHex", (skew->hottest ? *skew->hottest : skew->hottest.emplace()).key);
    }
  }
  drawing.object("current", report.current, schemeMembers);
  drawing.expect(report.current || report.hashes.empty(), "current", "is missing");
  drawing.object("keyFormatHint", report.keyFormatHint, [](Members in, KeyFormatHint& hint) {
    schemeMembers(in, hint.scheme);
    in("format", hint.format);
  });
  if (!report.hashes.empty()) {
    drawing.column("shares", report.hashes, &FittedHash::share);
  }
  auto ends = collect(report.switches, [](const Switch& change) { return std::vector{change.from, change.to}; });
  if (!ends.empty()) {
    drawing("switches", ends);
  }
  for (std::size_t i = 0; drawing.isReading() && i < report.switches.size() && !drawing.failed(); ++i) {
    drawing.expect(i < ends.size() && ends[i].size() == 2 && std::max(ends[i][0], ends[i][1]) < report.hashes.size(),
                   "switches", "must hold pairs of producers");
    std::tie(report.switches[i].from, report.switches[i].to) =
        drawing.failed() ? std::pair<std::size_t, std::size_t>() : std::pair(ends[i][0], ends[i][1]);
  }
  if (drawing.has("lateArrivals", !report.lateArrivals.empty())) {
    drawing.list("lateArrivals", report.lateArrivals, growthMembers);
  }
  drawing.expect(report.attribution.writers.size() <= (2 * limits::kWriters) + 1, "writers", "lists too many");
  drawing.listAgain("writers", report.attribution.writers,
                    [&](Members in, Writer& writer) { drawnWriterMembers(in, writer, report); });
  const auto established = [&] {
    return std::ranges::count(report.hashes, Standing::Established, &FittedHash::standing);
  };
  if (drawing.isReading() && !drawing.failed() && established() > 1) {
    restoreStandings(report);
  }
  drawing.expect(report.hashes.empty() || established() > 0, "current", "is none of the producers");
}

}  // namespace keyroute::audit::detail
