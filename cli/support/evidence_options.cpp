#include "cli/support/evidence_options.hpp"

#include <limits>

#include "cli/support/command.hpp"

namespace keyroute::cli {

void addEvidenceOptions(CLI::App& app, std::optional<analysis::Label>& by, std::optional<std::uint64_t>& clockSkewMs) {
  app.add_option_function<std::string>(
         "--by", [&by](const std::string& text) { by = orFail(analysis::parseLabel(text), "--by"); },
         "What names a writer: header:NAME or producer-id; else whichever tells them apart")
      ->type_name("LABEL");
  app.add_option("--clock-skew", clockSkewMs, "How far the writers' clocks may differ; else as far as the records show")
      ->check(between(0, std::numeric_limits<std::int64_t>::max()))
      ->type_name("MS");
}

}  // namespace keyroute::cli
