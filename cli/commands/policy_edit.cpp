#include "cli/commands/policy_edit.hpp"

#include <memory>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>

#include "cli/support/options.hpp"
#include "cli/support/workspace.hpp"
#include "native/files.hpp"

namespace keyroute::cli {
namespace {

struct PolicyEditOptions {
  std::string file;
  std::optional<std::string> space;
  std::optional<std::string> topic;
  bool defaults = false;
  std::vector<std::string> fields;
  bool force = false;
  bool dryRun = false;
  bool json = false;

  [[nodiscard]] policyedit::Scope scope() const {
    if ((space ? 1 : 0) + (topic ? 1 : 0) + (defaults ? 1 : 0) != 1) {
      throw Failure("name one layer: --defaults, --namespace NS or --topic T");
    }
    if (topic) {
      return {Layer::Topic, *topic};
    }
    return space ? policyedit::Scope{Layer::Namespace, *space} : policyedit::Scope{};
  }
};

void printOverride(const std::optional<policy::Override>& stored, const PolicyEditOptions& options,
                   std::string_view lead) {
  const policy::Override layer = stored.value_or(policy::Override{});
  if (options.json) {
    printJson(policy::toJson(layer));
    return;
  }
  printParagraph(fmt::format("{} override of {} {}", lead, policyedit::describe(options.scope()),
                             layer.empty() ? "is empty: every field is inherited." : "is:"));
  printTable(collect(layer.settings(),
                     [](const auto& setting) {
                       return Line{policy::infoOf(setting.field).name, policy::formatValue(setting.value)};
                     }),
             "lr");
}

void printInvalidated(const std::vector<policyedit::Invalidated>& invalidated, Stream stream) {
  constexpr std::size_t kListed = 50;
  for (const auto& item : firstFew(invalidated, kListed)) {
    printLine({"  ", {policyedit::describe(item.scope), Style::Bold}, ": ", item.message}, stream);
    printLine({"    ", item.detail}, stream);
  }
  if (invalidated.size() > kListed) {
    printLine({fmt::format("  and {} more", withCommas(invalidated.size() - kListed))}, stream);
  }
}

/// Says why, if the change may not be made.
bool refuseChange(const policyedit::Change& change, const PolicyEditOptions& options, bool setting) {
  const bool invalid = setting && !change.resolution.valid();
  if (!invalid && (change.invalidated.empty() || options.force)) {
    return false;
  }
  if (invalid) {
    warn(fmt::format("refused: the policy of {} would be invalid", policyedit::describe(options.scope())));
    printViolations(change.resolution, Stream::Err);
  } else {
    warn(fmt::format("refused: this would invalidate {}, and turn auto split/merge off there",
                     counted(change.invalidated.size(), "policy", "policies")));
    printInvalidated(change.invalidated, Stream::Err);
  }
  printLine({options.file, " is unchanged.", invalid ? "" : " Add --force to make the change anyway."}, Stream::Err);
  if (options.json) {
    printJson({{"refused", true},
               {"violations", policy::toJson(change.resolution)["violations"]},
               {"invalidated", policyedit::toJson(change.invalidated)}});
  }
  return true;
}

Exit changeOverride(const PolicyEditOptions& options, bool setting) {
  const policyedit::Scope scope = options.scope();
  const auto assignments = collect(options.fields, [&](const std::string& field) {
    return setting ? orFail(policyedit::parseAssignment(field))
                   : policyedit::Assignment{orFail(policyedit::requireField(field))};
  });
  std::optional<native::WriteLock> lock;
  if (!options.dryRun) {
    lock.emplace(requireWritablePath(options.file));
  }
  const config::RoutingFile file = openRoutingFile(options.file);
  const policyedit::Change change = orFail(assignments.empty() ? policyedit::replaceOverride(file, scope, std::nullopt)
                                                               : policyedit::assignFields(file, scope, assignments),
                                           native::inputName(options.file));
  if (refuseChange(change, options, setting)) {
    return Exit::Fault;
  }
  if (change.changesFile && !options.dryRun) {
    native::writeAtomically(options.file, change.bytes);
  }
  lock.reset();
  if (!change.invalidated.empty()) {
    warn(fmt::format("this invalidates {}, and turns auto split/merge off there",
                     counted(change.invalidated.size(), "policy", "policies")));
    printInvalidated(change.invalidated, Stream::Err);
  }
  if (const config::Topic* const topic = options.topic ? file.findTopic(*options.topic) : nullptr;
      setting && topic != nullptr && !topic->segments) {
    warn("the topic has no \"segments\", so its policy has no effect until it is scalable");
  }
  warnOfIdleFields(file, assignments);
  const std::string_view outcome = options.dryRun ? "Not saved. The new" : "Saved. The";
  printOverride(change.stored, options, change.changesFile ? outcome : "Nothing to change. The");
  if (change.repairedTopics > 0 && !options.json) {
    printLine({{fmt::format("This repairs the policy of {}.", counted(change.repairedTopics, "topic")), Style::Good}});
  }
  return Exit::Fine;
}

}  // namespace

void printViolations(const policy::Resolution& resolution, Stream stream) {
  for (const policy::Violation& violation : resolution.violations) {
    printLine({"  ", violation.message()}, stream);
    printLine({"    ", resolution.explain(violation)}, stream);
  }
}

void warnOfIdleFields(const config::RoutingFile& file, std::span<const policyedit::Assignment> assignments) {
  for (const policyedit::Assignment& assignment : assignments) {
    if (assignment.value && !policy::hasEffect(assignment.field, file.broker.rules)) {
      warn(fmt::format("{} has no effect under the pip-483 rules, which the file names",
                       policy::infoOf(assignment.field).name));
    }
  }
}

std::string requireWritablePath(const std::string& path) {
  if (path == "-") {
    throw Failure("standard input cannot be changed; name the routing file");
  }
  return path;
}

Action definePolicyEdits(CLI::App& app) {
  const auto options = std::make_shared<PolicyEditOptions>();
  CLI::App* const get = app.add_subcommand("get", "Print the override that one layer stores");
  CLI::App* const set = app.add_subcommand("set", "Change the named fields of one layer's override");
  CLI::App* const remove = app.add_subcommand("remove", "Remove one layer's override, or the named fields of it");
  for (CLI::App* const subcommand : {get, set, remove}) {
    subcommand->add_option("FILE", options->file, "The routing file")->required();
    subcommand->add_flag("--defaults", options->defaults,
                         "The layer of the whole file, which is Pulsar's broker layer");
    subcommand->add_option("--namespace", options->space, "The layer of this namespace");
    subcommand->add_option("--topic", options->topic, "The layer of this topic");
    addJsonFlag(*subcommand, options->json);
  }
  set->add_option("ASSIGNMENT", options->fields, "FIELD=VALUE, or FIELD=null to inherit it again")->required();
  remove->add_option("FIELD", options->fields, "Only these fields");
  for (CLI::App* const subcommand : {set, remove}) {
    subcommand->add_flag("--force", options->force, "Go ahead although it invalidates topics");
    subcommand->add_flag("--dry-run", options->dryRun, "Check the change without saving it");
  }
  return [options, get, set] {
    if (!get->parsed()) {
      return changeOverride(*options, set->parsed());
    }
    const policyedit::Scope scope = options->scope();
    printOverride(
        orFail(policyedit::storedOverride(openRoutingFile(options->file), scope), native::inputName(options->file)),
        *options, "The");
    return Exit::Fine;
  };
}

}  // namespace keyroute::cli
