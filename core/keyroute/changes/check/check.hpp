#pragma once

#include <keyroute/base/finding.hpp>
#include <keyroute/routing/table.hpp>

namespace keyroute::check {

/// All that is wrong with a file that loaded, in reading order: policies, undeclared topics, producer settings,
/// subscription groups and the file's own `tests`. A file that does not load has the loader's findings instead.
[[nodiscard]] Findings checkTable(const routing::Table& table);

/// The same for a file and the live segments of its state file, which may not fit it.
[[nodiscard]] Findings checkFile(const std::shared_ptr<const config::RoutingFile>& file,
                                 const routing::LiveSegments& live);

}  // namespace keyroute::check
