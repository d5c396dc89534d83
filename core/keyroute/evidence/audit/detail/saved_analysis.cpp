#include <algorithm>
#include <numeric>

#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/analysis/wording.hpp>
#include <keyroute/evidence/audit/detail/saved_fields.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::audit::detail {
namespace {

using analysis::Verdict;

/// More than an analysis ever names. Each takes memory for every partition.
constexpr std::size_t kMostSavedProducers = 16;

std::uint64_t sumOfSaved(const std::vector<std::uint64_t>& counts) { return std::reduce(counts.begin(), counts.end()); }

const partition::Partitioner* savedPartitioner(const SavedFields& in, std::string_view field, std::string_view name) {
  const Result<const partition::Partitioner*> found = partition::findPartitioner(name);
  in.expect(found.has_value(), field, "names a partitioner that this version does not know");
  return found.value_or(&partition::defaultPartitioner());
}

analysis::Scheme savedScheme(const SavedFields& in) {
  const analysis::Scheme scheme{savedPartitioner(in, "partitioner", in.text("partitioner")),
                                in.partition("partitions")};
  in.expect(scheme.partitions >= 1 && scheme.partitions <= limits::kProjectedPartitions, "partitions",
            "is out of range");
  return scheme;
}

std::optional<analysis::TimeRange> savedPeriod(const SavedFields& in) {
  if (!in.has("time")) {
    return std::nullopt;
  }
  const SavedFields time = in.object("time");
  const analysis::TimeRange range{time.time("firstMs"), time.time("lastMs")};
  time.expect(range.firstMs <= range.lastMs, "lastMs", "is before the first");
  return range;
}

/// Each part of the report, after those that it is checked against.
class SavedAnalysis {
 public:
  explicit SavedAnalysis(const SavedFields& topic) : in_(topic), drawing_(topic.object("drawing")) {}

  analysis::Report read() && {
    for (const auto part : {&SavedAnalysis::readTotals, &SavedAnalysis::readPartitions, &SavedAnalysis::readProducers,
                            &SavedAnalysis::readAuthorship, &SavedAnalysis::readChanges, &SavedAnalysis::readKeys,
                            &SavedAnalysis::readWriters, &SavedAnalysis::readCompaction}) {
      if (!in_.failed()) {
        (this->*part)();
      }
    }
    return std::move(report_);
  }

 private:
  void readTotals() {
    report_.verdict = in_.named("verdict", Verdict::NoRecords, analysis::verdictName);
    report_.topic = in_.text("topic");
    report_.total = {in_.count("records"), in_.count("bytes")};
    report_.keys = in_.count("keys");
    report_.nullKeys = in_.count("nullKeys");
    report_.emptyKeys = in_.count("emptyKeys");
    report_.lostKeys = in_.count("lostKeys");
    report_.unexplainedRecords = in_.count("unexplainedRecords");
    in_.expect(report_.nullKeys + report_.lostKeys <= report_.total.records, "records", "is less than its parts");
    report_.input = {.source = drawing_.text("source"),
                     .topic = report_.topic,
                     .records = report_.total.records,
                     .brokenRows = in_.count("brokenRows"),
                     .abortedRecords = in_.count("abortedRecords"),
                     .whyKeysLost = drawing_.text("whyKeysLost")};
    report_.hasValueSizes = drawing_.flag("hasValueSizes");
    report_.followsKeyNumbers = drawing_.flag("followsKeyNumbers");
    report_.time = savedPeriod(in_);
    report_.sliceMs = drawing_.time("sliceMs");
    report_.perSlice = drawing_.counts("perSlice");
    drawing_.expect(report_.perSlice.empty() || (report_.time && report_.sliceMs > 0), "perSlice", "has no times");
    for (const SavedFields& other : in_.objects("otherTopics")) {
      report_.otherTopics.push_back({other.text("topic"), other.count("records")});
    }
    if (in_.has("estimate")) {
      const SavedFields in = in_.object("estimate");
      report_.estimate = {in.amount("sampledShare", 1), in.count("keysMargin"), in.count("recordsMargin"),
                          in.count("bytesMargin"), in.count("hotKeyUndercount")};
    }
  }

