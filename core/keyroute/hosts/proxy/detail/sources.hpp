#pragma once

#include <keyroute/hosts/proxy/detail/batch.hpp>
#include <keyroute/routing/proxy/settings.hpp>

namespace keyroute::proxy::detail {

/// Reads one message, or one for each event of a CloudEvents batch, from the places that the settings name.
/// It asks for the body only when the sources before a body source left a field open.
[[nodiscard]] Checked<Reading> readFromSources(const Settings& settings, const Request& request, Batch& batch);

}  // namespace keyroute::proxy::detail
