#pragma once

#include <span>
#include <string>

#include <keyroute/evidence/dump/record.hpp>

namespace keyroute::sources {

/// Adds a line of JSON for each record, which `dump::Reader` reads back with every key byte. Of a value it has the
/// size.
void appendAsDump(std::span<const dump::Record> records, std::string& text);

}  // namespace keyroute::sources
