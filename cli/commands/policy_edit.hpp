#pragma once

#include <string>

#include <keyroute/autoscale/policyedit/edit.hpp>
#include <keyroute/changes/settings/model.hpp>

#include "cli/support/command.hpp"
#include "cli/support/terminal.hpp"

namespace keyroute::cli {

/// Declares `get`, `set` and `remove`, and returns what runs the one that was given.
[[nodiscard]] Action definePolicyEdits(CLI::App& app);

/// Each broken rule in Pulsar's words, then its fields, their values and their layers.
void printViolations(const policy::Resolution& resolution, Stream stream);

/// Warns of each field that is given a value but has no effect under the file's rules.
void warnOfIdleFields(const config::RoutingFile& file, std::span<const policyedit::Assignment> assignments);

/// The path, unless it stands for standard input.
[[nodiscard]] std::string requireWritablePath(const std::string& path);

/// Declares the options of `policy survey`, and returns what to run.
[[nodiscard]] Action definePolicySurvey(CLI::App& app);

/// Each value with its layer and what it overrides. `all` includes those that are built in.
void printSettings(const settings::Resolver& topic, bool all);

}  // namespace keyroute::cli
