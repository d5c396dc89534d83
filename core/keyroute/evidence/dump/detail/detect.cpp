#include <keyroute/evidence/dump/detail/detect.hpp>

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/guess_pattern.hpp>
#include <keyroute/evidence/dump/detail/layouts.hpp>
#include <keyroute/evidence/dump/detail/pattern.hpp>
#include <keyroute/evidence/dump/detail/refusal.hpp>
#include <keyroute/evidence/dump/detail/syntaxes.hpp>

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
    if (!isBlank(*line) && !isToolMessage(withoutReturn(*line))) {
      lines.push_back(withoutReturn(*line));
    }
  }
  return lines;
}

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

/// Further down, the bare word `key` is more likely a key than a header.
bool startsWithTableHeader(HeadLines top) {
  const auto header = std::ranges::find_if(top, isTableHeader);
  return header != top.end() && (header == top.begin() || columnNamed(*header) == Column::Other ||
                                 (header == top.begin() + 1 && holds(top.front(), " ")));
}

/// `kcat -K:` and a CSV without a header both look like a list of keys.
Findings separatorDoubts(HeadLines lines) {
  for (const std::string_view separator : {",", ";", "|", ":", "#"}) {
    if (!lines.empty() && std::ranges::all_of(lines, [&](auto line) { return holds(line, separator); })) {
      return {
          {Severity::Note, "dump-format-guessed",
           fmt::format("Each whole line is read as a key, although every one holds a \"{}\"", separator),
           fmt::format("if the lines have columns, name them: --format '%k{0}%s' or --format '%p{0}%k'", separator)}};
    }
  }
  return {};
}

/// The last resort: a key a line, if the lines look like keys.
Readings readingsOfKeyList(Head head, HeadLines lines) {
  if (holds(head.text, std::string_view("\0", 1))) {
    return {.refusal =
                "the file is binary, or UTF-16 without a byte-order mark; capture a dump with: " + captureCommand({})};
  }
  const HeadLines keys = lines.subspan(titleLinesOverKeys(lines));
  if (std::string why = whyNotKeys(keys); !why.empty()) {
    return {.refusal = std::move(why)};
  }
  const auto titleEnd = keys.size() < lines.size() ? std::count(head.text.data(), keys.front().data(), '\n') : 0;
  Reading reading = readingOfKeys({.titleLines = static_cast<std::uint64_t>(titleEnd), .mayBeDamaged = true});
  reading.doubts = separatorDoubts(keys);
  return {{reading}};
}

/// Text that neither a tool's layout nor a header explains.
Readings guessReadings(Head head, HeadLines lines) {
  Readings readings{readingsOfSpacedHeader(lines)};
  readings.add(readingsOfNumberedColumns(lines));
  const bool isOtherTable = !readings.all.empty();  // If nothing else stands, its header names no key.
  readings.add(readingsOfLabels(lines, head));
  if (isOtherTable && !readings.hasFallback()) {
    readings.add(readingsOfAnyColumns(lines));
    readings.refusal =
        "this is a table whose header names no key. If it has keys, name its columns, as in --format '%p\\t%k'";
    return readings;
  }
  if (!readings.hasFallback()) {
    readings.add(readingsOfKeyAndValue(lines));
  }
  if (!readings.hasFallback()) {
    Readings keys = readingsOfKeyList(head, lines);
    readings.refusal = std::move(keys.refusal);
    readings.add(std::move(keys.all));
  }
  if (!readings.hasFallback()) {
    readings.add(readingsOfLabels(lines, head, true));
  }
  readings.add(readingsOfAnyColumns(lines));
  return readings;
}

/// A kcat format such as `Partition:%p Key:%k` starts as the console consumer's rows do.
Readings readingsOfConsoleOrLabels(Head head, HeadLines lines) {
  Readings console = readingsOfConsole(lines);
  Readings labelled{readingsOfLabels(lines, head)};
  if (labelled.hasFallback() && holds(labelled.all.front().description, "Key")) {
    std::swap(console, labelled);
  }
  console.add(std::move(labelled.all));
  return console;
}

