#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <keyroute/base/result.hpp>
#include <keyroute/evidence/dump/format.hpp>
#include <keyroute/evidence/dump/record.hpp>
#include <keyroute/evidence/dump/summary.hpp>

namespace keyroute::dump {

/// Turns a key as text into the bytes that were hashed.
using KeyEncoder = std::function<Result<std::string>(std::string_view)>;

struct ReadOptions {
  /// Detected when not set. Records are held back until `kHeadBytes` have come or the input ends, unless this is a
  /// list of keys or a format string that keeps every key byte.
  std::optional<Format> format;
  /// For a dump that shows keys decoded. A key that it refuses breaks its row.
  KeyEncoder encodeKey;
  /// In a list of keys, a blank line is the empty key instead of nothing.
  bool blankLineIsKey = false;
};

/// Reads a dump from chunks of any size, plain or gzip, UTF-8 or UTF-16. Memory does not grow with the input, and the
/// records do not depend on where the chunks end.
class Reader {
 public:
  Reader(ReadOptions options, Sink sink);
  ~Reader();
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;

  /// Hands the sink every record that the chunk completes. A broken row is counted and passed over. An error means
  /// that reading cannot go on, and every later call repeats it.
  [[nodiscard]] Result<void> feed(std::string_view chunk);
  /// Ends the input. Fails if there were rows and none could be read. An empty input is not an error.
  [[nodiscard]] Result<void> finish();

  [[nodiscard]] const Summary& summary() const;

 private:
  class Pipeline;
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace keyroute::dump
