#include <keyroute/evidence/report/page.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/report/page_style.hpp>
#include <keyroute/evidence/report/redaction.hpp>
#include <keyroute/evidence/report/wording.hpp>

namespace keyroute::audit {
namespace {

/// On a phone, more columns than this would be thinner than a pixel or two.
constexpr std::size_t kMostChartColumns = 128;
constexpr std::size_t kMostPageWriters = 12;
constexpr std::size_t kMostPageKeys = 5;

std::string asHtml(std::string_view text) {
  std::string html;
  for (const char letter : printable(text)) {
    const bool isMarkup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    html += isMarkup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return html;
}

std::string findingHtml(const Finding& finding) {
  return fmt::format(R"(<p class="finding {0}"><span class="grade">{0}</span>{1}.{2}</p>)",
                     severityName(finding.severity), asHtml(finding.message),
                     finding.fix.empty() ? "" : R"(<span class="dim">Fix: )" + asHtml(finding.fix) + "</span>");
}

/// A partition's records by whether the main hash put them there.
struct ChartColumn {
  std::size_t partition = 0;
  std::uint64_t main = 0;
  std::uint64_t stray = 0;
  std::uint64_t rest = 0;

  [[nodiscard]] std::uint64_t records() const { return main + stray + rest; }
};

ChartColumn chartColumnOf(const analysis::Report& report, std::size_t partition) {
  ChartColumn column{partition, report.perPartition[partition].records};
  if (partition < report.writtenBy.size() && !report.hashes.empty()) {
    const analysis::Authorship& authors = report.writtenBy[partition];
    for (std::size_t i = 0; i < authors.byHash.size(); ++i) {
      column.stray += report.hashes[i].hashesLike(report.established()) ? 0 : authors.byHash[i];
    }
    column.rest = authors.unexplained + authors.keyless + authors.lost;
    column.main -= std::min(column.main, column.stray + column.rest);
  }
  return column;
}

std::string chartLegend(const analysis::Report& report, const std::vector<ChartColumn>& columns) {
  std::string legend;
  const auto add = [&](std::uint64_t ChartColumn::* part, std::string_view style, std::string_view text) {
    if (std::ranges::any_of(columns, [&](const ChartColumn& column) { return column.*part > 0; })) {
      legend += fmt::format(R"(<span><i class="swatch {}"></i>{}</span>)", style, asHtml(text));
    }
  };
  if (!report.hashes.empty()) {
    add(&ChartColumn::main, "bar", analysis::shortName(report.established()));
    add(&ChartColumn::stray, "error", "another hash");
    add(&ChartColumn::rest, "rest", "no key, or unexplained");
  }
  return legend;
}

std::string partitionChart(const analysis::Report& report) {
  const std::size_t count = report.perPartition.size();
  const std::size_t stride = (count + kMostChartColumns - 1) / kMostChartColumns;
  std::vector<ChartColumn> columns;
  for (std::size_t partition = 0; partition < count; ++partition) {
    const ChartColumn column = chartColumnOf(report, partition);
    if (partition % stride == 0) {
      columns.push_back(column);
    } else if (column.records() > columns.back().records()) {
      columns.back() = column;
    }
  }
  const std::uint64_t peak = std::ranges::max(columns, {}, &ChartColumn::records).records();
  std::string html = fmt::format(
      R"(<h3>Records by partition</h3><p class="dim">{}</p><svg viewBox="0 0 {} 100" preserveAspectRatio="none" )"
      R"(role="img" aria-label="Records by partition">)",
      asHtml(analysis::describeSkew(report)), columns.size() * 10);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ChartColumn& column = columns[i];
    html += fmt::format("<g><title>Partition {}: {}</title>", column.partition, counted(column.records(), "record"));
    double top = 100;
    for (const auto& [style, records] :
         {std::pair("bar", column.main), {"error", column.stray}, {"rest", column.rest}}) {
      if (const double height = 100 * shareOf(records, peak); records > 0) {
        top -= height;
        html += fmt::format(R"(<rect class="{}" x="{}" y="{:.1f}" width="8" height="{:.1f}"/>)", style, (i * 10) + 1,
                            top, height);
      }
    }
    html += "</g>";
  }
  return html +
         fmt::format(R"(</svg><div class="axis dim"><span>0</span><span>tallest: {}{}</span><span>{}</span></div>)"
                     R"(<p class="legend dim">{}</p>)",
                     withCommas(peak), stride > 1 ? fmt::format("; each column is the busiest of {}", stride) : "",
                     count - 1, chartLegend(report, columns));
}

std::string writersHtml(const analysis::Report& report) {
  const std::vector<const analysis::Writer*> writers = report.attribution.toShow(kMostPageWriters);
  std::string html = fmt::format(R"(<h3>Writers</h3><table><tr><th>by {}<th>hashes by<th class="n">records)",
                                 asHtml(analysis::labelName(report.attribution.by)));
  for (const analysis::Writer* writer : writers) {
    const bool isStray = writer->stray == true;
    html += fmt::format(R"(<tr class="{}"><td>{}<i class="meter" style="width:{:.1f}%"></i><td>{}{}<td class="n">{})",
                        isStray ? "error" : "bar", asHtml(analysis::nameWriter(report.attribution, *writer)),
                        100 * shareOf(writer->records, report.total.records),
                        asHtml(analysis::describeHashing(report, *writer)),
                        isStray ? R"( <span class="grade">stray</span>)" : "", withCommas(writer->records));
  }
  const std::size_t more = report.attribution.writers.size() - writers.size();
  return html + "</table>" + (more > 0 ? fmt::format(R"(<p class="dim">And {} more.</p>)", withCommas(more)) : "");
}

std::string keysHtml(std::string_view title, const std::vector<analysis::KeyCount>& counts) {
  constexpr std::size_t kMostPlaces = 4;
  std::string html = fmt::format(R"(<h3>{}</h3><table><tr><th>key<th>partitions<th class="n">records)", title);
  for (const analysis::KeyCount& key : firstFew(counts, kMostPageKeys)) {
    const auto places = collect(firstFew(key.partitions, kMostPlaces), &analysis::KeyOnPartition::partition);
    html += fmt::format(R"(<tr><td>{}<td>{}{}<td class="n">{})", asHtml(inQuotes(keys::displayKey(key.key))),
                        fmt::join(places, ", "), key.partitions.size() > kMostPlaces ? ", …" : "",
                        withCommas(key.load.records));
  }
  return html + "</table>";
}

std::string topicHtml(const Topic& topic, bool open) {
  const analysis::Report& report = topic.analysis;
  std::string html = fmt::format(
      R"(<details class="{0}"{1}><summary><span class="grade">{0}</span><b>{2}</b> <span class="dim n">{3}</span>)"
      R"(<span class="line">{4}</span></summary>)",
      gradeName(topic.grade), open ? " open" : "", asHtml(topic.name()), counted(report.total.records, "record"),
      asHtml(topic.summary));
  if (report.total.records > 0) {
    html += fmt::format("<p>{}</p>", asHtml(analysis::headline(report)));
  }
  for (const Finding& finding : topic.findings) {
    html += findingHtml(finding);
  }
  if (report.compaction) {
    html += fmt::format("<h3>Compaction</h3><p>{}</p>", asHtml(analysis::describe(*report.compaction)));
  }
  if (!report.attribution.writers.empty()) {
    html += writersHtml(report);
  }
  if (report.recordSkew.peak > 0) {
    html += partitionChart(report);
  }
  if (!report.splitKeys.empty()) {
    html += keysHtml("Keys on more than one partition", report.splitKeys);
  }
  if (report.recordSkew.cause == analysis::SkewCause::HotKeys && !report.hotKeys.empty()) {
    html += keysHtml("Hottest keys", report.hotKeys);
  }
  if (report.time) {
    html += fmt::format(R"(<p class="dim">Records from {} to {}.</p>)", formatDate(report.time->firstMs),
                        formatDate(report.time->lastMs));
  }
  return html + "</details>\n";
}

std::string topicsHtml(std::string_view title, std::span<const Topic> topics, bool openFirst) {
  std::string html = topics.empty() ? "" : fmt::format("<h2>{}</h2>\n", title);
  for (const Topic& topic : topics) {
    html += topicHtml(topic, openFirst && &topic == topics.data());
  }
  return html;
}

std::string acrossTopicsHtml(const Report& report) {
  std::string html;
  if (!report.findings.empty() || !report.soundJoins.empty()) {
    html += "<h2>Across topics</h2>\n";
  }
  for (const SharedFinding& shared : report.findings) {
    html += fmt::format("<div class=\"card {}\">{}</div>\n", severityName(shared.finding.severity),
                        findingHtml(shared.finding));
  }
  for (const std::string& sentence : report.soundJoins) {
    html += fmt::format("<div class=\"card ok\"><p>{}</p></div>\n", asHtml(sentence));
  }
  return html;
}

std::string reportHtml(const Report& report) {
  std::string html = fmt::format(R"(<h1>keyroute audit</h1><p>{}</p><div class="grades">)",
                                 asHtml(trim(headline(report) + " " + describeUnlisted(report))));
  for (const Grade grade : {Grade::Error, Grade::Warning, Grade::Note, Grade::Ok}) {
    if (const std::uint64_t topics = report.topicsWith(grade)) {
      html += fmt::format(R"(<i class="{}" style="flex:{}"></i>)", gradeName(grade), topics);
    }
  }
  html += "</div>\n";
  if (report.mended) {
    html += fmt::format("<h2>{}</h2>\n", asHtml(describeChanges(report)));
  }
  for (const std::string& change : listChanges(report)) {
    html += fmt::format("<p>{}</p>\n", asHtml(change));
  }
  // A long list of sound topics must not bury a broken join.
  const auto firstOk = std::ranges::find(report.topics, Grade::Ok, &Topic::grade);
  html += topicsHtml("Topics, worst first", {report.topics.begin(), firstOk}, true);
  html += acrossTopicsHtml(report);
  return html + topicsHtml("Nothing found", {firstOk, report.topics.end()}, report.topics.size() == 1);
}

std::string pageOf(const std::string& body) {
  return std::string(detail::kPageHead) + body +
         "<footer>This page holds no record's value, and loads nothing.</footer></body></html>\n";
}

}  // namespace

std::string toHtml(const Report& report, bool showsKeys) {
  return pageOf(showsKeys ? reportHtml(report) : reportHtml(withoutKeys(report, Reader::Command)));
}

std::string toHtml(const Brief& brief, const Report* report) {
  std::string html = fmt::format("<h1>{}</h1>\n", asHtml(brief.headline));
  for (const Finding& finding : brief.findings) {
    html += fmt::format("<div class=\"card {}\">{}</div>\n", severityName(finding.severity), findingHtml(finding));
  }
  for (const std::string& fact : brief.facts) {
    html += fmt::format("<p>{}</p>\n", asHtml(fact));
  }
  html += fmt::format("<p class=\"dim\"><code>{}</code></p>\n", asHtml(brief.command));
  return pageOf(html + (report != nullptr ? reportHtml(withoutKeys(*report, Reader::Command)) : ""));
}

}  // namespace keyroute::audit
