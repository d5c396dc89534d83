#pragma once

#include "cli/support/command.hpp"

namespace keyroute::cli {

/// Declares the options of `policy survey`, and returns what to run.
[[nodiscard]] Action definePolicySurvey(CLI::App& app);

}  // namespace keyroute::cli
