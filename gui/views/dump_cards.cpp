#include "gui/views/dump_cards.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/analysis/wording.hpp>

#include "gui/widgets/marks.hpp"
#include "gui/widgets/probe.hpp"

namespace keyroute::gui {
namespace {

constexpr std::size_t kListedKeys = 8;
constexpr std::size_t kMostFlowBands = 24;

double shareOf(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

float barsHeight() { return std::clamp(std::floor(ImGui::GetWindowHeight() * 0.42F), 270.F, 400.F); }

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

std::span<const analysis::KeyCount> listed(const std::vector<analysis::KeyCount>& keys) {
  return std::span(keys).first(std::min(keys.size(), kListedKeys));
}

std::string listPartitions(const analysis::KeyCount& key, bool withRecords) {
  std::string text;
  for (const analysis::KeyOnPartition& place :
       std::span(key.partitions).first(std::min<std::size_t>(key.partitions.size(), 12))) {
    text += text.empty() ? "" : ", ";
    text += withRecords ? fmt::format("{} on {}", withCommas(place.records), place.partition)
                        : std::to_string(place.partition);
  }
  return text;
}

void drawProducer(const analysis::Producer& producer) {
  const std::string name = analysis::describe(producer.scheme());
  const ImRect line = reserve(lineHeight(Font::Body));
  const float share = drawText(line.GetTR(), percent(producer.share), kStrong, Align::Right);
  drawText(line.Min, name, kStrong, Align::Left, line.GetWidth() - share - 8);
  probe::item("producer", name, line, std::to_string(producer.records));
  space(-11);
  meter(producer.share, Ink::Muted);
  space(-11);
  paragraph(
      fmt::format("Fits {}. By chance: {}.", counted(producer.records, "record"), analysis::describeEvidence(producer)),
      {Font::Small});
  std::string alike;
  for (const partition::Partitioner* client : std::span(producer.partitioners).subspan(1)) {
    alike += fmt::format("{}{}", alike.empty() ? "Fitting equally: " : ", ", client->name);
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

}  // namespace

std::vector<std::uint64_t> recordsAsFound(const analysis::Report& report) {
  std::vector<std::uint64_t> records;
  for (const analysis::Load& load : report.perPartition) {
    records.push_back(load.records);
  }
  return records;
}

WhatIf chartProjection(analysis::Projection projection, const analysis::Report& report) {
  WhatIf whatIf{std::move(projection)};
  std::vector<std::uint64_t> records;
  for (const analysis::Flow& flow : whatIf.projection.perPartition) {
    records.push_back(flow.records);
  }
  whatIf.records = BarValues(std::move(records));
  if (whatIf.projection.moved.records > 0 && whatIf.records.all().size() == report.perPartition.size()) {
    whatIf.recorded = recordsAsFound(report);
  }
  for (std::size_t i = 0; i < listed(report.hotKeys).size(); ++i) {
    if (const std::optional<std::uint32_t> partition = whatIf.projection.hotKeyPartitions[i]) {
      whatIf.hotKeys.push_back({*partition, report.hotKeys[i].load.records, keys::displayKey(report.hotKeys[i].key)});
    }
  }
  whatIf.flows = chartFlows(whatIf.projection);
  return whatIf;
}

void drawBarsCard(const analysis::Report& report, const BarValues& found, const WhatIf* whatIf) {
  const Card card("Records by partition",
                  whatIf != nullptr
                      ? fmt::format("Computed from the keys, for {}.", analysis::describe(whatIf->projection.to))
                      : "As the dump found them. Choose a client to compute them from the keys.");
  BarChart chart{"Records by partition", "Partition", "record", &found};
  std::uint64_t total = report.total.records;
  if (whatIf != nullptr) {
    chart.values = &whatIf->records;
    chart.reference = whatIf->recorded;
    chart.referenceName = whatIf->projection.from ? "Before" : "In the dump";
    chart.parts = whatIf->hotKeys;
    total = whatIf->projection.total.records - whatIf->projection.unplaced.records;
  }
  chart.evenShare = shareOf(total, chart.values->all().size());
  chart.height = barsHeight();
  barChart(chart);
  legend({{"Records", Ink::Partition},
          {chart.parts.empty() ? "" : "Hottest keys", Ink::Hot, Swatch::Hatched},
          {chart.reference.empty() ? "" : chart.referenceName, Ink::Text, Swatch::Line},
          {"Even share", Ink::Muted, Swatch::Dashed}});
}

void drawProducersCard(const analysis::Report& report) {
  const Card card("Who wrote it");
  figures({{"Records", withCommas(report.total.records)},
           {"Keys", (report.estimate ? "≈" : "") + withCommas(report.keys)},
           {"Split keys", report.perPartition.empty() ? "unknown" : withCommas(report.splitKeyCount), "",
            report.splitKeyCount > 0 ? Ink::Caution : Ink::Text}});
  space(6);
  for (const analysis::Producer& producer : report.producers) {
    drawProducer(producer);
  }
  if (report.producers.empty()) {
    paragraph(analysis::headline(report), kMuted);
  }
  if (report.nullKeys > 0) {
    paragraph(fmt::format("Without a key, and so in no computed bar: {}.", counted(report.nullKeys, "record")), kSmall);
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

void drawHotKeysCard(const analysis::Report& report, const WhatIf* whatIf) {
  // The skew is that of the input, which the bars may have left behind.
  const std::string skew = analysis::describeSkew(report);
  const bool barsDiffer = whatIf != nullptr && whatIf->projection.moved.records > 0 && !skew.empty();
  const Card card("Hottest keys", barsDiffer ? "As the records lie now: " + skew : skew);
  Table table({{"Key", 5}, {"", 2}, {"Records", 70, Align::Right}, {"Partition", 60, Align::Right}});
  for (std::size_t i = 0; i < listed(report.hotKeys).size(); ++i) {
    const analysis::KeyCount& key = report.hotKeys[i];
    table.cell(keys::displayKey(key.key), kMono);
    table.cell();
    meter(shareOf(key.load.records, report.hotKeys.front().load.records), Ink::Hot);
    table.cell(withCommas(key.load.records));
    const auto computed = whatIf != nullptr ? whatIf->projection.hotKeyPartitions[i] : std::nullopt;
    table.cell(computed ? std::to_string(*computed) : listPartitions(key, false), {Font::Strong, Ink::Partition});
  }
}

void drawSplitKeysCard(const analysis::Report& report) {
  const Card card("Split keys", "A key on more than one partition has no guaranteed order.");
  if (report.perPartition.empty()) {
    remark(Tone::Neutral, "The input does not say where its records are.");
    return;
  }
  if (report.splitKeys.empty()) {
    remark(Tone::Good, report.estimate ? "Every sampled key is on one partition." : "Every key is on one partition.");
    return;
  }
  {
    Table table({{"Key", 1}, {"Records on each partition", 1}});
    for (const analysis::KeyCount& key : listed(report.splitKeys)) {
      table.cell(keys::displayKey(key.key), kMono);
      table.cell(listPartitions(key, true));
    }
  }
  if (report.splitKeyCount > kListedKeys) {
    label(fmt::format("and {} more", withCommas(report.splitKeyCount - kListedKeys)), kSmall);
  }
}

}  // namespace keyroute::gui
