#pragma once

#include <cstdint>
#include <optional>

#include <keyroute/evidence/analysis/writers.hpp>

#include "cli/support/options.hpp"

namespace keyroute::cli {

/// `--by` and `--clock-skew`, which `analyze` and `audit` share.
void addEvidenceOptions(CLI::App& app, std::optional<analysis::Label>& by, std::optional<std::uint64_t>& clockSkewMs);

}  // namespace keyroute::cli
