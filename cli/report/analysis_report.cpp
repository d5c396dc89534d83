#include "cli/report/analysis_report.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/report/wording.hpp>

#include "cli/support/terminal.hpp"

namespace keyroute::cli {
namespace {

using analysis::KeyCount;
using analysis::Report;

constexpr std::size_t kMostPartitionRows = 64;
constexpr std::size_t kBusiestPartitionRows = 20;
constexpr std::size_t kMostMatrixColumns = 24;
constexpr std::size_t kMostWriterRows = 10;
constexpr std::size_t kLargestMoves = 10;
constexpr std::size_t kPartitionBarWidth = 30;

void printOverview(const Report& report) {
  std::vector<std::string> facts;
  if (!report.topic.empty()) {
    facts.push_back("topic " + report.topic);
  }
  facts.push_back(counted(report.total.records, "record"));
  facts.push_back((report.estimate ? "about " : "") + counted(report.keys, "key"));
  if (report.nullKeys > 0) {
    facts.push_back(withCommas(report.nullKeys) + " without a key");
  }
  if (report.partitions > 0) {
    facts.push_back((report.partitionsAreLowerBound ? "at least " : "") + counted(report.partitions, "partition"));
  }
  if (report.hasValueSizes) {
    facts.push_back(byteSize(report.total.bytes));
  }
  printParagraph({fmt::format("Read as {}: {}.", report.input.source, fmt::join(facts, ", ")), Style::Dim});
}

/// All of them if they are few, else the busiest.
std::vector<std::uint32_t> partitionsToShow(const Report& report) {
  std::vector<std::uint32_t> shown(report.perPartition.size());
  std::iota(shown.begin(), shown.end(), 0);
  std::erase_if(shown, [&](std::uint32_t at) { return std::ranges::binary_search(report.missingPartitions, at); });
  if (shown.size() > kMostPartitionRows) {
    std::ranges::stable_sort(shown, std::greater{}, [&](std::uint32_t at) { return report.perPartition[at].records; });
    shown.resize(kBusiestPartitionRows);
  }
  return shown;
}

void printPartitionLoads(const Report& report) {
  printSection("Partitions");
  if (const std::string skew = analysis::describeSkew(report); !skew.empty()) {
    printParagraph(skew, 2);
  }
  const std::vector<std::uint32_t> shown = partitionsToShow(report);
  std::vector<Line> rows{report.hasValueSizes ? headings({"partition", "records", "bytes"})
                                              : headings({"partition", "records"})};
  for (const std::uint32_t at : shown) {
    const analysis::Load load = report.perPartition[at];
    const bool hot = at == report.recordSkew.busiest && report.recordSkew.cause != analysis::SkewCause::Even;
    Line& row = rows.emplace_back(Line{std::to_string(at), withCommas(load.records)});
    if (report.hasValueSizes) {
      row.emplace_back(byteSize(load.bytes));
    }
    row.emplace_back(bar(shareOf(load.records, report.recordSkew.peak), kPartitionBarWidth),
                     hot ? Style::Caution : Style::Accent);
  }
  printTable(rows, report.hasValueSizes ? "rrr" : "rr");
  if (shown.size() + report.missingPartitions.size() < report.perPartition.size()) {
    printParagraph({fmt::format("These are the {} busiest; --json has all.", shown.size()), Style::Dim}, 2);
  }
}

void printBetterCounts(const Report& report) {
  printSection("Counts that lighten the busiest partition");
  std::vector<Line> rows{headings({"partitions", "its records", "even shares"})};
  for (const analysis::CountOption& option : report.betterCounts) {
    rows.push_back(
        {withCommas(option.partitions), withCommas(option.peakRecords), fmt::format("{:.2f}", option.ratio)});
  }
  printTable(rows, "rrr");
  printParagraph(
      {"Any new count moves keys, and can break joins and Streams applications: check it with `keyroute plan` first.",
       Style::Dim},
      2);
}

std::string keyCell(const std::string& key) {
  constexpr std::size_t kMostBytes = 60;
  const std::string shown = keys::displayKey(key);
  const bool plain = !shown.empty() && shown.size() <= kMostBytes && !shown.starts_with(' ') && !shown.ends_with(' ');
  return plain ? shown : inQuotes(shown, kMostBytes);
}

std::string placesCell(const KeyCount& key) {
  constexpr std::size_t kMostPlaces = 3;
  if (key.partitions.size() == 1) {
    return std::to_string(key.partitions.front().partition);
  }
  auto places = collect(firstFew(key.partitions, kMostPlaces),
                        [](auto on) { return fmt::format("{} ({})", on.partition, withCommas(on.records)); });
  if (key.partitions.size() > kMostPlaces) {
    places.push_back(fmt::format("{} more", key.partitions.size() - kMostPlaces));
  }
  return fmt::to_string(fmt::join(places, ", "));
}

void printKeyCounts(const char* title, std::span<const KeyCount> counts, const Report& report) {
  printSection(title);
  std::vector<Line> rows{headings({"key", "records", "share", report.perPartition.empty() ? "" : "on partition"})};
  for (const KeyCount& key : counts) {
    rows.push_back({keyCell(key.key), withCommas(key.load.records),
                    percent(shareOf(key.load.records, report.total.records)), placesCell(key)});
  }
  printTable(rows, "lrr");
}

void printEncodings(const analysis::LogicalKeys& keys) {
  printSection("One key in two encodings");
  printTable({{keyCell(keys.before)}, {keyCell(keys.after)}}, "l");
}

void printMoveMatrix(const analysis::Projection& projection) {
  const auto columns = static_cast<std::uint32_t>(projection.perPartition.size());
  std::vector<Line> rows{headings({"from\\to"})};
  Line sums{{"records", Style::Dim}};
  for (std::uint32_t target = 0; target < columns; ++target) {
    rows.front().emplace_back(std::to_string(target), Style::Dim);
    sums.emplace_back(withCommas(projection.perPartition[target].records), Style::Bold);
  }
  for (std::uint32_t source = 0; source < projection.rows; ++source) {
    Line& row = rows.emplace_back(Line{{std::to_string(source), Style::Dim}});
    for (std::uint32_t target = 0; target < columns; ++target) {
      const std::uint64_t records = projection.between(source, target).records;
      const Style style = source == target ? Style::Good : Style::Plain;
      row.emplace_back(records == 0 ? "." : withCommas(records), records == 0 ? Style::Dim : style);
    }
  }
  rows.push_back(std::move(sums));
  printTable(rows, std::string(columns + 1, 'r'));
}

void printLargestMoves(const analysis::Projection& projection) {
  const std::size_t columns = projection.perPartition.size();
  std::vector<std::size_t> cells(projection.matrix.size());
  std::iota(cells.begin(), cells.end(), 0);
  std::erase_if(cells, [&](std::size_t cell) {
    return cell / columns == cell % columns || projection.matrix[cell].records == 0;
  });
  std::ranges::stable_sort(cells, std::greater{}, [&](std::size_t cell) { return projection.matrix[cell].records; });
  std::vector<Line> rows{headings({"from", "to", "keys", "records"})};
  for (const std::size_t cell : firstFew(cells, kLargestMoves)) {
    const analysis::Flow& flow = projection.matrix[cell];
    rows.push_back({std::to_string(cell / columns), std::to_string(cell % columns), withCommas(flow.keys),
                    withCommas(flow.records)});
  }
  printTable(rows, "rrrr");
  printParagraph({"These are the largest moves; --json has all.", Style::Dim}, 2);
}

void printProjection(const analysis::Projection& projection, const Report& report) {
  printSection("What if");
  printParagraph(analysis::describe(projection, report), 2);
  if (projection.moved.records == 0 || projection.matrix.empty()) {
    return;
  }
  if (projection.perPartition.size() <= kMostMatrixColumns && projection.rows <= kMostPartitionRows) {
    printMoveMatrix(projection);
  } else {
    printLargestMoves(projection);
  }
}

}  // namespace

void printRemark(const Finding& finding, std::size_t indent, bool isKnown) {
  constexpr std::array kKinds{std::pair("Note", Style::Plain), std::pair("Warning", Style::Caution),
                              std::pair("Error", Style::Bad)};
  const auto [kind, style] = kKinds[std::min(static_cast<std::size_t>(finding.severity), kKinds.size() - 1)];
  printParagraph(
      {fmt::format("{}{}: {}.", kind, isKnown ? ", known" : "", finding.message), isKnown ? Style::Dim : style},
      indent);
  if (!finding.fix.empty()) {
    // Not wrapped, so that a command in it can be copied.
    printLine({std::string(indent, ' '), {"  Fix: ", Style::Dim}, finding.fix});
  }
}

void printHashes(const Report& report, std::size_t indent) {
  std::vector<Line> rows{headings({"hashes like", "partitions", "fits", "fits alone", "share", "odds by chance"})};
  for (const analysis::FittedHash& hash : report.hashes) {
    rows.push_back({{analysis::shortName(hash), Style::Accent},
                    withCommas(hash.partitions),
                    withCommas(hash.records),
                    withCommas(hash.onlyRecords),
                    percent(hash.share),
                    analysis::describeEvidence(hash)});
  }
  printTable(rows, "lrrrr", indent);
  std::string told;
  for (const analysis::FittedHash& hash : report.hashes) {
    if (const std::string clients = analysis::describeClients(hash); clients != std::exchange(told, clients)) {
      printParagraph({fmt::format("{} is {}", analysis::shortName(hash), clients), Style::Dim}, indent);
    }
  }
}

void printWriters(const Report& report, std::size_t indent) {
  const analysis::LabelledWriters& attribution = report.attribution;
  const std::vector<const analysis::Writer*> shown = attribution.toShow(kMostWriterRows);
  std::vector<Line> rows{headings({"by " + analysis::labelName(attribution.by), "records", "hashes by"})};
  for (const analysis::Writer* writer : shown) {
    rows.push_back({analysis::nameWriter(attribution, *writer),
                    withCommas(writer->records),
                    analysis::describeHashing(report, *writer),
                    {writer->stray == true ? "stray" : "", Style::Bad}});
  }
  printTable(rows, "lr", indent);
  if (const std::size_t more = attribution.writers.size() - shown.size(); more > 0) {
    printParagraph({fmt::format("--json has {} more.", withCommas(more)), Style::Dim}, indent);
  }
}

void printAnalysis(const audit::Topic& topic, const analysis::Projection* projection, bool explains) {
  const Report& report = topic.analysis;
  printParagraph({analysis::headline(report), Style::Bold});
  printOverview(report);
  printRemarks({topic.findings.begin(), topic.findings.end()});
  if (projection != nullptr) {
    printProjection(*projection, report);
  }
  if (report.logicalKeys) {
    printEncodings(*report.logicalKeys);
  }
  if (explains && !report.hashes.empty()) {
    printSection("Hashes");
    printHashes(report, 2);
  }
  if (!report.attribution.writers.empty()) {
    printSection("Writers");
    printWriters(report, 2);
  }
  if (report.compaction) {
    printSection("Compaction");
    printParagraph(analysis::describe(*report.compaction), 2);
  }
  if (!report.splitKeys.empty()) {
    printKeyCounts("Keys on more than one partition", report.splitKeys, report);
  }
  if (report.recordSkew.peak > 0) {
    printPartitionLoads(report);
  }
  if (!report.hotKeys.empty() && report.hotKeys.front().load.records > 1) {
    printKeyCounts("Hottest keys", report.hotKeys, report);
  }
  const analysis::SkewCause cause = report.recordSkew.cause;
  if (!report.betterCounts.empty() &&
      (cause == analysis::SkewCause::HotKeys || cause == analysis::SkewCause::UnluckyHashing ||
       cause == analysis::SkewCause::FewKeys)) {
    printBetterCounts(report);
  }
}

}  // namespace keyroute::cli
