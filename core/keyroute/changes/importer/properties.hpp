#pragma once

#include <map>
#include <string>
#include <string_view>

#include <keyroute/base/result.hpp>

namespace keyroute::importer {

using Properties = std::map<std::string, std::string, std::less<>>;

/// Reads decoded text as `java.util.Properties` does, then drops white space at the end of each value.
/// A failure names the line but never quotes it.
[[nodiscard]] Result<Properties> parseProperties(std::string_view text);

/// A Spring properties file as saved. Refuses those that would read without an error, and give other values than
/// Spring's: YAML, and documents for several profiles.
[[nodiscard]] Result<Properties> readPropertiesFile(std::string_view name, std::string bytes);

}  // namespace keyroute::importer