/// From the surest sign to the weakest.
Readings detectReadings(Head head, HeadLines lines) {
  const HeadLines top = firstFew(lines, kTitleLines);
  const std::vector<std::string_view> json = jsonOpenings(head.text, top);
  if (!holds(trim(head.text), "\n") && holds(trim(head.text), "\r") && json.empty()) {
    return {.refusal = "the lines end in CR alone; save the file with LF or CRLF line ends"};
  }
  if (std::ranges::any_of(top, isDumpLogLine)) {
    return {{readingOfDumpLog()}};
  }
  const bool isConsole = std::ranges::any_of(top, startsAsConsoleRow);
  if (auto ofTool = isConsole ? std::vector<Reading>() : readingsOfTools(head); !ofTool.empty()) {
    return {std::move(ofTool)};
  }
  if (std::ranges::any_of(json, startsWithJsonRecord) || trim(head.text) == "[]") {
    return {readingsOfJson(head)};
  }
  const bool hasHeader = startsWithTableHeader(top);
  std::vector<Reading> sized = isConsole ? std::vector<Reading>() : readingsWithKeyLength(lines);
  std::string why = whyToolHasNoKeys(lines);
  if (!sized.empty() && ((!hasHeader && why.empty()) || holds(sized.front().description, kCapturePattern))) {
    return {std::move(sized)};
  }
  Readings table = hasHeader && !isConsole ? readingsOfTable(lines) : Readings{};
  if (table.hasFallback()) {
    return table;
  }
  if (!why.empty()) {
    // Values may hold anything, so a hash can still show that this is a dump.
    Readings dumps{isConsole ? readingsOfConsole(lines).all : std::move(sized)};
    dumps.add(readingsOfNumberedColumns(lines));
    return {asNeedingProof(std::move(dumps.all)), std::move(why)};
  }
  if (isConsole) {
    return readingsOfConsoleOrLabels(head, lines);
  }
  const auto startsWithJsonKey = [](auto line) {
    return isJsonOfIds(line) || (line.starts_with('{') && holds(line, "}\t"));
  };
  if (!json.empty() && opensJson(head.text) && !std::ranges::all_of(top, startsWithJsonKey)) {
    // A first record longer than the head may name its key later on.
    const bool cutOff = !head.isWholeFile && holds(head.text.substr(0, limits::kKiB), "\"Value\"");
    return cutOff ? Readings{readingsOfJson(head)} : Readings{readingsOfAnyColumns(lines), whyJsonHasNoKeys(head.text)};
  }
  table.add(hasHeader ? readingsOfLabels(lines, head, true) : std::vector<Reading>());
  return hasHeader ? table : guessReadings(head, lines);
}

Readings readingsOfFormat(const Format& format, Head head, HeadLines lines, bool blankLineIsKey) {
  switch (format.syntax) {
    case Syntax::Pattern:
      if (const auto tokens = compilePattern(format.pattern); !tokens) {
        return {.refusal = tokens.error().message};
      }
      return {{readingOfPattern(format.pattern, {.looseTabs = needsHead(format) && !holds(head.text, "\t")})}};
    case Syntax::Json:
      return {readingsOfJson(head)};
    case Syntax::Console:
      return readingsOfConsole(lines);
    case Syntax::Table:
      return readingsOfTable(lines);
    case Syntax::DumpLog:
      return {{readingOfDumpLog()}};
    case Syntax::Tool: {
      Readings readings{readingsOfTools(head, format.pattern),
                        fmt::format("most rows do not read as {} prints them with their keys", format.pattern)};
      // Without `-o yaml`, kafkactl prints plain columns.
      readings.add(format.pattern == "kafkactl" ? readingsOfNumberedColumns(lines) : std::vector<Reading>());
      return readings;
    }
    case Syntax::Keys:
      break;
  }
  return {{readingOfKeys({.blankLineIsKey = blankLineIsKey})}};
}

}  // namespace

bool needsHead(const std::optional<Format>& format) {
  const bool keepsKeyBytes =
      format && format->syntax == Syntax::Pattern && (holds(format->pattern, "%K") || holds(format->pattern, "%k{"));
  return !keepsKeyBytes && (!format || format->syntax != Syntax::Keys);
}

Result<Reading> findReading(const std::optional<Format>& format, Head head, bool blankLineIsKey, Output& output) {
  head = needsHead(format) ? head : Head{};
  const std::vector<std::string_view> lines = headLinesOf(head);
  return chooseReading(format ? readingsOfFormat(*format, head, lines, blankLineIsKey) : detectReadings(head, lines),
                       head, output);
}

}  // namespace keyroute::dump::detail
