#include "gui/views/shown_text.hpp"

#include <algorithm>

#include <keyroute/base/unicode.hpp>

namespace keyroute::gui {
namespace {

/// Removes one character or line end from `raw`, and gives it as shown.
std::string_view takeShown(std::string_view& raw) {
  if (raw.front() == '\r') {
    raw.remove_prefix(raw.starts_with("\r\n") ? 2 : 1);
    return "\n";
  }
  const std::string_view before = raw;
  return takeCodePoint(raw).value_or(0) == 0 ? "\uFFFD" : before.substr(0, before.size() - raw.size());
}

}  // namespace

std::string shownText(std::string_view raw) {
  std::string shown;
  while (!raw.empty()) {
    shown += takeShown(raw);
  }
  return shown;
}

std::string withEdit(std::string_view raw, std::string_view edited, std::size_t cursor, std::string_view lineEnd) {
  // Among equal characters, such as line ends of different kinds, only the cursor tells which one is new.
  const std::size_t growth = edited.size() - std::min(edited.size(), shownText(raw).size());
  const std::size_t leastLeft = edited.size() - std::min(edited.size(), cursor - std::min(cursor, growth));
  std::string_view rest = raw;
  while (!rest.empty() && edited.size() > leastLeft) {
    std::string_view next = rest;
    const std::string_view character = takeShown(next);
    if (!edited.starts_with(character)) {
      break;
    }
    edited.remove_prefix(character.size());
    rest = next;
  }
  std::string result(raw.substr(0, raw.size() - rest.size()));

  const std::string old = shownText(rest);
  const auto common = static_cast<std::size_t>(
      std::mismatch(old.rbegin(), old.rend(), edited.rbegin(), edited.rend()).first - old.rbegin());
  std::size_t kept = old.size();
  while (kept > common) {
    kept -= takeShown(rest).size();
  }
  for (const char byte : edited.substr(0, edited.size() - kept)) {
    result += byte == '\n' ? lineEnd : std::string_view(&byte, 1);
  }
  return result.append(rest);
}

std::string_view lineEndOf(std::string_view raw) {
  const std::size_t at = raw.find_first_of("\r\n");
  if (at == std::string_view::npos || raw[at] == '\n') {
    return "\n";
  }
  return raw.substr(at).starts_with("\r\n") ? "\r\n" : "\r";
}

}  // namespace keyroute::gui
