#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/topic_name.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/guess_pattern.hpp>
#include <keyroute/evidence/dump/detail/layouts.hpp>
#include <keyroute/evidence/dump/detail/pattern.hpp>
#include <keyroute/evidence/dump/detail/refusal.hpp>

namespace keyroute::dump::detail {
namespace {

constexpr std::size_t kSurveyedLines = 100;
constexpr std::size_t kSurveyedColumns = 8;
/// Each reading costs a pass over the head, and weakens the odds of what is found a little.
constexpr std::size_t kMostColumnReadings = 32;
/// A column with more names than this, in the lines surveyed, is not taken for the topic.
constexpr std::size_t kUsualTopics = 8;

/// What each column of the lines could be, under one separator.
class ColumnSurvey {
 public:
  ColumnSurvey(HeadLines head, char separator) : typed_(typedLiteral({&separator, 1})) {
    for (const std::string_view line : firstFew(head, kSurveyedLines)) {
      rows_.push_back(split(line, separator));
    }
    const auto mostRowsHave = [&](std::size_t column) { return nearlyAll(column, [](auto) { return true; }); };
    while (fields_.size() < kSurveyedColumns && !rows_.empty() && mostRowsHave(fields_.size())) {
      const bool isTime = std::ranges::count(fields_, "%T") == 0 && nearlyAll(fields_.size(), looksLikeTime);
      fields_.emplace_back(isTime ? "%T" : "%*");
    }
  }

  [[nodiscard]] std::vector<std::string> patterns() const {
    std::vector<std::string> found;
    for (std::size_t partition = 0; partition < fields_.size(); ++partition) {
      if (!nearlyAll(partition, readPartition)) {
        continue;
      }
      for (std::size_t key = 0; key < fields_.size(); ++key) {
        if (key != partition && fields_[key] != "%T") {
          found.push_back(patternOf(partition, key, fields_.size()));
        }
        // The key may hold the separator itself, and run to the end of the line.
        if (key > partition && key + 1 < fields_.size()) {
          found.push_back(patternOf(partition, key, key + 1));
        }
      }
    }
    return found;
  }

 private:
  template <typename Test>
  [[nodiscard]] bool nearlyAll(std::size_t column, const Test& test) const {
    const auto passes = [&](const auto& row) { return column < row.size() && test(row[column]); };
    return isNearlyAll(static_cast<std::size_t>(std::ranges::count_if(rows_, passes)), rows_.size());
  }

  [[nodiscard]] bool startsWithTopic() const {
    std::set<std::string_view> names;
    for (const auto& row : rows_) {
      names.insert(row.front());
    }
    return names.size() <= kUsualTopics &&
           nearlyAll(0, [](std::string_view cell) { return !readWholeNumber(cell) && !kafkaNameProblem(cell); });
  }

  [[nodiscard]] std::string patternOf(std::size_t partition, std::size_t key, std::size_t columns) const {
    std::vector<std::string_view> fields = fields_;
    fields.resize(columns);
    fields.front() = partition == 1 && startsWithTopic() ? "%t" : fields.front();
    fields[partition] = "%p";
    fields[key] = "%k";
    while (fields.back() == "%*" && fields[fields.size() - 2] == "%*") {
      fields.pop_back();
    }
    return fmt::format("{}\\n", fmt::join(fields, typed_));
  }

  std::string typed_;
  std::vector<std::vector<std::string_view>> rows_;
  std::vector<std::string_view> fields_;
};

}  // namespace

std::vector<Reading> readingsOfAnyColumns(HeadLines head) {
  const Retabbed retabbed(head);
  std::vector<Reading> readings;
  for (const char separator : std::string_view("\t#|;, :")) {
    for (std::string& pattern : ColumnSurvey(retabbed.lines(), separator).patterns()) {
      if (readings.size() < kMostColumnReadings) {
        readings.push_back(readingOfPattern(std::move(pattern), {.looseTabs = retabbed.changed()}));
        readings.back().needsProof = true;
      }
    }
  }
  return readings;
}

std::vector<Reading> readingsOfSpacedHeader(HeadLines head) {
  for (const std::string_view line : firstFew(head, kTitleLines)) {
    std::vector<std::string_view> fields;
    for (std::string_view rest = line; !rest.empty(); takeRun(rest, " ")) {
      const std::string_view name = rest.substr(0, rest.find(' '));
      rest.remove_prefix(name.size());
      fields.push_back(fieldOf(columnNamed(name)));
    }
    const bool mostlyKnown = std::ranges::count(fields, "%*") * 2 < std::ssize(fields);
    if (mostlyKnown && std::ranges::count(fields, "%k") == 1 && std::ranges::count(fields, "%p") == 1) {
      return {readingOfPattern(fmt::format("{}\\n", fmt::join(fields, "\\t")), {})};
    }
  }
  return {};
}

std::vector<Reading> readingsOfKeyAndValue(HeadLines head) {
  // Any other separator may be the key's own, unless a JSON value follows it.
  for (const std::string_view separator : {"\t", ":{\"", "#{\"", "|{\"", ";{\"", ",{\"", "-{\"", " {\""}) {
    std::vector<std::string_view> keys;
    for (const std::string_view line : head) {
      if (holds(line, separator) && (separator == "\t" || !holds(line.substr(0, line.find(separator)), "{"))) {
        keys.push_back(trim(line.substr(0, line.find(separator))));
      }
    }
    if (!keys.empty() && isNearlyAll(keys.size(), head.size()) && whyNotKeys(keys).empty()) {
      const std::string pattern = "%k" + typedLiteral(separator) + (separator == "\t" ? "%s\\n" : "%*\\n");
      Reading reading = readingOfPattern(pattern, {.looseTabs = false});
      reading.doubts = {guessedColumnsDoubt(pattern)};
      return {reading};
    }
  }
  return {};
}

}  // namespace keyroute::dump::detail
