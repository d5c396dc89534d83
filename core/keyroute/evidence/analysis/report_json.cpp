#include <keyroute/evidence/analysis/report_json.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/analysis/detail/phrases.hpp>
#include <keyroute/evidence/analysis/wording.hpp>

namespace keyroute::analysis {
namespace {

template <typename Items, typename Convert>
Json jsonArrayOf(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) {
    array.push_back(std::invoke(convert, item));
  }
  return array;
}

double fourPlaces(double value) { return std::round(value * 10'000) / 10'000; }

Json timeRangeJson(const std::optional<TimeRange>& time) {
  return time ? Json{{"firstMs", time->firstMs}, {"lastMs", time->lastMs}} : Json();
}

Json schemeJson(const std::optional<Scheme>& scheme) {
  return scheme ? Json{{"partitioner", scheme->partitioner->name}, {"partitions", scheme->partitions}} : Json();
}

Json flowJson(const Flow& flow) { return {{"keys", flow.keys}, {"records", flow.records}, {"bytes", flow.bytes}}; }

Json fittedProducerJson(const Producer& producer) {
  return {{"partitioners", jsonArrayOf(producer.partitioners, &partition::Partitioner::name)},
          {"partitions", producer.partitions},
          {"records", producer.records},
          {"onlyRecords", producer.onlyRecords},
          {"keys", producer.keys},
          {"share", fourPlaces(producer.share)},
          {"evidence", producer.evidence},
          {"otherCounts", producer.otherCounts},
          {"time", timeRangeJson(producer.time)},
          {"formula", partition::describe(producer.partitioners.front()->formula)},
          {"custom", producer.isCustom},
          {"stopped", producer.stopped}};
}

Json keyCountJson(const KeyCount& key) {
  const auto place = [](const KeyOnPartition& on) {
    return Json{{"partition", on.partition}, {"records", on.records}};
  };
  // Tabs and line ends are text, and JSON can hold them.
  const bool isText =
      isValidUtf8(key.key) && std::ranges::none_of(key.key, [](unsigned char byte) { return byte < '\t'; });
  Json object = {{"key", isText ? key.key : keys::displayKey(key.key)},
                 {"keyHex", toHex(key.key)},
                 {"records", key.load.records},
                 {"bytes", key.load.bytes},
                 {"partitions", jsonArrayOf(key.partitions, place)}};
  if (key.fullSize) {
    object["fullSize"] = *key.fullSize;
  }
  return object;
}

Json growthJson(const Growth& growth) {
  return {{"from", growth.from},
          {"to", growth.to},
          {"lastOldMs", json::orNull(growth.lastOldMs)},
          {"firstNewMs", growth.firstNewMs}};
}

Json hashedPartJson(const std::optional<HashedPart>& part) {
  if (!part) {
    return {};
  }
  Json object = {{"rule", ruleName(part->rule)}, {"description", describe(*part)}};
  if (part->rule == HashedPart::Rule::JsonField) {
    object["field"] = part->field;
  } else if (part->rule == HashedPart::Rule::BeforeSeparator || part->rule == HashedPart::Rule::AfterSeparator) {
    object["separator"] = std::string(1, part->separator);
    object["occurrence"] = part->occurrence;
  }
  return object;
}

Json logicalKeysJson(const std::optional<LogicalKeys>& keys) {
  if (!keys) {
    return {};
  }
  return {{"keys", keys->keys},
          {"reencoded", keys->reencoded},
          {"split", keys->split},
          {"cause", encodingCauseName(keys->cause)},
          {"description", detail::describeEncodings(*keys)},
          {"sinceMs", json::orNull(keys->sinceMs)},
          {"beforeHex", toHex(keys->before)},
          {"afterHex", toHex(keys->after)}};
}

Json skewJson(const Skew& skew) {
  if (skew.peak == 0) {
    return {};
  }
  return {{"partition", skew.busiest},
          {"peak", skew.peak},
          {"ratio", fourPlaces(skew.ratio)},
          {"cause", causeName(skew.cause)}};
}

Json countOptionJson(const CountOption& option) {
  return {{"partitions", option.partitions}, {"peakRecords", option.peakRecords}, {"ratio", fourPlaces(option.ratio)}};
}

Json estimateJson(const std::optional<Estimate>& estimate) {
  if (!estimate) {
    return {};
  }
  return {{"sampledShare", fourPlaces(estimate->sampledShare)},
          {"keysMargin", estimate->keysMargin},
          {"recordsMargin", estimate->recordsMargin},
          {"bytesMargin", estimate->bytesMargin},
          {"hotKeyUndercount", estimate->hotKeyUndercount}};
}

Json movedJson(const Projection& projection) {
  Json moved = flowJson(projection.moved);
  moved["to"] = schemeJson(projection.to);
  moved["unplaced"] = flowJson(projection.unplaced);
  moved["perPartition"] = jsonArrayOf(projection.perPartition, &Flow::records);
  Json& matrix = moved["matrix"] = projection.matrix.empty() ? Json() : Json::array();
  for (std::uint32_t source = 0; source < projection.rows; ++source) {
    for (std::uint32_t target = 0; target < projection.perPartition.size(); ++target) {
      if (const Flow& flow = projection.between(source, target); flow.records > 0) {
        matrix.push_back({{"from", source}, {"to", target}});
        matrix.back().update(flowJson(flow));
      }
    }
  }
  return moved;
}

}  // namespace

Json toJson(const Report& report, const Projection* projection) {
  const auto topicJson = [](const TopicCount& topic) {
    return Json{{"topic", topic.name}, {"records", topic.records}};
  };
  const auto switchJson = [&](const Switch& change) {
    return Json{{"from", report.producers[change.from].partitioners.front()->name},
                {"to", report.producers[change.to].partitioners.front()->name},
                {"lastOldMs", change.lastOldMs},
                {"firstNewMs", change.firstNewMs}};
  };
  return {{"verdict", verdictName(report.verdict)},
          {"headline", headline(report)},
          {"topic", report.topic.empty() ? Json() : Json(report.topic)},
          {"records", report.total.records},
          {"bytes", report.total.bytes},
          {"keys", report.keys},
          {"nullKeys", report.nullKeys},
          {"emptyKeys", report.emptyKeys},
          {"lostKeys", report.lostKeys},
          {"brokenRows", report.input.brokenRows},
          {"time", timeRangeJson(report.time)},
          {"estimate", estimateJson(report.estimate)},
          {"partitions", report.partitions == 0 ? Json() : Json(report.partitions)},
          {"partitionsAreLowerBound", report.partitionsAreLowerBound},
          {"perPartition", jsonArrayOf(report.perPartition, &Load::records)},
          {"bytesPerPartition", jsonArrayOf(report.perPartition, &Load::bytes)},
          {"missingPartitions", report.missingPartitions},
          {"producers", jsonArrayOf(report.producers, fittedProducerJson)},
          {"unexplainedRecords", report.unexplainedRecords},
          {"growth", jsonArrayOf(report.growth, growthJson)},
          {"switches", jsonArrayOf(report.switches, switchJson)},
          {"hashedPart", hashedPartJson(report.hashedPart)},
          {"logicalKeys", logicalKeysJson(report.logicalKeys)},
          {"writers", writersJson(report)},
          {"compaction", compactionJson(report)},
          {"abortedRecords", report.input.abortedRecords},
          {"hotKeys", jsonArrayOf(report.hotKeys, keyCountJson)},
          {"split",
           {{"keys", report.splitKeyCount},
            {"records", report.splitKeyRecords},
            {"hottest", jsonArrayOf(report.splitKeys, keyCountJson)}}},
          {"skew", {{"records", skewJson(report.recordSkew)}, {"bytes", skewJson(report.byteSkew)}}},
          {"betterCounts", jsonArrayOf(report.betterCounts, countOptionJson)},
          {"moved", projection != nullptr ? movedJson(*projection) : Json()},
          {"otherTopics", jsonArrayOf(report.otherTopics, topicJson)},
          {"findings", jsonArrayOf(findings(report), [](const Finding& finding) { return json::toJson(finding); })}};
}

}  // namespace keyroute::analysis