  void readPartitions() {
    const std::vector<std::uint64_t> records = in_.counts("perPartition");
    const std::vector<std::uint64_t> bytes = in_.counts("bytesPerPartition");
    report_.partitions = in_.has("partitions") ? in_.partition("partitions") : 0;
    // One more than the count, for a client that counts from 1.
    in_.expect(records.size() >= report_.partitions && records.size() <= report_.partitions + 1 &&
                   report_.partitions <= limits::kDumpPartitions && bytes.size() == records.size(),
               "perPartition", "must have a figure for each partition");
    for (std::size_t at = 0; at < records.size() && !in_.failed(); ++at) {
      report_.perPartition.push_back({records[at], bytes[at]});
    }
    report_.partitionsAreLowerBound = in_.flag("partitionsAreLowerBound");
    report_.missingPartitions = in_.partitions("missingPartitions");
    in_.expect(report_.missingPartitions.size() <= report_.partitions, "missingPartitions", "lists too many");
    report_.idlePartitions = drawing_.partitions("idlePartitions");
    report_.recordSkew = readSkew("records", "recordSkew");
    report_.byteSkew = readSkew("bytes", "byteSkew");
    for (const SavedFields& in : in_.objects("betterCounts")) {
      report_.betterCounts.push_back(
          {in.partition("partitions"), in.count("peakRecords"), in.amount("ratio", limits::kPartitions)});
    }
  }

  [[nodiscard]] analysis::Skew readSkew(std::string_view measure, std::string_view drawn) const {
    const SavedFields skews = in_.object("skew");
    if (!skews.has(measure)) {
      return {};
    }
    const SavedFields in = skews.object(measure);
    const SavedFields more = drawing_.object(drawn);
    analysis::Skew skew{in.partition("partition"), in.count("peak"), more.amount("ratio", limits::kPartitions),
                        in.named("cause", analysis::SkewCause::Unknown, analysis::causeName)};
    in.expect(skew.busiest < report_.perPartition.size() && skew.peak > 0, "partition", "holds nothing");
    if (more.has("keyHex")) {
      skew.hotKeys = more.partition("hotKeys");
      skew.hotLoad = more.count("hotLoad");
      skew.hottest = {.key = more.hexBytes("keyHex")};
    }
    return skew;
  }

  void readProducers() {
    const std::vector<SavedFields> producers = in_.objects("producers");
    const std::vector<json::Node> shares = producers.empty() ? std::vector<json::Node>() : drawing_.list("shares");
    const bool namesAHash = report_.verdict <= Verdict::Mixed;
    in_.expect(producers.size() == shares.size() && producers.size() <= kMostSavedProducers &&
                   (!namesAHash || !producers.empty()),
               "producers", "has lost or gained an entry");
    for (std::size_t i = 0; i < producers.size() && !in_.failed(); ++i) {
      const SavedFields& in = producers[i];
      analysis::Producer producer{.partitions = in.partition("partitions"),
                                  .otherCounts = in.partitions("otherCounts"),
                                  .records = in.count("records"),
                                  .onlyRecords = in.count("onlyRecords"),
                                  .keys = in.count("keys"),
                                  .share = shares[i].number().value_or(-1),
                                  .evidence = in.partition("evidence"),
                                  .time = savedPeriod(in),
                                  .stopped = in.flag("stopped"),
                                  .isCustom = in.flag("custom")};
      for (const std::string& name : in.texts("partitioners")) {
        producer.partitioners.push_back(savedPartitioner(in, "partitioners", name));
      }
      in.expect(!producer.partitioners.empty(), "partitioners", "is empty");
      in.expect(producer.partitions > 0, "partitions", "is out of range");
      // Rounding may put a share a hair above 1.
      drawing_.expect(producer.share >= 0 && producer.share < 1.001, "shares", "must be from 0 to 1");
      report_.producers.push_back(std::move(producer));
    }
    in_.expect(report_.verdict != Verdict::OneProducer || producers.size() == 1, "verdict",
               "contradicts the producers");
    if (drawing_.has("current")) {
      report_.current = savedScheme(drawing_.object("current"));
    }
    if (drawing_.has("keyFormatHint")) {
      const SavedFields hint = drawing_.object("keyFormatHint");
      report_.keyFormatHint = {hint.text("format"), savedScheme(hint)};
    }
    drawing_.expect(report_.current || producers.empty(), "current", "is missing");
  }

