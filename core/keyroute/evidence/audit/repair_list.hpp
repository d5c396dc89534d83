#pragma once

#include <cstdint>
#include <string>

#include <keyroute/base/result.hpp>
#include <keyroute/evidence/audit/options.hpp>
#include <keyroute/evidence/audit/report.hpp>

namespace keyroute::audit {

struct RepairList {
  /// A line of JSON for each tombstone to send: `topic`, `partition`, `key` and `keyHex`.
  std::string lines;
  std::uint64_t tombstones = 0;
  std::string summary;  ///< What it holds and leaves out, and what to make sure of before applying it.
};

/// The values that a delete missed. Fails if a topic that may be compacted was not read whole, since a record that was
/// not seen may have created a key again.
[[nodiscard]] Result<RepairList> repairList(const Report& report, const Options& options);

}  // namespace keyroute::audit
