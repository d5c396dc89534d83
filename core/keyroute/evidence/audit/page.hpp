#pragma once

#include <string>

#include <keyroute/evidence/audit/report.hpp>

namespace keyroute::audit {

/// The report as one HTML page with its charts. It has no script, and loads nothing.
[[nodiscard]] std::string toHtml(const Report& report);

}  // namespace keyroute::audit
