#pragma once

#include <string>
#include <string_view>

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/findings/audit_report.hpp>

namespace keyroute::analysis {

/// What `analyze --json` prints of one topic's records. Without a projection, `moved` is null.
[[nodiscard]] Json toJson(const Report& report, const Projection* projection = nullptr);

}  // namespace keyroute::analysis

namespace keyroute::audit {

/// The same, with what is known of the topic besides its records.
[[nodiscard]] Json toJson(const Topic& topic, const analysis::Projection* projection);

/// What `audit --json` prints. `readSaved` reads it back.
[[nodiscard]] Json toJson(const Report& report);
/// The same as one line of text, a topic at a time, which takes far less memory.
void writeJson(const Report& report, const std::function<void(std::string_view)>& write);

/// True for the start of what `audit --json` prints, whole or not.
[[nodiscard]] bool looksSaved(std::string_view head);

/// Reads back `toJson`. The result gives the same headlines, charts and page, but has no erased keys.
///
/// A file that is cut short, has lost an entry, or whose figures and severities contradict each other is refused.
[[nodiscard]] tl::expected<Report, Findings> readSaved(std::string bytes);

}  // namespace keyroute::audit
