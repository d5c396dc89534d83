#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <keyroute/base/result.hpp>

namespace keyroute::dump {

enum class Syntax : std::uint8_t {
  Pattern,  ///< What kcat or rpk prints for a `-f` format string.
  Json,     ///< Objects, one after another or in an array: kcat `-J`, rpk and the web consoles.
  Console,  ///< kafka-console-consumer.
  Table,    ///< CSV or TSV under a header that names a key column.
  Keys,     ///< A key a line.
  DumpLog,  ///< `kafka-dump-log --print-data-log`.
  Tool,     ///< One of the layouts of the tool that `Format::pattern` names, such as `kaf`.
};

struct Format {
  Syntax syntax = Syntax::Keys;
  std::string pattern;  ///< For `Syntax::Pattern`, as typed: `%p\t%k\n`.
};

/// The capture to recommend: exact, and free of payloads.
inline constexpr std::string_view kCapturePattern = R"(%p\t%T\t%S\t%K\t%k\n)";

/// `kcat`, `json`, `console`, `csv`, `keys`, `dump-log` and the others that `parseFormat` takes.
[[nodiscard]] std::span<const std::string_view> formatNames();

/// One of `formatNames`, or a `-f` format string.
[[nodiscard]] Result<Format> parseFormat(std::string_view name);

/// The kcat command that dumps a topic with every key byte kept. An empty name gives a placeholder.
[[nodiscard]] std::string captureCommand(std::string_view topic);

enum class Likeness : std::uint8_t {
  Dump,     ///< Records with keys, in a format that we know.
  KeyList,  ///< Lines that nothing else explains, and that look like keys.
  Other,
};

/// How many of a file's first bytes `recognise` can use.
inline constexpr std::size_t kHeadBytes = std::size_t{64} * 1024;

/// Whether a file is a dump at all, from its first bytes, which may be gzip or UTF-16 and may stop anywhere.
[[nodiscard]] Likeness recognise(std::string_view firstBytes);
/// The same, but in place of `Other` it fails with what the file seems to be.
[[nodiscard]] Result<Likeness> examine(std::string_view firstBytes);

}  // namespace keyroute::dump
