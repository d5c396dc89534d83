#include <keyroute/evidence/dump/detail/guess_pattern.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include <keyroute/base/numbers.hpp>

namespace keyroute::dump::detail {
namespace {

/// Below this, a number is not taken for a time in milliseconds: it would be before 1973.
constexpr std::int64_t kEarliestGuessedTime = 100'000'000'000;
constexpr std::size_t kMostNumberColumns = 5;

/// A line read as a topic, if any, then numbers, then text.
struct NumberedLine {
  struct Number {
    std::int64_t value = 0;
    std::string_view after;  ///< The rest of the line, past the separator.
  };

  NumberedLine(std::string_view line, char separator) {
    for (std::size_t end = line.find(separator); end != std::string_view::npos && numbers.size() < kMostNumberColumns;
         end = line.find(separator)) {
      const auto value = parseInteger<std::int64_t>(line.substr(0, end));
      if (!value && (hasTopic || !numbers.empty())) {
        break;
      }
      line.remove_prefix(end + 1);
      hasTopic = hasTopic || !value;
      if (value) {
        numbers.push_back({*value, line});
      }
    }
  }

  /// The fields of the topic and the first `count` numbers. The first number that is no time is the partition.
  [[nodiscard]] std::string leadingFields(std::size_t count, std::string_view separator) const {
    std::string fields = hasTopic ? "%t" + std::string(separator) : "";
    bool pastPartition = false;
    bool pastTime = false;
    for (std::size_t i = 0; i < count; ++i) {
      const bool isTime =
          !pastTime && (numbers[i].value >= kEarliestGuessedTime || (i == 1 && count == 3 && !hasTimeAfter(i)));
      const std::string_view other = pastTime ? "%S" : "%o";
      fields += isTime ? "%T" : (pastPartition ? other : "%p");
      fields += separator;
      pastTime = pastTime || isTime;
      pastPartition = pastPartition || !isTime;
    }
    return fields;
  }

  [[nodiscard]] bool hasTimeAfter(std::size_t index) const {
    return index + 1 < numbers.size() && numbers[index + 1].value >= kEarliestGuessedTime;
  }

  bool hasTopic = false;
  std::vector<Number> numbers;
};

std::string typedSeparator(char separator) { return separator == '\t' ? "\\t" : std::string(1, separator); }

/// The line's pattern, if one of its numbers is the length of the text behind it.
std::string sizedPattern(std::string_view line, char separator) {
  const NumberedLine columns(line, separator);
  const std::string typed = typedSeparator(separator);
  for (std::size_t i = columns.numbers.size(); i-- > 1;) {
    const auto& [value, after] = columns.numbers[i];
    const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0));
    const std::string start = columns.leadingFields(i, typed) + "%K" + typed;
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

std::string unsizedPattern(std::string_view line, char separator) {
  const NumberedLine columns(line, separator);
  if (columns.numbers.empty() || (columns.hasTopic && separator != '\t')) {
    return {};
  }
  const bool hasValue = separator == '\t' && columns.numbers.back().after.find('\t') != std::string_view::npos;
  return columns.leadingFields(columns.numbers.size(), typedSeparator(separator)) + (hasValue ? "%k\\t%s\\n" : "%k\\n");
}

/// The pattern that the most lines give, if at least one line in `oneIn` does.
std::string commonPattern(HeadLines head, char separator, std::string (*patternOf)(std::string_view, char),
                          std::size_t oneIn) {
  std::map<std::string, std::size_t> votes;
  for (const std::string_view line : head) {
    ++votes[patternOf(line, separator)];
  }
  votes.erase("");
  const auto most = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return most != votes.end() && most->second * oneIn >= head.size() ? most->first : "";
}

/// Partition numbers are small and come up again and again. Numeric keys are neither.
bool firstNumbersLookLikePartitions(HeadLines head, char separator) {
  std::set<std::int64_t> seen;
  for (const std::string_view line : head) {
    for (const NumberedLine::Number& number : NumberedLine(line, separator).numbers) {
      if (number.value < kEarliestGuessedTime) {
        seen.insert(number.value);
        break;
      }
    }
  }
  constexpr std::int64_t kUsualPartitions = 1024;
  constexpr std::size_t kFewLines = 24;
  return !seen.empty() && *seen.begin() >= 0 && *seen.rbegin() < kUsualPartitions &&
         (seen.size() * 4 <= head.size() * 3 || (separator == '\t' && head.size() <= kFewLines));
}

}  // namespace

std::optional<PatternGuess> guessPattern(HeadLines head) {
  for (const char separator : std::string_view("\t ,;|:")) {
    // Line ends inside binary keys spoil some lines, so a tab needs fewer votes.
    if (std::string pattern = commonPattern(head, separator, sizedPattern, separator == '\t' ? 3 : 2);
        !pattern.empty()) {
      return PatternGuess{std::move(pattern), true};
    }
  }
  for (const char separator : std::string_view("\t ,;|")) {
    std::string pattern = commonPattern(head, separator, unsizedPattern, 2);
    if (!pattern.empty() && firstNumbersLookLikePartitions(head, separator)) {
      return PatternGuess{std::move(pattern)};
    }
  }
  const auto withTab = std::ranges::count_if(head, [](auto line) { return line.find('\t') != std::string_view::npos; });
  return withTab * 10 > std::ssize(head) * 9 ? std::optional(PatternGuess{R"(%k\t%s\n)"}) : std::nullopt;
}

}  // namespace keyroute::dump::detail
