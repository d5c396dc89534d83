#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/json/document.hpp>
#include <keyroute/changes/importer/importer.hpp>

/// What an editor needs of the importer.
namespace keyroute::importer {

/// Like `importFiles` with the routing file as the first input, except that `Imported::routingFile` is the file's own
/// text with only the imported values changed. It keeps its secrets, so it is for saving and never for output.
[[nodiscard]] Imported importInto(const json::Document& file, std::string name, Input input, const Options& options);

/// What a Logback file leaves to the program that runs it.
struct LogbackChoices {
  std::vector<std::string> profiles;  ///< Those that its `<springProfile>` blocks name, in order of appearance.
  bool hasVariables = false;
};
[[nodiscard]] LogbackChoices choicesOf(std::string_view logbackBytes);

}  // namespace keyroute::importer
