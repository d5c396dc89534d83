#pragma once

#include <string>
#include <utility>
#include <vector>

#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::analysis {

/// Puts `key 1`, `key 2` and so on in place of the keys. Repairs keep theirs.
void numberKeys(Report& report);

/// How a sentence named something, and how it does now.
using Renamings = std::vector<std::pair<std::string, std::string>>;

/// Numbers the values of a header that may repeat a key or a part of one: all but the names of services.
[[nodiscard]] Renamings numberDoubtfulWriters(Report& report);

}  // namespace keyroute::analysis
