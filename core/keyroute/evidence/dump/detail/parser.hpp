#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <keyroute/evidence/dump/detail/output.hpp>

namespace keyroute::dump::detail {

/// Reads one syntax.
class Parser {
 public:
  explicit Parser(Output& output) : output_(output) {}
  virtual ~Parser() = default;
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  /// Reads whole rows from the front of `text` and returns their length. The rest comes again with more behind it.
  /// `atEnd` says that no more will come, and then everything is taken.
  std::size_t parse(std::string_view text, bool atEnd) {
    std::string_view rest = text;
    for (takePlainRows(rest); !rest.empty(); takePlainRows(rest)) {
      const std::string_view before = rest;
      if (!takeRow(rest, atEnd)) {
        break;
      }
      const std::string_view row = before.substr(0, before.size() - rest.size());
      for (std::size_t at = row.find('\n'); at != std::string_view::npos; at = row.find('\n', at + 1)) {
        ++line_;
      }
    }
    if (atEnd) {
      finish();
    }
    return text.size() - rest.size();
  }

  /// The line on which the unread text starts.
  [[nodiscard]] std::uint64_t line() const { return line_; }

 protected:
  [[nodiscard]] Output& output() const { return output_; }
  void passLines(std::uint64_t count) { line_ += count; }

 private:
  /// Removes one row from `text`, which is not empty. False, with `text` left alone, when more of it is needed.
  virtual bool takeRow(std::string_view& text, bool atEnd) = 0;
  /// A quick path, which counts the lines that it takes.
  virtual void takePlainRows(std::string_view& /*text*/) {}
  virtual void finish() {}

  Output& output_;
  std::uint64_t line_ = 1;
};

/// Removes the first line from `text` and returns it without its LF, unless that line is still incomplete.
[[nodiscard]] inline std::optional<std::string_view> takeWholeLine(std::string_view& text, bool atEnd) {
  const std::size_t end = text.find('\n');
  if (text.empty() || (end == std::string_view::npos && !atEnd)) {
    return std::nullopt;
  }
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  return line;
}

[[nodiscard]] inline std::string_view withoutReturn(std::string_view line) {
  return line.ends_with('\r') ? line.substr(0, line.size() - 1) : line;
}

/// A file's first lines, without line ends, blank lines or tools' messages. Parsers learn a file's layout from them.
using HeadLines = std::span<const std::string_view>;

}  // namespace keyroute::dump::detail
