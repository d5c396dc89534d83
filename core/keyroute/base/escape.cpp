#include <keyroute/base/escape.hpp>

#include <algorithm>
#include <cstdint>

#include <fmt/format.h>

#include <keyroute/base/unicode.hpp>

namespace keyroute {
namespace {

std::string escapedByte(char byte) { return fmt::format("\\x{:02x}", static_cast<std::uint8_t>(byte)); }

std::string escapedCodePoint(char32_t codePoint) {
  switch (codePoint) {
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    case '\t':
      return "\\t";
    default:
      return codePoint < 0x80 ? escapedByte(static_cast<char>(codePoint))
                              : fmt::format("\\u{:04x}", static_cast<std::uint32_t>(codePoint));
  }
}

bool isPlainInShell(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         std::string_view("_-.,/:@%+=").find(letter) != std::string_view::npos;
}

}  // namespace

bool isUnsafeToShow(char32_t codePoint) {
  return codePoint < 0x20 || (codePoint >= 0x7f && codePoint <= 0x9f) || codePoint == 0x061c || codePoint == 0x200b ||
         codePoint == 0x200e || codePoint == 0x200f || (codePoint >= 0x2028 && codePoint <= 0x202e) ||
         (codePoint >= 0x2066 && codePoint <= 0x2069) || codePoint == 0xfeff || codePoint == 0xfffe ||
         codePoint == 0xffff;
}

std::string printable(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const char first = bytes.front();
    const std::optional<char32_t> codePoint = takeCodePoint(bytes);
    if (!codePoint) {
      text += escapedByte(first);
    } else if (isUnsafeToShow(*codePoint)) {
      text += escapedCodePoint(*codePoint);
    } else {
      appendUtf8(text, *codePoint);
    }
  }
  return text;
}

bool isPrintable(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    return true;
  }
  while (!bytes.empty()) {
    const std::optional<char32_t> codePoint = takeCodePoint(bytes);
    if (!codePoint || isUnsafeToShow(*codePoint)) {
      return false;
    }
  }
  return true;
}

std::string inQuotes(std::string_view bytes, std::size_t maxBytes) {
  std::string_view rest = bytes;
  while (!rest.empty() && bytes.size() - rest.size() < maxBytes) {
    takeCodePoint(rest);
  }
  return '"' + printable(bytes.substr(0, bytes.size() - rest.size())) + (rest.empty() ? "\"" : "…\"");
}

std::string shellWord(std::string_view bytes) {
  // zsh expands a leading `=`.
  if (!bytes.empty() && bytes.front() != '=' && std::ranges::all_of(bytes, isPlainInShell)) {
    return std::string(bytes);
  }
  const bool asWritten = isPrintable(bytes);
  std::string word = asWritten ? "'" : "$'";
  for (const char byte : bytes) {
    if (asWritten) {
      word += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
    } else {
      word += isPlainInShell(byte) ? std::string(1, byte) : escapedByte(byte);
    }
  }
  return word + '\'';
}

}  // namespace keyroute
