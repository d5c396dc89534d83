#include <keyroute/evidence/dump/detail/guess_pattern.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <keyroute/base/text.hpp>
#include <keyroute/base/topic_name.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/layouts.hpp>
#include <keyroute/evidence/dump/detail/pattern.hpp>

namespace keyroute::dump::detail {
namespace {

constexpr std::size_t kMostNumberColumns = 5;
/// A topic with more partitions is rarer than a column of numeric keys.
constexpr std::int64_t kUsualPartitions = 1024;
/// In a sample this short, no partition or topic need come up twice.
constexpr std::size_t kFewLines = 24;
/// kafkactl's. Its first column may be headers, and a time follows its key.
constexpr char kKafkactlSeparator = '#';

/// A line read as a topic, if any, then numbers, then text.
struct NumberedLine {
  struct Number {
    std::int64_t value = 0;
    std::string_view after;  ///< The rest of the line, past the separator.

    [[nodiscard]] bool isTime() const { return value >= kEarliestGuessedTime; }
  };

  NumberedLine(std::string_view line, char between) : separator(between), typed(typedLiteral({&between, 1})) {
    for (std::size_t end = line.find(separator); end != std::string_view::npos && numbers.size() < kMostNumberColumns;
         end = line.find(separator)) {
      const std::string_view cell = line.substr(0, end);
      const auto value = readWholeNumber(cell);
      line.remove_prefix(end + 1);
      if (value) {
        numbers.push_back({*value, line});
      } else if (numbers.empty() && !topic) {
        topic = cell;
      } else {
        break;
      }
    }
  }

  /// The fields of the topic and the first `count` numbers. Of those that are no time, the first is the partition,
  /// and the others are an offset before the time and a size after it.
  [[nodiscard]] std::string leadingFields(std::size_t count) const {
    std::string fields = topic ? (separator == kKafkactlSeparator ? "%h" : "%t") + typed : "";
    for (std::size_t i = 0; i < count; ++i) {
      // The recommended capture has its time second of three, where a record without one shows -1.
      const bool inPlaceOfTime = count == 3 && i == 1 && numbers[1].value <= 0 && !numbers[2].isTime();
      if (!holds(fields, "%T") && (numbers[i].isTime() || inPlaceOfTime)) {
        fields += "%T" + typed;
      } else if (!holds(fields, "%p")) {
        fields += "%p" + typed;
      } else {
        fields += (holds(fields, "%T") || holds(fields, "%o") ? "%S" : "%o") + typed;
      }
    }
    return fields;
  }

  /// The line's pattern, if one of its numbers is the length of the text behind it.
  [[nodiscard]] std::string withKeyLength() const {
    for (std::size_t i = numbers.size(); i-- > 1;) {
      const auto& [value, after] = numbers[i];
      const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0));
      const std::string start = leadingFields(i) + "%K" + typed;
      // A first key that is longer than the head can show only that it is long.
      const bool outrunsHead = after.size() > kHeadBytes / 2 && after.size() < size && !holds(after, {&separator, 1});
      if (after.size() == size || outrunsHead || (size == 0 && after == "NULL")) {
        return start + "%k\\n";
      }
      if (after.size() == 2 * size && after.find_first_not_of("0123456789abcdef") == std::string_view::npos) {
        return start + "%k{hex}\\n";
      }
      if (after.size() > size && after[static_cast<std::size_t>(size)] == separator) {
        return start + "%k" + typed + "%s\\n";
      }
    }
    return {};
  }

  /// The line's pattern if the key follows the numbers. A separator that keys often hold sets nothing else apart.
  [[nodiscard]] std::string withoutKeyLength() const {
    const bool trusted = separator == '\t' || separator == kKafkactlSeparator;
    if (numbers.empty() || (topic && !trusted)) {
      return {};
    }
    const std::vector<std::string_view> cells = split(numbers.back().after, separator);
    const bool hasTime = trusted && cells.size() > 2 && looksLikeTime(cells[1]);
    const bool hasValue = cells.size() > 1 && (trusted || opensJsonObject(cells[1]));
    return leadingFields(numbers.size()) + "%k" + (hasTime ? typed + "%T" : "") + (hasValue ? typed + "%s\\n" : "\\n");
  }

