#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/json/document.hpp>
#include <keyroute/routing/table.hpp>

/// Each of these fails the running test when its input does not read.
namespace keyroute::test {

/// By path from the repository's root.
std::string readSource(std::string_view path);

/// The rows of `tests/data/vectors/NAME`, header included, split at tabs.
std::vector<std::vector<std::string>> tsvVectors(std::string_view name);

/// One document for each line of `tests/data/vectors/NAME`.
std::vector<json::Document> jsonVectors(std::string_view name);

json::Document parseJson(std::string text);
config::RoutingFile loadFile(std::string text);
routing::Table loadTable(std::string text);

/// The codes, in order, joined by spaces.
std::string codesOf(const Findings& findings);

}  // namespace keyroute::test
