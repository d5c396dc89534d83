#include "cli/report/assignment_report.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/assignment/wording.hpp>

#include "cli/report/analysis_report.hpp"
#include "cli/support/terminal.hpp"

namespace keyroute::cli {
namespace {

using assignment::Basis;
using assignment::Distribution;
using assignment::MemberLoad;

constexpr std::size_t kMostLoadRows = 40;
constexpr std::size_t kLoadBarWidth = 16;
constexpr std::size_t kHoldingsWidth = 44;

/// All positions if they are few, else the heaviest and the lightest.
template <typename Load>
std::vector<std::size_t> extremeRows(std::size_t count, Load load) {
  std::vector<std::size_t> shown(count);
  std::iota(shown.begin(), shown.end(), 0);
  if (count > kMostLoadRows) {
    std::ranges::stable_sort(shown, std::greater(), load);
    shown.erase(shown.begin() + (kMostLoadRows / 2), shown.end() - (kMostLoadRows / 4));
  }
  return shown;
}

void printRowsLeftOut(std::size_t shown, std::size_t all, std::string_view what) {
  if (shown < all) {
    printLine({{fmt::format("  These are the heaviest and the lightest of {}; --json has all.", counted(all, what)),
                Style::Dim}});
  }
}

struct FigureColumn {
  const char* heading;
  std::optional<std::uint64_t> MemberLoad::* figure;
  std::string (*show)(std::uint64_t);
};

Line memberRow(const MemberLoad& member, const Distribution& distribution, std::span<const FigureColumn> columns) {
  const bool isUnowned = &member == &distribution.unowned;
  const Style style = member.isOverloaded ? Style::Bad : Style::Accent;
  Line row{{isUnowned ? "(no member)" : member.name, isUnowned ? Style::Caution : Style::Plain},
           member.holdings.empty() ? assignment::showLoad(member.partitionCount, assignment::Measure::Partitions)
                                   : assignment::listHoldings(member, kHoldingsWidth)};
  for (const FigureColumn& column : columns) {
    const std::optional<std::uint64_t> figure = member.*column.figure;
    row.emplace_back(figure ? column.show(*figure) : "?");
  }
  if (distribution.basis == Basis::Bounded) {
    row.emplace_back(distribution.measure == assignment::Measure::Partitions
                         ? ""
                         : assignment::showLoad(member.load, distribution.measure));
  } else if (!isUnowned) {
    row.emplace_back(bar(shareOf(member.load.most, distribution.busiest.most), kLoadBarWidth), style);
  }
  if (member.isOverloaded || member.isIdle()) {
    row.emplace_back(member.isIdle() ? "idle" : "overloaded", member.isIdle() ? Style::Caution : style);
  } else if (member.isBehind) {
    row.emplace_back("behind", Style::Caution);
  }
  return row;
}

void printDistribution(const Distribution& distribution) {
  if (const std::string basis = assignment::describeBasis(distribution); !basis.empty()) {
    printParagraph({basis, Style::Dim});
  }
  const std::vector<MemberLoad>& members = distribution.members;
  const bool hasUnowned = !distribution.unowned.holdings.empty();
  if (members.empty() && !hasUnowned) {
    return;
  }
  std::vector<FigureColumn> columns{{"records", &MemberLoad::records, withCommas},
                                    {"bytes", &MemberLoad::bytes, byteSize},
                                    {"lag", &MemberLoad::lag, withCommas}};
  std::erase_if(columns, [&](const FigureColumn& column) {
    const auto has = [&](const MemberLoad& member) { return (member.*column.figure).has_value(); };
    return std::ranges::none_of(members, has) && !(hasUnowned && has(distribution.unowned));
  });
  std::vector<Line> rows{headings({"member", "partitions"})};
  for (const FigureColumn& column : columns) {
    rows.front().emplace_back(column.heading, Style::Dim);
  }
  if (distribution.basis == Basis::Bounded && distribution.measure != assignment::Measure::Partitions) {
    rows.front().emplace_back(assignment::measureName(distribution.measure), Style::Dim);
  }
  const auto shown = extremeRows(members.size(), [&](std::size_t at) { return members[at].load.most; });
  for (const std::size_t at : shown) {
    rows.push_back(memberRow(members[at], distribution, columns));
  }
  if (hasUnowned) {
    rows.push_back(memberRow(distribution.unowned, distribution, columns));
  }
  printLine();
  printTable(rows, "ll" + std::string(columns.size(), 'r'));
  printRowsLeftOut(shown.size(), members.size(), "member");
}

void printBehind(std::span<const assignment::Behind> behind) {
  std::vector<Line> rows{headings({"behind", "lag", "member"})};
  const auto shown = extremeRows(behind.size(), [&](std::size_t at) { return behind[at].lag; });
  for (const std::size_t at : shown) {
    const assignment::Behind& each = behind[at];
    rows.push_back({fmt::format("{} {}", each.topic, each.partition), withCommas(each.lag),
                    each.member.empty() ? "-" : each.member});
  }
  if (!behind.empty()) {
    printLine();
    printTable(rows, "lr");
    printRowsLeftOut(shown.size(), behind.size(), "partition");
  }
}

void printBlock(std::vector<std::string> paragraphs, const std::string& last) {
  paragraphs.insert(paragraphs.end(), last.empty() ? 0 : 1, last);
  if (!paragraphs.empty()) {
    printLine();
  }
  std::ranges::for_each(paragraphs, [](const std::string& paragraph) { printParagraph(paragraph); });
}

}  // namespace

void printRemarks(const Findings& remarks) {
  if (!remarks.empty()) {
    printLine();
  }
  for (const Finding& remark : remarks) {
    printRemark(remark, 0);
  }
}

void printWhatIf(const assignment::Report& report, const std::string& lead) {
  if (report.after) {
    printLine();
    printParagraph({lead + assignment::describeWhatIf(report), Style::Bold});
    printDistribution(*report.after);
  }
}

void printAssignment(const assignment::Report& report) {
  printParagraph({assignment::headline(report), Style::Bold});
  if (report.verdict == assignment::Verdict::NotDescribed) {
    return;
  }
  printDistribution(report.now);
  printBehind(report.behind);
  printBlock(collect(report.causes, [&](const auto& cause) { return assignment::describe(cause, report.now); }),
             assignment::describeRecommendation(report));
  printWhatIf(report, "");
  printBlock(collect(report.keyRoutes, [&](const auto& route) { return assignment::describe(route, report); }),
             assignment::describeOffsetsPartition(report));
  printRemarks(report.remarks);
}

void printCounts(const tables::Counts& counts) {
  printParagraph({tables::headline(counts), Style::Bold});
  const bool hasRecords = !counts.records.perPartition.empty();
  const bool hasBytes = !counts.bytes.perPartition.empty();
  const tables::Spread& drawn = hasRecords ? counts.records : counts.bytes;
  std::vector<Line> rows{headings({"partition", hasRecords ? "records" : "", hasBytes ? "bytes" : ""})};
  const auto shown = extremeRows(counts.partitions, [&](std::size_t at) { return drawn.perPartition[at]; });
  for (const std::size_t at : shown) {
    const auto cell = [&](const tables::Spread& spread, std::string (*show)(std::uint64_t)) -> std::string {
      const std::optional<std::uint64_t> figure = spread.perPartition.empty() ? std::nullopt : spread.perPartition[at];
      return figure ? show(*figure) : std::string(spread.perPartition.empty() ? 0 : 1, '?');
    };
    const bool isHot = at == drawn.skew.busiest && drawn.skew.cause != analysis::SkewCause::Even;
    rows.push_back({std::to_string(at),
                    cell(counts.records, withCommas),
                    cell(counts.bytes, byteSize),
                    {bar(shareOf(drawn.perPartition[at].value_or(0), drawn.skew.peak), kLoadBarWidth),
                     isHot ? Style::Bad : Style::Accent}});
  }
  printLine();
  printTable(rows, "rrr");
  printRowsLeftOut(shown.size(), counts.partitions, "partition");
  if (!counts.otherTopics.empty()) {
    printBlock({}, fmt::format("The table also has {}. Without --topic, the most skewed topic is shown.",
                               listSome(collect(counts.otherTopics, &analysis::TopicCount::name))));
  }
  printRemarks(counts.findings);
}

void printKeyShared(const pulsar::Report& report) {
  constexpr std::size_t kBarWidth = 24;
  for (const std::string& sentence : report.sentences) {
    printParagraph({sentence, &sentence == &report.sentences.front() ? Style::Bold : Style::Plain});
  }
  std::vector<Line> rows{headings({"consumer", "delivered", "unacked", report.keys.empty() ? "" : "of the dump",
                                   "hash range", report.after ? "after" : ""})};
  const auto drawn = report.after ? &pulsar::Member::shareAfter : &pulsar::Member::share;
  const double most = report.members.empty() ? 0 : std::ranges::max(report.members, {}, drawn).*drawn;
  for (const pulsar::Member& member : report.members) {
    rows.push_back({member.label,
                    withCommas(member.consumer.delivered),
                    withCommas(member.consumer.unacknowledged),
                    report.keys.empty() ? "" : withCommas(member.records),
                    percent(member.share),
                    report.after ? percent(member.shareAfter) : "",
                    {bar(most > 0 ? member.*drawn / most : 0, kBarWidth), Style::Accent}});
  }
  printLine();
  printTable(rows, "lrrrrr");
  for (const Finding& finding : report.findings) {
    printLine();
    printRemark(finding, 0);
  }
}

}  // namespace keyroute::cli
