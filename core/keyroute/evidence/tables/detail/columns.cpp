#include <keyroute/evidence/tables/detail/columns.hpp>

#include <algorithm>

#include <keyroute/base/text.hpp>

namespace keyroute::tables::detail {
namespace {

constexpr std::string_view kBlanks = " \t";

std::size_t offsetIn(std::string_view line, std::string_view word) {
  return static_cast<std::size_t>(word.data() - line.data());
}

bool isJoined(std::string_view word, char next) {
  return word.ends_with("),") || (next == '(' && (word == "COORDINATOR" || word.find(':') != std::string_view::npos));
}

}  // namespace

std::vector<std::string_view> wordsOf(std::string_view line) {
  std::vector<std::string_view> words;
  bool inList = false;
  for (std::size_t start = line.find_first_not_of(kBlanks); start != std::string_view::npos;) {
    const std::size_t end = std::min(line.find_first_of(kBlanks, start), line.size());
    if (!words.empty() && (inList || isJoined(words.back(), line[start]))) {
      start = offsetIn(line, words.back());
      words.pop_back();
    }
    words.push_back(line.substr(start, end - start));
    inList = line[start] == '[' && line[end - 1] != ']';
    start = line.find_first_not_of(kBlanks, end);
  }
  return words;
}

Columns::Columns(std::string_view header) : names_(wordsOf(header)) {
  for (const std::string_view name : names_) {
    starts_.push_back(offsetIn(header, name));
  }
}

std::optional<std::size_t> Columns::indexOf(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  return found == names_.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - names_.begin()));
}

bool Columns::takeAligned(std::string_view line) {
  cells_.clear();
  for (std::size_t index = 0; index < starts_.size() && starts_[index] < line.size(); ++index) {
    const std::size_t start = starts_[index];
    const std::string_view padded =
        line.substr(start, index + 1 < starts_.size() ? starts_[index + 1] - start : std::string_view::npos);
    const std::string_view cell = trim(padded);
    if ((start > 0 && line[start - 1] != ' ') || !padded.starts_with(cell)) {
      return false;
    }
    cells_.push_back(cell);
  }
  return true;
}

bool Columns::take(std::string_view line) {
  cells_ = wordsOf(line);
  if (cells_.size() == names_.size() || takeAligned(line)) {
    return true;
  }
  cells_ = wordsOf(line);
  for (const std::string_view mayBeBlank : {"GROUP-INSTANCE-ID", "INSTANCE-ID", "ASSIGNMENT-STRATEGY"}) {
    if (const auto index = indexOf(mayBeBlank); index && cells_.size() + 1 == names_.size()) {
      cells_.insert(cells_.begin() + static_cast<std::ptrdiff_t>(*index), std::string_view());
    }
  }
  return cells_.size() <= names_.size();
}

std::string_view Columns::operator[](std::string_view name) const {
  const std::optional<std::size_t> index = indexOf(name);
  return index && *index < cells_.size() ? cells_[*index] : std::string_view();
}

}  // namespace keyroute::tables::detail
