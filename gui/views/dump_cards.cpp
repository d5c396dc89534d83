#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/report/wording.hpp>

#include "gui/views/distribution_cards.hpp"

namespace keyroute::gui {
namespace {

constexpr std::size_t kChartedHotKeys = 8;
constexpr std::size_t kMostFlowBands = 24;

float barsHeight() { return std::clamp(std::floor(ImGui::GetIO().DisplaySize.y * 0.34F), 270.F, 400.F); }

/// Names the bands that `partitions` are drawn as, `perBand` to each.
std::vector<std::string> bandNames(std::size_t partitions, std::size_t perBand) {
  std::vector<std::string> names;
  for (std::size_t first = 0; first < partitions; first += perBand) {
    const std::size_t last = std::min(first + perBand, partitions) - 1;
    names.push_back(first == last ? std::to_string(first) : fmt::format("{}–{}", first, last));
  }
  return names;
}

FlowChart chartFlows(const analysis::Projection& projection) {
  if (projection.matrix.empty()) {
    return {};
  }
  const auto columns = static_cast<std::uint32_t>(projection.perPartition.size());
  const std::size_t sourcesPerBand = (projection.rows + kMostFlowBands - 1) / kMostFlowBands;
  const std::size_t targetsPerBand = (columns + kMostFlowBands - 1) / kMostFlowBands;
  FlowChart chart{bandNames(projection.rows, sourcesPerBand), bandNames(columns, targetsPerBand)};
  chart.flows.resize(chart.fromNames.size() * chart.toNames.size());
  for (std::uint32_t source = 0; source < projection.rows; ++source) {
    for (std::uint32_t target = 0; target < columns; ++target) {
      const std::size_t from = source / sourcesPerBand;
      const std::size_t to = target / targetsPerBand;
      FlowChart::Flow& flow = chart.flows[from * chart.toNames.size() + to];
      flow.from = from;
      flow.to = to;
      (source == target ? flow.stayed : flow.moved) += projection.between(source, target).records;
    }
  }
  return chart;
}

/// Strays lie on top.
std::vector<BarChart::Layer> writerLayers(const AsFound& found) {
  const auto lacksFigures = [](const ChartedWriter& each) { return each.writer->perPartition.empty(); };
  if (found.writers.size() < 2 || std::ranges::any_of(found.writers, lacksFigures)) {
    return {};
  }
  std::vector<BarChart::Layer> layers;
  BarChart::Layer others{"Other writers", {found.records.all().begin(), found.records.all().end()}, Ink::Faint};
  for (const bool strays : {false, true}) {
    for (const auto& [author, writer] : found.writers) {
      if ((writer->stray == true) == strays) {
        layers.push_back({author.name + (strays ? ", stray" : ""), writer->perPartition, author.ink, author.hatched});
        std::ranges::transform(others.values, writer->perPartition, others.values.begin(),
                               [](std::uint64_t all, std::uint64_t its) { return all - std::min(all, its); });
      }
    }
  }
  if (std::ranges::max(others.values) > 0) {
    layers.insert(layers.begin(), std::move(others));
  }
  return layers;
}

void drawProducer(const analysis::FittedHash& producer, const std::string& name, Ink ink) {
  const ImRect line = shareRow(name, producer.share, ink);
  probe::item("producer", name, line, std::to_string(producer.records));
  paragraph(
      fmt::format("Fits {}. By chance: {}.", counted(producer.records, "record"), analysis::describeEvidence(producer)),
      {Font::Small});
  const std::string_view lead = producer.isCustom ? "It hashes like: " : "Fitting equally: ";
  std::string alike;
  for (const partition::Partitioner* client : std::span(producer.partitioners).subspan(producer.isCustom ? 0 : 1)) {
    alike += fmt::format("{}{}", alike.empty() ? lead : ", ", client->name);
  }
  space(-6);
  paragraph(alike, kSmall);
  if (!alike.empty() && pointerIn({line.Min, ImVec2(line.Max.x, ImGui::GetItemRectMax().y)})) {
    std::string clients;
    for (const partition::Partitioner* client : producer.partitioners) {
      clients += fmt::format("{}: {}\n", client->client, client->setting);
    }
    tooltip("These place every key alike", clients);
  }
  space(4);
}

void drawRecords(std::string_view name, const BarValues& records, std::span<const BarChart::Layer> layers,
                 std::span<const BarChart::Part> hotKeys, std::uint64_t total, std::uint64_t leastTop) {
  barChart({name, "Partition", "record", &records, layers, hotKeys, leastTop, shareOf(total, records.all().size()),
            Ink::Partition, barsHeight()});
  std::vector<LegendEntry> entries{{layers.empty() ? "Records" : "", Ink::Partition}};
  for (const BarChart::Layer& layer : layers) {
    entries.push_back({layer.name, layer.ink, layer.hatched ? Swatch::Hatched : Swatch::Solid});
  }
  entries.push_back({hotKeys.empty() ? "" : "Hottest keys", Ink::Hot, Swatch::Hatched});
  entries.push_back({"Even share", Ink::Muted, Swatch::Dashed});
  legend(entries);
}

}  // namespace

AsFound chartReport(const analysis::Report& report) {
  AsFound found{BarValues(collect(report.perPartition, &analysis::Load::records))};
  const auto addLayer = [&](std::string name, Ink ink, bool hatched, const auto& recordsOf) {
    BarChart::Layer layer{std::move(name), collect(report.writtenBy, recordsOf), ink, hatched};
    layer.values.resize(report.perPartition.size());
    if (std::ranges::any_of(layer.values, [](std::uint64_t value) { return value > 0; })) {
      found.byHash.push_back(std::move(layer));
    }
  };
  for (std::size_t i = 0; i < report.hashes.size(); ++i) {
    const Author author = authorOfHash(report, i);
    addLayer(author.name, author.ink, author.hatched,
             [i](const analysis::Authorship& partition) { return partition.byHash[i]; });
  }
  addLayer("No known hash", Ink::Caution, false, &analysis::Authorship::unexplained);
  addLayer("Without a key", Ink::Faint, false, &analysis::Authorship::keyless);
  addLayer("Key lost", Ink::Faint, true, &analysis::Authorship::lost);
  for (const analysis::KeyCount& key : firstFew(report.hotKeys, kChartedHotKeys)) {
    for (const analysis::KeyOnPartition& place : key.partitions) {
      found.hotKeys.push_back({place.partition, place.records, keys::displayKey(key.key)});
    }
  }
  found.writers = chartedWriters(report);
  found.byWriter = writerLayers(found);
  found.moments = analysis::moments(report);
  return found;
}

WhatIf chartProjection(analysis::Projection projection, const analysis::Report& report) {
  WhatIf whatIf{std::move(projection)};
  whatIf.records = BarValues(collect(whatIf.projection.perPartition, &analysis::Flow::records));
  for (std::size_t i = 0; i < firstFew(report.hotKeys, kChartedHotKeys).size(); ++i) {
    if (const std::optional<std::uint32_t> partition = whatIf.projection.hotKeyPartitions[i]) {
      whatIf.hotKeys.push_back({*partition, report.hotKeys[i].load.records, keys::displayKey(report.hotKeys[i].key)});
    }
  }
  whatIf.flows = chartFlows(whatIf.projection);
  return whatIf;
}

void drawFoundCard(const analysis::Report& report, const AsFound& found, bool& byHash, std::uint64_t leastTop) {
  const bool computed = report.writtenBy.empty() && report.current;
  const Card card("Records by partition",
                  computed ? fmt::format("Computed from the keys, for {}.", analysis::describe(*report.current))
                           : fmt::format("As they were found: {}.", counted(report.total.records, "record")));
  const std::vector<BarChart::Layer>& layers = byHash || found.byWriter.empty() ? found.byHash : found.byWriter;
  drawRecords("Records by partition", found.records, layers, found.hotKeys, report.total.records, leastTop);
  if (!found.byWriter.empty()) {
    constexpr std::array<std::string_view, 2> kStackings{"By writer", "By hash"};
    byHash = segmented(kStackings, byHash ? 1 : 0).value_or(byHash ? 1 : 0) == 1;
  }
}

void drawComputedCard(std::string_view title, const analysis::Report& report, const WhatIf& whatIf,
                      std::uint64_t leastTop) {
  const std::uint64_t placed = whatIf.projection.total.records - whatIf.projection.unplaced.records;
  const std::uint64_t others = report.nullKeys + report.lostKeys + whatIf.projection.unplaced.records;
  const Card card(title,
                  fmt::format("Computed from the keys, for {}{}.", analysis::describe(whatIf.projection.to),
                              others == 0 ? "" : ", without " + counted(others, "record") + " that no key places"));
  drawRecords(title, whatIf.records, {}, whatIf.hotKeys, placed, leastTop);
}

void drawProducersCard(const analysis::Report& report, const AsFound& found, bool byHash) {
  const Card card("Who wrote it");
  figures({{"Records", withCommas(report.total.records)},
           {"Keys", (report.estimate ? "≈" : "") + withCommas(report.keys)},
           {"Split keys", report.perPartition.empty() ? "unknown" : withCommas(report.splitKeyCount), "",
            report.splitKeyCount > 0 ? Ink::Caution : Ink::Text}});
  space(6);
  if (!found.writers.empty()) {
    label("By " + analysis::labelName(report.attribution.by), kCaption);
    listWriters(report, found.writers);
    space(6);
    label("By hash", kCaption);
  }
  for (std::size_t i = 0; i < report.hashes.size(); ++i) {
    const Author author = authorOfHash(report, i);
    drawProducer(report.hashes[i], author.name, byHash || found.byWriter.empty() ? author.ink : Ink::Faint);
  }
  if (report.hashes.empty()) {
    paragraph(analysis::headline(report), kMuted);
  }
  if (report.nullKeys > 0) {
    paragraph(fmt::format("Without a key: {}.", counted(report.nullKeys, "record")), kSmall);
  }
}

void drawMovesCard(const analysis::Report& report, const WhatIf& whatIf) {
  const analysis::Projection& projection = whatIf.projection;
  const Card card(
      "What moves",
      fmt::format("From {}, to {}.", projection.from ? analysis::describe(*projection.from) : "where the records are",
                  analysis::describe(projection.to)));
  const auto moved = [&](std::string_view caption, std::uint64_t analysis::Flow::* measure) {
    const std::uint64_t amount = projection.moved.*measure;
    return Figure{caption, measure == &analysis::Flow::bytes ? byteSize(amount) : withCommas(amount),
                  percent(shareOf(amount, projection.total.*measure)), amount > 0 ? Ink::Moved : Ink::Text};
  };
  figures({moved("Keys moved", &analysis::Flow::keys), moved("Records moved", &analysis::Flow::records),
           moved(report.hasValueSizes ? "Bytes moved" : "Key bytes moved", &analysis::Flow::bytes)});
  if (whatIf.flows.flows.empty()) {
    paragraph("There are too many partitions to draw each move.", kSmall);
    return;
  }
  flowChart(whatIf.flows, barsHeight() - 76);
  legend({{"Stays", Ink::Faint}, {"Moves to another partition", Ink::Moved}});
}

}  // namespace keyroute::gui
