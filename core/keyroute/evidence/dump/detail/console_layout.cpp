#include <keyroute/evidence/dump/detail/console_layout.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/key_damage.hpp>
#include <keyroute/evidence/dump/detail/syntaxes.hpp>

namespace keyroute::dump::detail {
namespace {

struct ConsoleLabel {
  std::string_view text;
  Column column;
};

constexpr std::array<ConsoleLabel, 7> kConsoleLabels = {{
    {"CreateTime:", Column::Time},
    {"LogAppendTime:", Column::Time},
    {"NO_TIMESTAMP", Column::Time},
    {"Partition:", Column::Partition},
    {"Offset:", Column::Offset},
    {"Delivery:", Column::Other},
    {"Epoch:", Column::Other},
}};
constexpr std::string_view kNoHeaders = "NO_HEADERS";
constexpr std::size_t kLongestSeparator = 16;
/// A UUID holds four dashes, and a prefix may add one.
constexpr std::size_t kMostSeparatorsInKey = 5;
/// Fewer rows than this show nothing by having a column in common.
constexpr std::size_t kRowsToCompare = 8;

/// What each labelled line holds past its first label.
std::vector<std::string_view> textsAfterLabel(HeadLines head) {
  std::vector<std::string_view> texts;
  for (const std::string_view line : head) {
    if (const auto cell = labelledCell(line)) {
      texts.push_back(line.substr(cell->size));
    }
  }
  return texts;
}

/// What `key.separator` may have been set to, likeliest first.
std::vector<std::string_view> possibleSeparators(const std::vector<std::string_view>& texts) {
  const std::string_view first = texts.empty() ? "" : texts.front();
  for (std::size_t size = 1; size <= kLongestSeparator && size < first.size(); ++size) {
    if (labelledCell(first.substr(size))) {
      return {first.substr(0, size)};
    }
  }
  if (first.empty() || first.starts_with('\t')) {
    return {"\t"};
  }
  // After the only label, punctuation may as well start the key. What comes again before the value does not.
  std::vector<std::string_view> separators{first.substr(0, 1)};
  const std::size_t longest = std::min({first.find_first_not_of(" \t-=:;,|#~<>@/*_"), first.size(), kLongestSeparator});
  for (std::size_t size = 2; size <= longest; ++size) {
    const std::string_view longer = first.substr(0, size);
    const auto starting = std::ranges::count_if(texts, [&](auto text) { return text.starts_with(longer); });
    if (isNearlyAll(static_cast<std::size_t>(starting), texts.size())) {
      const bool isLikelier = holds(first.substr(size), longer) || longer.ends_with(' ');
      separators.insert(isLikelier ? separators.begin() : separators.end(), longer);
    }
  }
  return separators;
}

/// What the columns of text behind the labels look like.
struct ConsoleColumns {
  ConsoleColumns(const ConsoleLayout& layout, HeadLines head) {
    for (std::string_view line : head) {
      std::size_t labels = 0;
      while (labels < layout.labels && layout.takeLabelled(line)) {
        ++labels;
      }
      if (labels == layout.labels) {
        add(layout, line);
      }
    }
  }

  void add(const ConsoleLayout& layout, std::optional<std::string_view> rest) {
    const std::string_view first = layout.takeColumn(rest);
    ++rows;
    withTwo += rest ? 1 : 0;
    const std::string_view second = layout.takeColumn(rest);
    withThree += rest ? 1 : 0;
    firstHasColon += holds(first, ":") && !first.starts_with('{') ? 1 : 0;
    firstIsJson += opensJsonObject(first) ? 1 : 0;
    secondIsJson += opensJsonObject(second) ? 1 : 0;
    saysNoHeaders = saysNoHeaders || first == kNoHeaders;
    firsts.insert(first);
    seconds.insert(second);
  }

  [[nodiscard]] bool most(std::size_t count) const { return count * 2 > rows; }

