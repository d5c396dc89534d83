#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/json/fwd.hpp>
#include <keyroute/clients/partition/placement.hpp>

/// Text for people. Every function here passes what it is given through `printable`, so callers need not.
namespace keyroute::cli {

enum class Style : std::uint8_t { Plain, Bold, Dim, Good, Caution, Bad, Accent };

struct Span {
  // Implicit, so that a line can be written as a list of strings and styled pieces.
  Span(std::string text, Style style = Style::Plain) : text(std::move(text)), style(style) {}  // NOLINT
  Span(std::string_view text, Style style = Style::Plain) : text(text), style(style) {}        // NOLINT
  Span(const char* text, Style style = Style::Plain) : text(text), style(style) {}             // NOLINT

  std::string text;
  Style style;
};
using Line = std::vector<Span>;

/// The first row of a table.
[[nodiscard]] Line headings(std::initializer_list<std::string_view> names);

enum class Stream : std::uint8_t { Out, Err };

/// Styles show only on a terminal, and not under NO_COLOR.
void printLine(const Line& line = {}, Stream stream = Stream::Out);

/// A sentence or several, wrapped to the terminal. Piped output is not wrapped.
void printParagraph(const Span& text, std::size_t indent = 0);

/// Unescaped, for whole documents that are already safe. Throws a `Failure` if the write fails.
void printRaw(std::string_view text);

/// One line of JSON.
void printJson(const Json& value);

/// Throws a `Failure` if anything could not be written.
void flushOutput();

/// `keyroute: …` on standard error.
void warn(std::string_view message);

[[nodiscard]] bool isTerminal(Stream stream);

/// Aligned columns. `alignment` has an `l` or an `r` for each column; missing ones are `l`.
void printTable(const std::vector<Line>& rows, std::string_view alignment = {}, std::size_t indent = 2);

/// A bar of block characters, padded to `width`, for a share from 0 to 1.
[[nodiscard]] std::string bar(double share, std::size_t width);

/// A blank line and a title.
void printSection(std::string_view title);
/// A sentence in bold, and the steps that lead to it.
void printAnswer(std::string_view sentence, const std::vector<Step>& steps);

/// Like a compiler: place, severity, message and code, then the path and the fix.
void printFindings(const Findings& findings, std::string_view fileName, Stream stream = Stream::Out);

}  // namespace keyroute::cli
