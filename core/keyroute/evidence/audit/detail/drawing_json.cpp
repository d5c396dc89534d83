#include <keyroute/evidence/audit/detail/drawing_json.hpp>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/json/write.hpp>

namespace keyroute::audit::detail {
namespace {

using Counts = std::vector<std::uint64_t>;

Json schemeDrawing(analysis::Scheme scheme) {
  Json object;
  object["partitioner"] = scheme.partitioner->name;
  object["partitions"] = scheme.partitions;
  return object;
}

Json skewDrawing(const analysis::Skew& skew) {
  Json object;
  object["ratio"] = skew.ratio;
  if (skew.hottest) {
    object["hotKeys"] = skew.hotKeys;
    object["hotLoad"] = skew.hotLoad;
    object["keyHex"] = toHex(skew.hottest->key);
  }
  return object;
}

Json writerDrawing(const analysis::Writer& writer) {
  Json object;
  object["producers"] = writer.producers;
  object["partlyStray"] = writer.partlyStray;
  object["sampledKeys"] = writer.sampledKeys;
  object["hasMoreProducerIds"] = writer.hasMoreProducerIds;
  object["perPartition"] = writer.perPartition;
  object["perSlice"] = writer.perSlice;
  return object;
}

/// A row for each producer, then for the unexplained, the keyless and the lost. A row of zeros is empty.
Json authorshipDrawing(const analysis::Report& report) {
  std::vector<Counts> rows(report.producers.size() + 3);
  for (std::size_t at = 0; at < report.writtenBy.size(); ++at) {
    const analysis::Authorship& authors = report.writtenBy[at];
    Counts column = authors.byProducer;
    column.insert(column.end(), {authors.unexplained, authors.keyless, authors.lost});
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (column[row] > 0) {
        rows[row].resize(report.writtenBy.size());
        rows[row][at] = column[row];
      }
    }
  }
  return report.writtenBy.empty() ? Json() : Json(rows);
}

}  // namespace

Json drawingJson(const Topic& topic) {
  const analysis::Report& report = topic.analysis;
  Json object;
  object["source"] = report.input.source;
  object["whyKeysLost"] = report.input.whyKeysLost;
  object["omissions"] = topic.coverage.omissions.count;
  object["faults"] = topic.coverage.faults.count;
  object["hasValueSizes"] = report.hasValueSizes;
  object["followsKeyNumbers"] = report.followsKeyNumbers;
  object["idlePartitions"] = report.idlePartitions;
  object["sliceMs"] = report.sliceMs;
  object["perSlice"] = report.perSlice;
  object["writtenBy"] = authorshipDrawing(report);
  object["recordSkew"] = skewDrawing(report.recordSkew);
  object["byteSkew"] = skewDrawing(report.byteSkew);
  if (report.current) {
    object["current"] = schemeDrawing(*report.current);
  }
  if (report.keyFormatHint) {
    (object["keyFormatHint"] = schemeDrawing(report.keyFormatHint->scheme))["format"] = report.keyFormatHint->format;
  }
  for (const analysis::Producer& producer : report.producers) {
    object["shares"].push_back(producer.share);
  }
  for (const analysis::Switch& change : report.switches) {
    object["switches"].push_back(Counts{change.from, change.to});
  }
  for (const analysis::Growth& late : report.lateArrivals) {
    object["lateArrivals"].push_back({{"from", late.from}, {"to", late.to}, {"firstNewMs", late.firstNewMs}});
  }
  for (const analysis::Writer& writer : report.attribution.writers) {
    object["writers"].push_back(writerDrawing(writer));
  }
  return object;
}

}  // namespace keyroute::audit::detail
