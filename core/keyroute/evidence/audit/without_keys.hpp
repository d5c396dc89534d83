#pragma once

#include <keyroute/evidence/audit/report.hpp>

namespace keyroute::audit {

/// The same figures with keys numbered, without repairs, and with no piece of a record in any sentence. The names of
/// topics, groups, services and headers stay, as do schema ids and the name of a JSON field that is hashed.
[[nodiscard]] Report withoutKeys(Report report);

}  // namespace keyroute::audit