  void readAuthorship() {
    if (!drawing_.has("writtenBy")) {
      return;
    }
    const std::size_t producers = report_.producers.size();
    const std::vector<json::Node> rows = drawing_.list("writtenBy");
    drawing_.expect(rows.size() == producers + 3, "writtenBy", "must have a row for each producer, and three more");
    report_.writtenBy.resize(report_.perPartition.size());
    for (std::size_t row = 0; row < rows.size() && !in_.failed(); ++row) {
      std::vector<std::uint64_t> records = drawing_.countsIn(rows[row]);
      records.resize(report_.writtenBy.size());
      for (std::size_t at = 0; at < records.size(); ++at) {
        report_.writtenBy[at].byProducer.push_back(records[at]);
      }
    }
    std::uint64_t placed = 0;
    for (std::size_t at = 0; at < report_.writtenBy.size() && !in_.failed(); ++at) {
      std::vector<std::uint64_t> column = std::move(report_.writtenBy[at].byProducer);
      in_.expect(sumOfSaved(column) == report_.perPartition[at].records, "perPartition", "contradicts who wrote them");
      report_.writtenBy[at] = {{}, column[producers], column[producers + 1], column[producers + 2]};
      column.resize(producers);
      report_.writtenBy[at].byProducer = std::move(column);
      placed += report_.perPartition[at].records;
    }
    in_.expect(placed <= report_.total.records, "records", "is less than the partitions hold");
  }

  void readChanges() {
    const auto growthOf = [](const SavedFields& in) {
      return analysis::Growth{in.partition("from"), in.partition("to"), in.timeIfAny("lastOldMs"),
                              in.time("firstNewMs")};
    };
    for (const SavedFields& in : in_.objects("growth")) {
      report_.growth.push_back(growthOf(in));
    }
    in_.expect(report_.verdict != Verdict::Grown || !report_.growth.empty(), "growth", "contradicts the verdict");
    if (drawing_.has("lateArrivals")) {
      for (const SavedFields& in : drawing_.objects("lateArrivals")) {
        report_.lateArrivals.push_back(growthOf(in));
      }
    }
    const std::vector<SavedFields> switches = in_.objects("switches");
    const std::vector<json::Node> ends =
        drawing_.has("switches") ? drawing_.list("switches") : std::vector<json::Node>();
    in_.expect(switches.size() == ends.size(), "switches", "has lost or gained an entry");
    for (std::size_t i = 0; i < switches.size() && !in_.failed(); ++i) {
      const std::vector<std::size_t> pair = producersAt(drawing_.countsIn(ends[i]));
      drawing_.expect(pair.size() == 2, "switches", "must hold pairs of producers");
      if (!in_.failed()) {
        report_.switches.push_back({pair[0], pair[1], switches[i].time("lastOldMs"), switches[i].time("firstNewMs")});
      }
    }
  }

  [[nodiscard]] std::vector<std::size_t> producersAt(const std::vector<std::uint64_t>& positions) const {
    std::vector<std::size_t> producers;
    for (const std::uint64_t position : positions) {
      in_.expect(position < report_.producers.size(), "producers", "has lost an entry");
      producers.push_back(static_cast<std::size_t>(position));
    }
    return producers;
  }

  [[nodiscard]] std::vector<analysis::KeyCount> readKeyList(const SavedFields& owner, std::string_view name) const {
    std::vector<analysis::KeyCount> keys;
    for (const SavedFields& in : owner.objects(name)) {
      analysis::KeyCount key{in.hexBytes("keyHex"), {in.count("records"), in.count("bytes")}};
      for (const SavedFields& place : in.objects("partitions")) {
        key.partitions.push_back({place.partition("partition"), place.count("records")});
        place.expect(key.partitions.back().partition < report_.perPartition.size(), "partition", "is not the topic's");
      }
      if (in.has("fullSize")) {
        key.fullSize = in.partition("fullSize");
      }
      if (in.failed()) {
        break;
      }
      keys.push_back(std::move(key));
    }
    return keys;
  }

