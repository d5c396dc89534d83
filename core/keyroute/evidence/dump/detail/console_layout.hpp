#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/parser.hpp>

namespace keyroute::dump::detail {

/// A labelled column at the front of a line, such as `Partition:3`.
struct LabelledCell {
  Column column = Column::Other;
  std::string_view value;
  std::size_t size = 0;  ///< With the label.
};

[[nodiscard]] std::optional<LabelledCell> labelledCell(std::string_view text);

/// The columns that kafka-console-consumer's `print.*` properties switched on. It escapes nothing, so they can only
/// be counted.
struct ConsoleLayout {
  std::string separator = "\t";
  bool pastedTabs = false;  ///< The separator is a run of spaces.
  std::size_t labels = 0;
  bool headers = false;
  std::size_t separatorsInKey = 0;
  bool schemaId = false;  ///< The Avro consumer's `print.schema.ids` puts one behind the key.
  bool value = false;

  /// Removes the first column. Nothing is left of `text` if it was the last.
  std::string_view takeColumn(std::optional<std::string_view>& text, std::size_t separatorsInside = 0) const;
  /// Removes the column of headers.
  std::string_view takeHeaders(std::optional<std::string_view>& text) const;
  /// Removes a labelled column with the separator behind it.
  std::optional<LabelledCell> takeLabelled(std::string_view& text) const;
};

[[nodiscard]] std::unique_ptr<Parser> makeConsoleParser(Output& output, ConsoleLayout layout);

}  // namespace keyroute::dump::detail
