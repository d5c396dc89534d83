#include <keyroute/evidence/dump/detail/guess_pattern.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <keyroute/base/numbers.hpp>

namespace keyroute::dump::detail {
namespace {

/// Below this, a number is not taken for a time in milliseconds: it would be before 1973.
constexpr std::int64_t kEarliestGuessedTime = 100'000'000'000;
constexpr std::size_t kMostNumberColumns = 5;
/// A topic with more partitions is rarer than a column of numeric keys.
constexpr std::int64_t kUsualPartitions = 1024;
/// In a sample this short, no partition need come up twice.
constexpr std::size_t kFewLines = 24;

/// A line read as a topic, if any, then numbers, then text.
struct NumberedLine {
  struct Number {
    std::int64_t value = 0;
    std::string_view after;  ///< The rest of the line, past the separator.

    [[nodiscard]] bool isTime() const { return value >= kEarliestGuessedTime; }
  };

  NumberedLine(std::string_view line, char between)
      : separator(between), typed(between == '\t' ? "\\t" : std::string(1, between)) {
    for (std::size_t end = line.find(separator); end != std::string_view::npos && numbers.size() < kMostNumberColumns;
         end = line.find(separator)) {
      const auto value = parseInteger<std::int64_t>(line.substr(0, end));
      line.remove_prefix(end + 1);
      if (value) {
        numbers.push_back({*value, line});
      } else if (!numbers.empty() || std::exchange(hasTopic, true)) {
        break;
      }
    }
  }

  /// The fields of the topic and the first `count` numbers. Of those that are no time, the first is the partition,
  /// and the others are offsets before the time and sizes after it.
  [[nodiscard]] std::string leadingFields(std::size_t count) const {
    std::string fields = hasTopic ? "%t" + typed : "";
    for (std::size_t i = 0; i < count; ++i) {
      const auto has = [&](std::string_view field) { return fields.find(field) != std::string::npos; };
      // The recommended capture has its time second of three, where a record without one shows -1.
      const bool inPlaceOfTime = count == 3 && i == 1 && !numbers[2].isTime();
      if (!has("%T") && (numbers[i].isTime() || inPlaceOfTime)) {
        fields += "%T" + typed;
      } else if (!has("%p")) {
        fields += "%p" + typed;
      } else {
        fields += (has("%T") ? "%S" : "%o") + typed;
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
      if (after.size() == size || (size == 0 && after == "NULL")) {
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

  /// The line's pattern if the key follows the numbers. Only a tab is trusted to set a topic or a value apart.
  [[nodiscard]] std::string withoutKeyLength() const {
    if (numbers.empty() || (hasTopic && separator != '\t')) {
      return {};
    }
    const bool hasValue = separator == '\t' && numbers.back().after.find('\t') != std::string_view::npos;
    return leadingFields(numbers.size()) + (hasValue ? "%k\\t%s\\n" : "%k\\n");
  }

  char separator;
  std::string typed;  ///< The separator as a format string spells it.
  bool hasTopic = false;
  std::vector<Number> numbers;
};

/// The pattern that the most lines give, if at least one line in `oneIn` does.
std::string commonPattern(HeadLines head, char separator, std::string (NumberedLine::*patternOf)() const,
                          std::size_t oneIn) {
  std::map<std::string, std::size_t> votes;
  for (const std::string_view line : head) {
    ++votes[(NumberedLine(line, separator).*patternOf)()];
  }
  votes.erase("");
  const auto most = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return most != votes.end() && most->second * oneIn >= head.size() ? most->first : "";
}

/// Partition numbers are small and come up again and again. Numeric keys are neither.
bool firstNumbersLookLikePartitions(HeadLines head, char separator) {
  std::set<std::int64_t> seen;
  for (const std::string_view line : head) {
    const auto numbers = NumberedLine(line, separator).numbers;
    if (const auto first = std::ranges::find(numbers, false, &NumberedLine::Number::isTime); first != numbers.end()) {
      seen.insert(first->value);
    }
  }
  const bool quarterRepeat = seen.size() * 4 <= head.size() * 3;
  return !seen.empty() && *seen.begin() >= 0 && *seen.rbegin() < kUsualPartitions &&
         (quarterRepeat || (separator == '\t' && head.size() <= kFewLines));
}

}  // namespace

std::optional<PatternGuess> guessPattern(HeadLines head) {
  for (const char separator : std::string_view("\t ,;|:")) {
    // Line ends inside binary keys spoil some lines, so a tab needs only a third of the votes.
    std::string pattern = commonPattern(head, separator, &NumberedLine::withKeyLength, separator == '\t' ? 3 : 2);
    if (!pattern.empty()) {
      return PatternGuess{.pattern = std::move(pattern), .certain = true};
    }
  }
  for (const char separator : std::string_view("\t ,;|")) {
    std::string pattern = commonPattern(head, separator, &NumberedLine::withoutKeyLength, 2);
    if (!pattern.empty() && firstNumbersLookLikePartitions(head, separator)) {
      return PatternGuess{std::move(pattern)};
    }
  }
  const auto withTab = std::ranges::count_if(head, [](auto line) { return line.find('\t') != std::string_view::npos; });
  const bool nearlyAllHaveTabs = withTab * 10 > std::ssize(head) * 9;
  return nearlyAllHaveTabs ? std::optional(PatternGuess{R"(%k\t%s\n)"}) : std::nullopt;
}

}  // namespace keyroute::dump::detail
