#include <keyroute/base/property_lines.hpp>

#include <algorithm>

namespace keyroute {
namespace {

std::string_view afterBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\f"), text.size()));
}

bool endsInEscape(std::string_view line) { return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1; }

PropertyLine splitProperty(std::string_view line, std::uint32_t number) {
  std::size_t end = 0;
  while (end < line.size() && std::string_view("=: \t\f").find(line[end]) == std::string_view::npos) {
    end += line[end] == '\\' ? 2U : 1U;
  }
  end = std::min(end, line.size());
  const std::string_view rest = afterBlanks(line.substr(end));
  return {std::string(line.substr(0, end)),
          std::string(rest.starts_with('=') || rest.starts_with(':') ? afterBlanks(rest.substr(1)) : rest), number};
}

}  // namespace

std::optional<PropertyLine> PropertyLines::next() {
  while (!text_.empty()) {
    std::string_view piece = takePhysicalLine();
    if (piece.empty() || piece.starts_with('#') || piece.starts_with('!')) {
      continue;
    }
    const std::uint32_t first = line_;
    std::string joined;
    for (; endsInEscape(piece); piece = takePhysicalLine()) {
      joined += piece.substr(0, piece.size() - 1);
    }
    joined += piece;
    return splitProperty(joined, first);
  }
  return std::nullopt;
}

std::string_view PropertyLines::takePhysicalLine() {
  const std::string_view line = text_.substr(0, text_.find_first_of("\r\n"));
  text_.remove_prefix(line.size());
  text_.remove_prefix(text_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text_.size()));
  ++line_;
  return afterBlanks(line);
}

}  // namespace keyroute