  void readKeys() {
    const SavedFields split = in_.object("split");
    report_.hotKeys = readKeyList(in_, "hotKeys");
    report_.splitKeys = readKeyList(split, "hottest");
    report_.splitKeyCount = split.count("keys");
    report_.splitKeyRecords = split.count("records");
    split.expect(report_.splitKeyCount > 0 || (report_.splitKeys.empty() && report_.splitKeyRecords == 0), "keys",
                 "contradicts the keys that are listed");
    if (in_.has("hashedPart")) {
      const SavedFields in = in_.object("hashedPart");
      keys::HashedPart& part = report_.hashedPart.emplace();
      part.rule = in.named("rule", keys::HashedPart::Rule::JsonField, keys::ruleName);
      part.field = in.has("field") ? in.text("field") : "";
      if (in.has("separator")) {
        part.separator = in.text("separator")[0];
        part.occurrence = in.partition("occurrence");
      }
    }
    if (in_.has("logicalKeys")) {
      const SavedFields in = in_.object("logicalKeys");
      report_.logicalKeys = {
          in.count("keys"),        in.count("reencoded"),
          in.count("split"),       in.named("cause", analysis::EncodingCause::Serializer, analysis::encodingCauseName),
          in.timeIfAny("sinceMs"), in.hexBytes("beforeHex"),
          in.hexBytes("afterHex")};
    }
  }

  void readWriters() {
    const std::vector<SavedFields> writers = in_.objects("writers");
    const std::vector<SavedFields> drawn =
        drawing_.has("writers") ? drawing_.objects("writers") : std::vector<SavedFields>();
    in_.expect(writers.size() == drawn.size() && writers.size() <= limits::kWriters + 1, "writers",
               "has lost or gained an entry");
    for (std::size_t i = 0; i < writers.size() && !in_.failed(); ++i) {
      const Result<analysis::Label> label = analysis::parseLabel(writers[i].text("by"));
      writers[i].expect(label.has_value(), "by", "is no label");
      report_.attribution.by = label.value_or(analysis::Label());
      report_.attribution.writers.push_back(readWriter(writers[i], drawn[i]));
    }
  }

  [[nodiscard]] analysis::Writer readWriter(const SavedFields& in, const SavedFields& drawn) const {
    analysis::Writer writer{.name = in.has("name") ? std::optional(in.text("name")) : std::nullopt,
                            .records = in.count("records"),
                            .producers = producersAt(drawn.counts("producers")),
                            .stray = in.has("stray") ? std::optional(in.flag("stray")) : std::nullopt,
                            .partlyStray = drawn.flag("partlyStray"),
                            .sampledKeys = drawn.partition("sampledKeys"),
                            .hasMoreProducerIds = drawn.flag("hasMoreProducerIds"),
                            .lastMs = in.timeIfAny("lastMs"),
                            .perPartition = drawn.counts("perPartition"),
                            .perSlice = drawn.counts("perSlice")};
    for (const std::string& digits : in.texts("producerIds")) {
      const std::optional<std::int64_t> id = parseInteger<std::int64_t>(digits);
      in.expect(id.has_value(), "producerIds", "must hold whole numbers");
      writer.producerIds.push_back(id.value_or(0));
    }
    in.expect(writer.stray != true || report_.current, "stray", "has no hash to stray from");
    in.expect(writer.records <= report_.total.records, "records", "is more than the topic has");
    drawn.expect(writer.perPartition.empty() || (writer.perPartition.size() == report_.perPartition.size() &&
                                                 sumOfSaved(writer.perPartition) == writer.records),
                 "perPartition", "contradicts the writer's records");
    drawn.expect(writer.perSlice.empty() || writer.perSlice.size() == report_.perSlice.size(), "perSlice",
                 "must have a figure for each slice");
    return writer;
  }

  void readCompaction() {
    if (!in_.has("compaction")) {
      return;
    }
    const SavedFields in = in_.object("compaction");
    const analysis::Compaction compaction{.tombstones = in.count("tombstones"),
                                          .deletedButLive = in.count("deletedButLive"),
                                          .staleValues = in.count("staleValues"),
                                          .recreated = in.count("recreated"),
                                          .undecided = in.count("undecided"),
                                          .withinClockSkew = in.count("withinClockSkew"),
                                          .maybeMoved = in.count("maybeMoved"),
                                          .clockSkewMs = static_cast<std::uint64_t>(in.time("clockSkewMs")),
                                          .estimated = in.flag("estimated")};
    in.expect(compaction.withinClockSkew + compaction.maybeMoved <= compaction.deletedButLive, "deletedButLive",
              "is less than its parts");
    report_.compaction = compaction;
  }

  SavedFields in_;
  SavedFields drawing_;
  analysis::Report report_;
};

}  // namespace

analysis::Report readAnalysis(const SavedFields& topic) { return SavedAnalysis(topic).read(); }

}  // namespace keyroute::audit::detail
