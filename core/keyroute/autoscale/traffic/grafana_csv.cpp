#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <keyroute/autoscale/traffic/detail/readers.hpp>
#include <keyroute/base/csv.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::traffic::detail {
namespace {

using CsvCells = std::vector<std::string>;

/// Walks the rows that are not blank, with cells trimmed and blank ones at the end dropped. A copy resumes from the
/// same place.
class CsvRows {
 public:
  CsvRows(std::string_view text, char delimiter) : text_(text), dialect_{.delimiter = {delimiter}, .padded = true} {}

  bool next(CsvCells& cells) {
    for (cells.clear(); cells.empty() && !text_.empty();) {
      const char* const start = text_.data();
      takeCsvRow(text_, true, dialect_, written_);
      line_ = std::exchange(nextLine_, nextLine_ + std::count(start, text_.data(), '\n'));
      for (const CsvCell& cell : written_) {
        cells.emplace_back(trim(cell.unescaped()));
      }
      while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
      }
    }
    return !cells.empty();
  }
  [[nodiscard]] std::ptrdiff_t line() const { return line_; }
  [[nodiscard]] char delimiter() const { return dialect_.delimiter.front(); }

 private:
  std::string_view text_;
  CsvDialect dialect_;
  std::vector<CsvCell> written_;
  std::ptrdiff_t line_ = 0;
  std::ptrdiff_t nextLine_ = 1;
};

/// Excel for Mac can still end lines with CR alone.
std::string withLineFeeds(std::string text) {
  std::ranges::replace(text, '\r', text.find('\n') == std::string::npos ? '\n' : '\r');
  return text;
}

std::optional<std::size_t> columnNamed(const CsvCells& header, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find_if(header, [&](const auto& cell) { return equalsIgnoringCase(cell, name); });
    if (found != header.end()) {
      return static_cast<std::size_t>(found - header.begin());
    }
  }
  return std::nullopt;
}

struct CsvTable {
  CsvRows body;
  CsvCells header;
  std::size_t timeColumn = 0;
  /// Set for the old `Series;Time;Value` form, which has a row for each sample.
  std::optional<std::size_t> seriesColumn;

  [[nodiscard]] bool holdsValues(std::size_t column) const { return column != timeColumn && column != seriesColumn; }
};

/// Looks past a title or a `sep=` line for the row that names a time column.
std::optional<CsvTable> findTable(std::string_view text) {
  constexpr int kRowsSearched = 20;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    CsvTable table{CsvRows(text, delimiter)};
    for (int row = 0; row < kRowsSearched && table.body.next(table.header); ++row) {
      const auto time = columnNamed(table.header, {"time", "timestamp", "datetime", "date", "_time"});
      if (time && table.header.size() >= 2) {
        table.timeColumn = *time;
        table.seriesColumn = table.header.size() == 3 && columnNamed(table.header, {"value"})
                                 ? columnNamed(table.header, {"series", "metric", "name"})
                                 : std::nullopt;
        return table;
      }
    }
  }
  return std::nullopt;
}

/// The first pass: the size of the table, and how it spells numbers and dates.
Result<Spelling> surveyTable(CsvTable table) {
  Spelling spelling;
  std::size_t samples = 0;
  for (CsvCells cells; table.body.next(cells);) {
    samples += table.seriesColumn ? 1 : table.header.size() - 1;
    if (samples > limits::kMetricSamples) {
      return fail(fmt::format("the file has more than {} samples", withCommas(limits::kMetricSamples)));
    }
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (column == table.timeColumn) {
        spelling.dates.note(cells[column]);
      } else if (table.holdsValues(column)) {
        spelling.noteNumber(cells[column]);
      }
    }
  }
  // Where the decimal mark is a comma, spreadsheets do not separate with one.
  spelling.decimalPoint = spelling.decimalPoint || (table.body.delimiter() == ',' && !spelling.decimalComma);
  return spelling;
}

/// The second pass.
class TableReader {
 public:
  TableReader(const CsvTable& table, Spelling spelling) : table_(table), spelling_(spelling) {
    for (std::size_t column = 0; !table.seriesColumn && column < table.header.size(); ++column) {
      if (table.holdsValues(column)) {
        data_.series.push_back(seriesNamed(table.header[column]));
      }
    }
  }

  Result<void> readRow(CsvCells& cells) {
    if (cells.size() > table_.header.size()) {
      return fail(fmt::format("the row has {} cells, but the header has {}", cells.size(), table_.header.size()));
    }
    cells.resize(table_.header.size());
    const std::string& time = cells[table_.timeColumn];
    const auto timeMs = parseTime(time, spelling_);
    KEYROUTE_RETURN_IF_ERROR(timeMs);
    // A spreadsheet counts days since 1900, which would pass for seconds and shrink a day to one of them.
    if (std::exchange(atFirstRow_, false) && *timeMs > 36'526'000 && *timeMs < 73'051'000) {
      return fail(fmt::format("{} looks like a spreadsheet's day number; format the column as a date", inQuotes(time)));
    }
    std::size_t position = table_.seriesColumn ? positionOf(cells[*table_.seriesColumn]) : 0;
    if (data_.series.size() > limits::kMetricSeries) {
      return fail(fmt::format("the file has more than {} series", withCommas(limits::kMetricSeries)));
    }
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (!table_.holdsValues(column)) {
        continue;
      }
      Series& series = data_.series[position++];
      const auto added = parseQuantity(cells[column], spelling_).and_then([&](const Quantity& quantity) {
        series.inBytes = series.inBytes || quantity.inBytes;
        return addSample(series, *timeMs, quantity.value);
      });
      if (!added) {
        return fail(fmt::format("in {}, {}", inQuotes(series.name), added.error().message));
      }
    }
    return {};
  }

  Export take() { return std::move(data_); }

 private:
  std::size_t positionOf(const std::string& name) {
    const auto [entry, isNew] = positions_.try_emplace(name, data_.series.size());
    if (isNew) {
      data_.series.push_back(seriesNamed(name));
    }
    return entry->second;
  }

  const CsvTable& table_;
  Spelling spelling_;
  Export data_;
  std::map<std::string, std::size_t> positions_;
  bool atFirstRow_ = true;
};

}  // namespace

bool hasGrafanaHeader(std::string_view text) {
  const auto table = findTable(withLineFeeds(std::string(text)));
  // The message exports of Kafka consoles have a timestamp column too.
  return table && !columnNamed(table->header, {"key", "offset"});
}

Result<Export> readGrafanaCsv(std::string text) {
  text = withLineFeeds(std::move(text));
  auto table = findTable(text);
  if (!table) {
    return fail("this is neither a Prometheus response nor a CSV whose header has a Time column and a series");
  }
  if (columnNamed(table->header, {"key", "offset"})) {
    return fail("this is an export of messages, not of a metric; give it as a dump");
  }
  const auto spelling = surveyTable(*table);
  KEYROUTE_RETURN_IF_ERROR(spelling);
  TableReader reader(*table, *spelling);
  for (CsvCells cells; table->body.next(cells);) {
    // Exports that were joined repeat their header.
    if (const auto read = cells == table->header ? Result<void>() : reader.readRow(cells); !read) {
      return fail(fmt::format("line {}: {}", table->body.line(), read.error().message));
    }
  }
  return reader.take();
}

}  // namespace keyroute::traffic::detail
