#include <keyroute/base/text.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>

namespace keyroute {
namespace {

char foldCase(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

/// Case and word separators are what people most often get wrong, so they cost nothing.
std::string spellingOf(std::string_view name) {
  std::string spelling = lowerCase(name);
  std::erase_if(spelling, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return spelling;
}

/// Insertions, deletions, replacements and swaps of neighbours. Gives up with `bound` once it cannot be lower.
std::size_t editDistance(std::string_view from, std::string_view to, std::size_t bound) {
  if (std::max(from.size(), to.size()) - std::min(from.size(), to.size()) >= bound) {
    return bound;
  }
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> twoAbove = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    twoAbove.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
      }
    }
    if (std::ranges::min(row) > bound) {
      return bound;
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto isSpace = [](char character) { return character == ' ' || (character >= '\t' && character <= '\r'); };
  while (!text.empty() && isSpace(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && isSpace(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

bool equalsIgnoringCase(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, foldCase, foldCase);
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), foldCase);
  return lower;
}

std::string_view wordAfter(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  const std::string_view rest = at == std::string_view::npos ? "" : trim(line.substr(at + label.size()));
  return rest.substr(0, rest.find_first_of(" \t"));
}

bool containsAny(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::pair<std::string_view, std::string_view> splitOnce(std::string_view text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  return {first, text.substr(std::min(text.size(), first.size() + 1))};
}

std::string_view takeRun(std::string_view& text, std::string_view characters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

std::string_view takeLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  if (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  return line;
}

std::string listInWords(std::span<const std::string> items, std::string_view conjunction) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) {
      text += i + 1 == items.size() ? " " + std::string(conjunction) + " " : ", ";
    }
    text += items[i];
  }
  return text;
}

std::string listSome(std::span<const std::string> items, std::size_t most, std::uint64_t total) {
  const std::span<const std::string> named = firstFew(items, most);
  std::vector<std::string> words(named.begin(), named.end());
  if (const std::uint64_t rest = std::max<std::uint64_t>(total, items.size()) - named.size(); rest > 0) {
    words.push_back(withCommas(rest) + " more");
  }
  return listInWords(words);
}

Suggester::Suggester(std::string_view typed)
    : typed_(spellingOf(typed.substr(0, 4 * limits::kNameBytes))),
      bestDistance_(std::clamp<std::size_t>(typed_.size() / 3, 1, 4) + 1) {}

void Suggester::consider(std::string_view candidate) {
  const std::string spelling = spellingOf(candidate);
  std::size_t distance = editDistance(typed_, spelling, bestDistance_);
  // A dropped suffix, as in `splitCooldown` for `splitCooldownSeconds`.
  if (typed_.size() >= 4 && typed_.size() * 2 >= spelling.size() && spelling.starts_with(typed_)) {
    distance = std::min<std::size_t>(distance, 1);
  }
  if (distance < bestDistance_) {
    bestDistance_ = distance;
    best_ = candidate;
  }
}

std::string Suggester::question(std::string_view otherwise) const {
  return best_ ? "did you mean " + inQuotes(*best_) + "?" : std::string(otherwise);
}

std::string suggestChoice(std::string_view typed, std::span<const std::string_view> choices) {
  Suggester suggester(typed);
  for (const std::string_view choice : choices) {
    suggester.consider(choice);
  }
  return suggester.question("use " + listInWords(std::vector<std::string>(choices.begin(), choices.end()), "or"));
}

bool matchesPattern(std::string_view pattern, std::string_view name) {
  std::size_t at = 0;
  std::size_t star = std::string_view::npos;
  std::size_t starEnd = 0;
  for (std::size_t next = 0; next < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      star = at++;
      starEnd = next;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == name[next])) {
      ++at;
      ++next;
    } else if (star != std::string_view::npos) {
      at = star + 1;
      next = ++starEnd;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace keyroute