  char separator;
  std::string typed;  ///< The separator as a format string spells it.
  std::optional<std::string_view> topic;
  std::vector<Number> numbers;
};

/// The first two numbers of a line that are no time.
using NumberPair = std::array<std::int64_t, 2>;

/// The head's lines under one separator.
class NumberedLines {
 public:
  NumberedLines(HeadLines head, char separator) : separator_(separator) {
    for (const std::string_view line : head) {
      std::vector<std::int64_t> values;
      for (const NumberedLine::Number& number : lines_.emplace_back(line, separator).numbers) {
        if (!number.isTime()) {
          values.push_back(number.value);
        }
      }
      if (!values.empty()) {
        pairs_.push_back({values.front(), values[values.size() > 1 ? 1 : 0]});
      }
    }
  }

  /// The pattern that the most lines give, if at least one line in `oneIn` does.
  [[nodiscard]] std::string commonPattern(std::string (NumberedLine::*patternOf)() const, std::size_t oneIn) const {
    std::map<std::string, std::size_t> votes;
    for (const NumberedLine& line : lines_) {
      ++votes[(line.*patternOf)()];
    }
    votes.erase("");
    const auto most = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    return most != votes.end() && most->second * oneIn >= lines_.size() ? most->first : "";
  }

  /// True if the first number is the offset, and the second the partition. When records come partition by partition,
  /// or in turn, each rises within the other. Then the partition changes less often, or has far fewer values.
  [[nodiscard]] bool offsetComesFirst() const {
    const bool fewPartitions = distinct(1) * 2 <= pairs_.size();
    return fewPartitions && risesWithinOther(0) &&
           (!risesWithinOther(1) || changes(1) < changes(0) || distinct(1) * 2 <= distinct(0));
  }

  /// Offsets rise within each partition, but for the few steps back where captures were joined.
  [[nodiscard]] bool risesWithinOther(std::size_t column) const {
    std::map<std::int64_t, std::int64_t> last;
    std::size_t falls = 0;
    for (const NumberPair& pair : pairs_) {
      const auto [entry, isNew] = last.try_emplace(pair[1 - column], pair[column]);
      falls += !isNew && pair[column] <= entry->second ? 1 : 0;
      entry->second = pair[column];
    }
    return isNearlyAll(pairs_.size() - last.size() - falls, pairs_.size() - last.size());
  }

  /// Partition numbers are small and come up again and again. Numeric keys are neither.
  [[nodiscard]] bool looksLikePartitions(std::size_t column) const {
    const auto usual = [&](const NumberPair& pair) { return pair[column] >= 0 && pair[column] < kUsualPartitions; };
    return !pairs_.empty() && std::ranges::all_of(pairs_, usual) && repeats(distinct(column));
  }

  /// So do topics, where keys or times in the first column do not.
  [[nodiscard]] bool looksLikeTopics() const {
    std::set<std::string_view> names;
    std::size_t legal = 0;
    for (const NumberedLine& line : lines_) {
      names.insert(line.topic.value_or(""));
      legal += line.topic && !kafkaNameProblem(*line.topic) ? 1 : 0;
    }
    return legal * 2 >= lines_.size() && repeats(names.size());
  }

 private:
  [[nodiscard]] bool repeats(std::size_t distinctValues) const {
    const bool quarterRepeat = distinctValues * 4 <= lines_.size() * 3;
    return quarterRepeat || (separator_ == '\t' && lines_.size() <= kFewLines);
  }

  [[nodiscard]] std::size_t distinct(std::size_t column) const {
    std::set<std::int64_t> seen;
    for (const NumberPair& pair : pairs_) {
      seen.insert(pair[column]);
    }
    return seen.size();
  }