  /// `a:1` may be a header or a key. Headers have two columns behind them, or vary less than the one behind them.
  [[nodiscard]] bool startWithHeaders() const {
    const bool variesLess = rows >= kRowsToCompare && firsts.size() * 4 <= seconds.size() && !most(secondIsJson);
    return most(firstHasColon) && (most(withThree) || variesLess);
  }

  std::size_t rows = 0;
  std::size_t withTwo = 0;
  std::size_t withThree = 0;
  std::size_t firstHasColon = 0;
  std::size_t firstIsJson = 0;
  std::size_t secondIsJson = 0;
  bool saysNoHeaders = false;
  std::set<std::string_view> firsts;
  std::set<std::string_view> seconds;
};

std::string describeConsole(const ConsoleLayout& layout) {
  const std::string inKey =
      layout.separatorsInKey > 0 ? " that holds " + counted(layout.separatorsInKey, "separator") : "";
  return fmt::format("{}{}{}{}, with {} between columns", layout.headers ? "headers and then " : "",
                     layout.schemaId ? "an Avro key and its schema id" : "a key", inKey,
                     layout.value ? " before the value" : " up to the end of the line",
                     layout.pastedTabs ? "spaces" : inQuotes(layout.separator));
}

Reading readingOfConsole(const ConsoleLayout& layout, bool needsProof) {
  return {.open = [layout](Output& output) { return makeConsoleParser(output, layout); },
          .description = describeConsole(layout),
          .needsProof = needsProof};
}

/// The likeliest use of the columns, going by their looks alone.
Reading likeliestConsoleReading(ConsoleLayout& layout, const ConsoleColumns& columns) {
  const bool tabs = layout.separator == "\t";
  layout.headers = columns.saysNoHeaders || (tabs && columns.startWithHeaders());
  // One value in every row is no key, but the start of keys that hold the separator.
  const bool cutsKeys = !tabs && !layout.headers && columns.rows >= kRowsToCompare && columns.firsts.size() == 1;
  layout.value = !cutsKeys && columns.most(layout.headers ? columns.withThree : columns.withTwo);
  Reading reading = readingOfConsole(layout, false);
  if (!columns.saysNoHeaders &&
      (cutsKeys || layout.headers || (columns.most(columns.withThree) && !layout.pastedTabs))) {
    reading.doubts.push_back(
        {Severity::Warning, "dump-columns-unclear",
         fmt::format("The columns can be read in several ways, and no hash confirms any. They are taken to be {}, so "
                     "the key may be the wrong column or cut short",
                     reading.description),
         "capture the topic with: " + captureCommand({})});
  } else if (!layout.value) {
    reading.whyLostWithoutProof = layout.labels > 0 && columns.most(columns.firstIsJson) ? cause::kOnlyValues : "";
    reading.doubts.push_back({Severity::Warning, "dump-one-column",
                              "The rows have one column of text, which is read as the key, and no hash confirms that",
                              "if it is the value, capture again with --property print.key=true"});
  }
  return reading;
}

/// Every other use of the columns that the rows allow.
void addOtherConsoleReadings(const ConsoleLayout& likeliest, const ConsoleColumns& columns, bool withLikeliest,
                             std::vector<Reading>& readings) {
  const std::string known = withLikeliest ? "" : describeConsole(likeliest);
  const auto add = [&](const ConsoleLayout& layout) {
    if (describeConsole(layout) != known) {
      readings.push_back(readingOfConsole(layout, true));
    }
  };
  for (const bool headers : {false, true}) {
    if (headers ? !columns.saysNoHeaders && !columns.most(columns.firstHasColon) : columns.saysNoHeaders) {
      continue;
    }
    ConsoleLayout layout = likeliest;
    layout.headers = headers;
    layout.value = false;
    add(layout);
    layout.value = true;
    const std::size_t mostInKey =
        layout.separator != "\t" && columns.most(columns.withThree) ? kMostSeparatorsInKey : 0;
    for (; columns.most(columns.withTwo) && layout.separatorsInKey <= mostInKey; ++layout.separatorsInKey) {
      add(layout);
    }
    layout.separatorsInKey = 0;
    layout.schemaId = true;
    if (columns.most(columns.withTwo)) {
      add(layout);
    }
  }
}

}  // namespace

std::optional<LabelledCell> labelledCell(std::string_view text) {
  for (const ConsoleLabel& label : kConsoleLabels) {
    if (!text.starts_with(label.text)) {
      continue;
    }
    const std::string_view after = text.substr(label.text.size());
    std::size_t size = leadingDigits(after);
    for (const std::string_view absent : {"-1", "NOT_PRESENT"}) {
      size = after.starts_with(absent) ? absent.size() : size;
    }
    if (size > 0 || !label.text.ends_with(':')) {
      return LabelledCell{label.column, after.substr(0, size), label.text.size() + size};
    }
  }
  return std::nullopt;
}

std::string_view ConsoleLayout::takeColumn(std::optional<std::string_view>& text, std::size_t separatorsInside) const {
  const std::string_view whole = text.value_or("");
  std::size_t end = pastedTabs ? findPastedTab(whole) : whole.find(separator);
  // A key with fewer separators than the others ends at the last one.
  for (; separatorsInside > 0 && end != std::string_view::npos; --separatorsInside) {
    end = std::min(whole.find(separator, end + separator.size()), whole.rfind(separator));
  }
  text.reset();
  if (end != std::string_view::npos) {
    text =
        whole.substr(pastedTabs ? std::min(whole.find_first_not_of(' ', end), whole.size()) : end + separator.size());
  }
  return whole.substr(0, end);
}

std::string_view ConsoleLayout::takeHeaders(std::optional<std::string_view>& text) const {
  // Among pasted tabs, a wider gap further on is more likely the key's than that a header holds a space.
  const std::string_view whole = text.value_or("");
  const std::size_t space = pastedTabs ? whole.find(' ') : std::string_view::npos;
  if (space == std::string_view::npos) {
    return takeColumn(text);
  }
  text = whole.substr(std::min(whole.find_first_not_of(' ', space), whole.size()));
  return whole.substr(0, space);
}

std::optional<LabelledCell> ConsoleLayout::takeLabelled(std::string_view& text) const {
  const auto cell = labelledCell(text);
  std::string_view rest = text.substr(cell ? cell->size : 0);
  if (!cell || (pastedTabs ? takeRun(rest, " ").empty() : !takePrefix(rest, separator))) {
    return std::nullopt;
  }
  text = rest;
  return cell;
}

bool startsAsConsoleRow(std::string_view line) { return labelledCell(line) || line.starts_with(kNoHeaders); }

Readings readingsOfConsole(HeadLines head) {
  const std::vector<std::string_view> texts = textsAfterLabel(head);
  std::vector<std::string_view> separators = possibleSeparators(texts);
  const bool pastedTabs = separators.front().find_first_not_of(' ') == std::string_view::npos &&
                          std::ranges::any_of(texts, [](auto text) { return text.starts_with("  "); });
  separators = pastedTabs ? std::vector<std::string_view>{"\t"} : separators;
  Readings readings;
  for (const std::string_view separator : separators) {
    ConsoleLayout layout{.separator = std::string(separator), .pastedTabs = pastedTabs};
    const auto first = std::ranges::find_if(head, [](auto line) { return labelledCell(line).has_value(); });
    std::string_view text = first == head.end() ? "" : *first;
    while (layout.takeLabelled(text)) {
      ++layout.labels;
    }
    if (const auto last = labelledCell(text); last && last->size == text.size()) {
      return {.refusal =
                  "this is kafka-console-consumer without keys; add --property print.key=true, or capture the topic "
                  "with: " +
                  captureCommand({})};
    }
    const ConsoleColumns columns(layout, head);
    Reading likeliest = likeliestConsoleReading(layout, columns);
    const bool isFirst = readings.all.empty();
    if (isFirst) {
      readings.all.push_back(std::move(likeliest));
    }
    addOtherConsoleReadings(layout, columns, !isFirst, readings.all);
  }
  return readings;
}

}  // namespace keyroute::dump::detail
