#include "cli/support/terminal.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>

#include "cli/support/command.hpp"

namespace keyroute::cli {
namespace {

bool showsStyles(Stream stream) {
  static const bool kAllowed = [] {
    const char* const noColour = std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
    const char* const terminal = std::getenv("TERM");      // NOLINT(concurrency-mt-unsafe)
    return (noColour == nullptr || *noColour == '\0') && (terminal == nullptr || std::string_view(terminal) != "dumb");
  }();
  return kAllowed && isTerminal(stream);
}

std::string styled(const Span& span, Stream stream) {
  constexpr std::array<std::string_view, 7> kCodes{"", "1", "2", "32", "33", "1;31", "36"};
  std::string text = printable(span.text);
  if (span.style == Style::Plain || text.empty() || !showsStyles(stream)) {
    return text;
  }
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<std::size_t>(span.style)], text);
}

/// Terminal cells, the same in every locale.
std::size_t cellsOf(std::string_view raw) {
  const std::string shown = printable(raw);
  const auto isAscii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  auto cells = static_cast<std::size_t>(std::ranges::find_if_not(shown, isAscii) - shown.begin());
  for (std::string_view rest = std::string_view(shown).substr(cells); !rest.empty();) {
    const auto codePoint = static_cast<utf8proc_int32_t>(takeCodePoint(rest).value_or('?'));
    cells += static_cast<std::size_t>(utf8proc_charwidth(codePoint));
  }
  return cells;
}

std::size_t wrapWidth() {
  winsize size{};
  if (!isTerminal(Stream::Out) || ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) {  // NOLINT
    return std::string::npos;
  }
  return std::clamp<std::size_t>(size.ws_col, 40, 120);
}

[[noreturn]] void failToWrite() { throw Failure("cannot write the output: " + std::generic_category().message(errno)); }

Style styleOf(Severity severity) {
  constexpr std::array kStyles{Style::Accent, Style::Caution, Style::Bad, Style::Good, Style::Caution, Style::Bad};
  return kStyles[static_cast<std::size_t>(severity)];
}

}  // namespace

bool isTerminal(Stream stream) {
  static const std::array<bool, 2> kIsTerminal{::isatty(STDOUT_FILENO) == 1, ::isatty(STDERR_FILENO) == 1};
  return kIsTerminal[static_cast<std::size_t>(stream)];
}

void printRaw(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    failToWrite();
  }
}

void flushOutput() {
  if (std::fflush(stdout) != 0) {
    failToWrite();
  }
}

void printLine(const Line& line, Stream stream) {
  std::string text;
  for (const Span& span : line) {
    text += styled(span, stream);
  }
  text += '\n';
  if (stream == Stream::Out) {
    printRaw(text);
    return;
  }
  // Keeps the two streams in order. If standard error fails too, there is nowhere left to say so.
  (void)std::fflush(stdout);
  (void)std::fwrite(text.data(), 1, text.size(), stderr);
}

void printParagraph(const Span& text, std::size_t indent) {
  const std::size_t width = wrapWidth();
  std::string line;
  std::string_view gap;
  for (const std::string_view word : split(text.text, ' ')) {
    if (width != std::string::npos && !line.empty() && indent + cellsOf(line) + 1 + cellsOf(word) > width) {
      printLine({std::string(indent, ' '), {std::exchange(line, {}), text.style}});
      gap = {};
    }
    line.append(std::exchange(gap, " ")).append(word);
  }
  printLine({std::string(indent, ' '), {line, text.style}});
}

void printJson(const Json& value) { printRaw(json::compact(value) + '\n'); }

void warn(std::string_view message) { printLine({{"keyroute: ", Style::Bold}, message}, Stream::Err); }

Line headings(std::initializer_list<std::string_view> names) {
  return collect(names, [](std::string_view name) { return Span(name, Style::Dim); });
}

void printTable(const std::vector<Line>& rows, std::string_view alignment, std::size_t indent) {
  std::vector<std::size_t> widths;
  for (const Line& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], cellsOf(row[column].text));
    }
  }
  for (const Line& row : rows) {
    Line line;
    std::size_t gap = indent;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t spare = widths[column] - cellsOf(row[column].text);
      const bool right = column < alignment.size() && alignment[column] == 'r';
      gap += right ? spare : 0;
      // Gaps are written only before text, and a last bar loses its padding, so that no line ends in spaces.
      if (!row[column].text.empty()) {
        line.emplace_back(std::string(std::exchange(gap, 0), ' '));
        line.push_back(row[column]);
      }
      gap += (right ? 0 : spare) + 2;
    }
    if (!line.empty()) {
      line.back().text.erase(line.back().text.find_last_not_of(' ') + 1);
    }
    printLine(line);
  }
}

std::string bar(double share, std::size_t width) {
  constexpr std::array<std::string_view, 9> kEighths{" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  // Anything above zero stays visible.
  long eighths = share > 0 ? std::max(1L, std::lround(std::min(share, 1.0) * static_cast<double>(width) * 8)) : 0;
  std::string text;
  for (std::size_t cell = 0; cell < width; ++cell, eighths -= 8) {
    text += kEighths[static_cast<std::size_t>(std::clamp(eighths, 0L, 8L))];
  }
  return text;
}

void printSection(std::string_view title) {
  printLine();
  printLine({{title, Style::Bold}});
}

void printAnswer(std::string_view sentence, const std::vector<Step>& steps) {
  printParagraph({sentence, Style::Bold});
  printLine();
  printTable(collect(
      steps, [](const Step& step) { return Line{{step.stage, Style::Dim}, {step.result, Style::Accent}, step.why}; }));
}

void printFindings(const Findings& findings, std::string_view fileName, Stream stream) {
  for (const Finding& finding : findings) {
    printLine({{describePlace(finding.place, fileName) + ": ", Style::Bold},
               {severityName(finding.severity), styleOf(finding.severity)},
               ": " + finding.message,
               {" [" + finding.code + "]", Style::Dim}},
              stream);
    if (!finding.place.path.empty()) {
      printLine({{"    at: ", Style::Dim}, finding.place.path}, stream);
    }
    if (!finding.fix.empty()) {
      printLine({{"    fix: ", Style::Dim}, finding.fix}, stream);
    }
  }
}

}  // namespace keyroute::cli