  [[nodiscard]] std::size_t changes(std::size_t column) const {
    std::size_t count = 0;
    for (std::size_t i = 1; i < pairs_.size(); ++i) {
      count += pairs_[i][column] != pairs_[i - 1][column] ? 1 : 0;
    }
    return count;
  }

  char separator_;
  std::vector<NumberedLine> lines_;
  std::vector<NumberPair> pairs_;
};

/// A guessed pattern, and the same with its first two numbers swapped, the likelier first.
struct NumberOrders {
  NumberOrders(const std::string& pattern, const NumberedLines& lines) : patterns{pattern} {
    const std::size_t first = pattern.find("%p");
    const std::size_t second = std::min(pattern.find("%o"), pattern.find("%S"));
    if (second == std::string::npos || pattern == kCapturePattern) {
      return;
    }
    // A column that only may be the offset is passed over, since offsets tell copies of a record apart.
    if (pattern[second + 1] == 'o' && !lines.risesWithinOther(1)) {
      patterns.front()[second + 1] = '*';
    }
    std::string& swapped = patterns.emplace_back(pattern);
    swapped[first + 1] = lines.risesWithinOther(0) ? 'o' : '*';
    swapped[second + 1] = 'p';
    if (lines.offsetComesFirst()) {
      partitionColumn = 1;
      std::swap(patterns.front(), patterns.back());
    }
  }

  [[nodiscard]] std::vector<Reading> readings(bool looseTabs, bool isSure) const {
    std::vector<Reading> found;
    for (const std::string& pattern : patterns) {
      const std::string_view tool = pattern.find(kKafkactlSeparator) == std::string::npos ? "" : "kafkactl";
      Reading& reading =
          found.emplace_back(readingOfPattern(pattern, {.name = tool, .tool = tool, .looseTabs = looseTabs}));
      reading.needsProof = found.size() > 1;
      if (!isSure || partitionColumn > 0) {
        reading.doubts = {guessedColumnsDoubt(pattern)};
      }
    }
    return found;
  }

  std::vector<std::string> patterns;
  std::size_t partitionColumn = 0;
};

}  // namespace

std::vector<Reading> readingsWithKeyLength(HeadLines head) {
  const Retabbed retabbed(head);
  for (const char separator : std::string_view("\t ,;|:")) {
    const NumberedLines lines(retabbed.lines(), separator);
    // Line ends inside binary keys spoil some lines, so a tab needs only a third of the votes.
    const std::string pattern = lines.commonPattern(&NumberedLine::withKeyLength, separator == '\t' ? 3 : 2);
    if (!pattern.empty() && (!holds(pattern, "%t") || lines.looksLikeTopics())) {
      return NumberOrders(pattern, lines).readings(retabbed.changed(), true);
    }
  }
  return {};
}

std::vector<Reading> readingsOfNumberedColumns(HeadLines head) {
  const Retabbed retabbed(head);
  for (const char separator : std::string_view("\t #,;|")) {
    const NumberedLines lines(retabbed.lines(), separator);
    const std::string pattern = lines.commonPattern(&NumberedLine::withoutKeyLength, 2);
    const NumberOrders orders(pattern, lines);
    if (holds(pattern, "%p") && lines.looksLikePartitions(orders.partitionColumn) &&
        (!holds(pattern, "%t") || lines.looksLikeTopics())) {
      std::vector<Reading> readings = orders.readings(retabbed.changed(), false);
      // A header that names no key heads a table of something else.
      const std::string_view first = retabbed.lines().front();
      const bool hasHeader =
          first.find_first_of(kDecimalDigits) == std::string_view::npos && separator != ' ' &&
          holds(first, {&separator, 1}) &&
          std::ranges::count(first, separator) == std::ranges::count(retabbed.lines().back(), separator);
      readings.front().guessedColumns = orders.patterns.front();
      return hasHeader ? asNeedingProof(std::move(readings)) : readings;
    }
  }
  return {};
}

}  // namespace keyroute::dump::detail
