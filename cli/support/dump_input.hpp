#pragma once

#include <string>

#include <keyroute/evidence/dump/reader.hpp>
#include <keyroute/evidence/tables/snapshot.hpp>

#include "cli/support/options.hpp"

namespace keyroute::cli {

/// Streams a dump the same way for every command that takes one.
class DumpInput {
 public:
  /// Declares `--format`.
  void addTo(CLI::App& app);

  /// Keys are re-encoded by these options, which must outlive the reading.
  void encodeKeysWith(const KeyOptions& keys) { keys_ = &keys; }
  /// Each line is a key, a blank one too, and reaches the sink as soon as it is read.
  void expectKeyLines();
  /// For a sink that prints: progress would be drawn into its output.
  void hideProgress() { showProgress_ = false; }

  /// A table of counts then goes into the snapshot, which must outlive the reading, instead of being refused.
  void collectTables(tables::Snapshot& snapshot) { tables_ = &snapshot; }

  /// Reads a path or `-`, with progress on a terminal, then prints the reading's warnings on standard error.
  /// This sink may throw. Throws a `Failure` if the input is not a dump.
  dump::Summary read(const std::string& path, const dump::Sink& sink) const;  // NOLINT(modernize-use-nodiscard)
  /// The same, but leaves the warnings to the caller.
  [[nodiscard]] dump::Summary readQuietly(const std::string& path, const dump::Sink& sink) const;

 private:
  dump::ReadOptions options_;
  tables::Snapshot* tables_ = nullptr;
  const KeyOptions* keys_ = nullptr;
  bool showProgress_ = true;
};

}  // namespace keyroute::cli
