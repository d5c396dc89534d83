#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/guess_pattern.hpp>
#include <keyroute/evidence/dump/detail/layouts.hpp>
#include <keyroute/evidence/dump/detail/pattern.hpp>

namespace keyroute::dump::detail {
namespace {

constexpr std::size_t kLabelledLines = 200;
constexpr std::string_view kLabelLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
constexpr std::string_view kBetweenFields = " \t,;|";

/// Such as `Partition: `, `key=[` or `Key (9 bytes): `.
struct FieldLabel {
  std::size_t start = 0;
  std::size_t end = 0;
  Column column = Column::Other;
  std::string typed;  ///< As a format string spells it.
};

/// A `bare` label needs only a space after it, as `Partition 3`.
std::optional<FieldLabel> labelAt(std::string_view line, std::size_t start, bool bare) {
  std::string_view rest = line.substr(start);
  const std::string_view word = takeRun(rest, kLabelLetters);
  FieldLabel label{.start = start, .column = columnNamed(word), .typed = std::string(word)};
  const bool hasSize = label.column == Column::Key || label.column == Column::Value;
  if (hasSize && takePrefix(rest, " (") && !takeRun(rest, "-0123456789").empty() && takePrefix(rest, " bytes)")) {
    label.typed += label.column == Column::Key ? " (%K bytes)" : " (%S bytes)";
  }
  const bool hasSign = trim(rest).find_first_of(":=") == 0;
  // `size` is as likely the key's as the value's.
  if (fieldOf(label.column) == "%*" || label.column == Column::ValueSize ||
      !(hasSign || (bare && rest.find_first_of(" \t") == 0))) {
    return std::nullopt;
  }
  if (hasSign) {
    label.typed += rest.substr(0, rest.find_first_of(":=") + 1);
    rest.remove_prefix(rest.find_first_of(":=") + 1);
  }
  const std::string_view gap = takeRun(rest, " \t");
  label.typed += gap.empty() || gap == " " ? gap : "\\t";
  label.typed += takePrefix(rest, "[") ? "[" : "";
  label.end = line.size() - rest.size();
  return label;
}

/// The first label of each kind.
std::vector<FieldLabel> labelsOf(std::string_view line, bool bare) {
  std::vector<FieldLabel> labels;
  for (std::size_t start = 0; start < line.size(); ++start) {
    const bool startsWord = start == 0 || holds(" \t,;|([", line.substr(start - 1, 1));
    auto label = startsWord && line[start] != ' ' ? labelAt(line, start, bare) : std::nullopt;
    if (label && std::ranges::count(labels, label->column, &FieldLabel::column) == 0) {
      start = label->end;
      labels.push_back(std::move(*label));
    }
  }
  return labels;
}

/// The punctuation that ends `text`, as a format string spells it. A run of spaces is taken to have been a tab.
std::string typedEnding(std::string_view text, std::string_view punctuation) {
  const std::string_view ending = text.substr(text.find_last_not_of(punctuation) + 1);
  return ending.size() > 1 && isBlank(ending) ? "\\t" : typedLiteral(ending);
}

/// The field that a label names, and what follows it up to the next label or the end of the line.
std::string fieldAfter(const FieldLabel& label, std::string_view text, bool isLast) {
  const std::string field(fieldOf(label.column));
  const std::string punctuation = std::string(isLast ? "\t" : kBetweenFields) + (label.typed.ends_with('[') ? "]" : "");
  const bool isNumber = field == "%p" || field == "%o" || (field == "%T" && leadingDigits(text) > 4);
  if (!isNumber) {
    return field + typedEnding(text, punctuation);
  }
  takeRun(text, "-0123456789");
  const bool onlyPunctuation = text.find_first_not_of(punctuation) == std::string_view::npos;
  return field + (onlyPunctuation ? typedEnding(text, punctuation) : typedLiteral(text.substr(0, 1)) + "%*");
}

std::string patternOfLabels(std::string_view line, const std::vector<FieldLabel>& labels) {
  const std::string_view prefix = line.substr(0, labels.front().start);
  std::string pattern = isBlank(prefix) ? (prefix.empty() ? "" : "\\t") : "%*" + typedEnding(prefix, " \t,;|:-#");
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const bool isLast = i + 1 == labels.size();
    const std::size_t end = isLast ? line.size() : labels[i + 1].start;
    pattern += labels[i].typed + fieldAfter(labels[i], line.substr(labels[i].end, end - labels[i].end), isLast);
  }
  return pattern + "\\n";
}

/// The patterns of the lines of the commonest record. A record ends where one of its labels comes again.
std::vector<std::string> commonRecord(HeadLines head, bool bare) {
  std::map<std::vector<std::string>, std::size_t> votes;
  std::vector<std::string> record;
  std::vector<Column> named;
  for (const std::string_view line : firstFew(head, kLabelledLines)) {
    const std::vector<FieldLabel> labels = labelsOf(line, bare);
    if (labels.empty()) {
      continue;
    }
    if (std::ranges::any_of(labels, [&](const auto& label) { return std::ranges::count(named, label.column) > 0; })) {
      ++votes[std::exchange(record, {})];
      named.clear();
    }
    record.push_back(patternOfLabels(line, labels));
    std::ranges::transform(labels, std::back_inserter(named), &FieldLabel::column);
  }
  ++votes[record];
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

}  // namespace

std::vector<Reading> readingsOfLabels(HeadLines lines, Head head, bool bare) {
  std::vector<std::string> record = commonRecord(lines, bare);
  std::vector<Reading> readings;
  // A paste may start in the middle of a record, so each line is tried as the first.
  for (std::size_t turn = 0; turn < record.size(); ++turn) {
    const std::string pattern = fmt::format("{}", fmt::join(record, ""));
    std::ranges::rotate(record, record.begin() + 1);
    if (!(holds(pattern, "%p") || holds(pattern, "%s")) || !compilePattern(pattern)) {
      break;
    }
    Reading reading = readingOfPattern(pattern, {.passesOtherLines = record.size() > 1});
    reading.needsProof = turn > 0 || bare;
    reading.doubts = {guessedColumnsDoubt(pattern)};
    if (readsMostRows(reading, head)) {
      readings.push_back(std::move(reading));
    }
  }
  return readings;
}

}  // namespace keyroute::dump::detail
