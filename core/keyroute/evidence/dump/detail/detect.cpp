#include <keyroute/evidence/dump/detail/detect.hpp>

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/guess_pattern.hpp>

namespace keyroute::dump::detail {
namespace {

std::vector<std::string_view> headLinesOf(Head head) {
  constexpr std::size_t kMostLines = 1000;
  std::vector<std::string_view> lines;
  while (lines.size() < kMostLines) {
    // A line that the head cuts off would mislead, unless there is nothing else to go by.
    const auto line = takeWholeLine(head.text, head.isWholeFile || lines.empty());
    if (!line) {
      break;
    }
    if (!isBlank(*line) && !isToolMessage(*line)) {
      lines.push_back(withoutReturn(*line));
    }
  }
  return lines;
}

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Tells JSON from keys such as `{user}:7` and from log lines such as `[2025-10-09 08:53:20] WARN`.
bool opensJson(std::string_view text) {
  text = trim(text);
  const std::string_view next = trim(text.substr(std::min<std::size_t>(1, text.size()))).substr(0, 1);
  if (text.starts_with('{')) {
    return next == "\"" || next == "}";
  }
  return text.starts_with('[') && (next == "{" || next == "]" || next == "\"");
}

/// The text from each of the first lines on, where that opens JSON.
std::vector<std::string_view> jsonOpenings(std::string_view text, HeadLines top) {
  std::vector<std::string_view> openings;
  for (const std::string_view line : top) {
    const std::string_view rest = text.substr(static_cast<std::size_t>(line.data() - text.data()));
    const bool nested = !openings.empty() && (line.starts_with(' ') || line.starts_with('\t'));
    if (opensJson(rest) && !nested) {
      openings.push_back(rest);
    }
  }
  return openings;
}

std::string whyJsonHasNoKeys(std::string_view text) {
  if (holds(text, "\"brokers\"") && holds(text, "\"topics\"")) {
    return "this is the metadata of `kcat -L`, which has no records; capture them with: " + captureCommand({});
  }
  return "the JSON has no \"key\" or \"partition\" field. AKHQ saves only the values of ticked rows: use its "
         "\"Download query result\" instead. If each line is itself a key, give --format keys";
}

/// Why text that would otherwise pass for a list of keys is none. Empty if it may be one.
std::string whyNotKeyList(std::string_view text, HeadLines top) {
  if (holds(text, std::string_view("\0", 1))) {
    return "the file is binary, or UTF-16 without a byte-order mark; capture a dump with: " + captureCommand({});
  }
  if (std::ranges::any_of(top, [](auto line) { return holds(line, "PartitionCount:"); })) {
    return "this is `kafka-topics --describe`, which has no records; capture them with: " + captureCommand({});
  }
  return {};
}

/// `kcat -K:` and a CSV without a header both look like a list of keys.
void remarkOnSeparator(HeadLines lines, Output& output) {
  for (const std::string_view separator : {",", ";", "|", ":"}) {
    if (!lines.empty() && std::ranges::all_of(lines, [&](auto line) { return holds(line, separator); })) {
      output.remark({Severity::Note, "dump-format-guessed",
                     fmt::format("Each whole line is read as a key, although every one holds a \"{}\"", separator),
                     fmt::format("if the lines have columns, name them: --format '%k{0}%s' or --format '%p{0}%k'. "
                                 "AKHQ's CSV of ticked rows holds no keys: use \"Download query result\"",
                                 separator)});
      return;
    }
  }
}

}  // namespace

Result<Format> detectFormat(Head head, Output& output) {
  const std::vector<std::string_view> lines = headLinesOf(head);
  const HeadLines top = std::span(lines).first(std::min<std::size_t>(lines.size(), kTitleLines));
  const std::vector<std::string_view> json = jsonOpenings(head.text, top);
  if (std::ranges::any_of(json, startsWithJsonRecord) || trim(head.text) == "[]") {
    return Format{Syntax::Json};
  }
  if (lines.size() == 1 && std::ranges::count(lines.front(), '\r') > 0 && json.empty()) {
    return fail("the lines end in CR alone; save the file with LF or CRLF line ends");
  }
  if (std::ranges::any_of(top, startsWithConsoleLabel)) {
    return Format{Syntax::Console};
  }
  const auto guess = guessPattern(lines);
  // Further down, the bare word `key` is more likely a key than a header.
  const auto header = std::ranges::find_if(top, isTableHeader);
  const bool hasHeader = header != top.end() && (header == top.begin() || columnNamed(*header) == Column::Other ||
                                                 (header == top.begin() + 1 && holds(top.front(), " ")));
  if (guess && guess->certain && (!hasHeader || guess->pattern == kCapturePattern)) {
    return Format{Syntax::Pattern, guess->pattern};
  }
  if (!json.empty() && opensJson(head.text)) {
    // A first record longer than the head may name its key later on.
    const bool cutOff = !head.isWholeFile && holds(head.text.substr(0, limits::kKiB), "\"Value\"");
    return cutOff ? Result<Format>(Format{Syntax::Json}) : fail(whyJsonHasNoKeys(head.text));
  }
  if (hasHeader) {
    return Format{Syntax::Table};
  }
  if (std::string why = whyNotKeyList(guess ? "" : head.text, top); !why.empty()) {
    return fail(std::move(why));
  }
  if (guess) {
    output.remark({Severity::Note, "dump-format-guessed",
                   fmt::format("The columns have no names, and are taken to be '{}'", guess->pattern),
                   "if that is wrong, give the dump's own format string with --format"});
    return Format{Syntax::Pattern, guess->pattern};
  }
  remarkOnSeparator(lines, output);
  return Format{Syntax::Keys};
}

Result<std::unique_ptr<Parser>> makeParser(const Format& format, Head head, bool blankLineIsKey, Output& output) {
  switch (format.syntax) {
    case Syntax::Pattern:
      return makePatternParser(output, format.pattern);
    case Syntax::Json:
      return makeJsonParser(output);
    case Syntax::Console:
      return makeConsoleParser(output, headLinesOf(head));
    case Syntax::Table:
      return makeTableParser(output, headLinesOf(head));
    case Syntax::Keys:
      break;
  }
  return makeKeysParser(output, blankLineIsKey);
}

}  // namespace keyroute::dump::detail
