#include <chrono>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/autoscale/enforce.hpp>
#include <keyroute/autoscale/snapshot_json.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/routing/policy/resolve.hpp>

#include "cli/commands/policy_edit.hpp"
#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"
#include "native/files.hpp"
#include "native/state_path.hpp"

namespace keyroute::cli {
namespace {

struct PolicyOptions {
  std::string file;
  std::string topic;
  bool apply = false;
  bool explain = false;
  bool json = false;
};

std::string policyVerdict(const config::RoutingFile& file, const config::Topic& topic) {
  config::Topic scalable = topic;
  scalable.segments = 1;
  const policy::Resolution resolution = file.policyOf(scalable);
  if (!topic.segments) {
    return fmt::format("does nothing: the topic has partitions, not segments.{}",
                       resolution.valid() ? "" : " With segments it would be invalid.");
  }
  return resolution.valid()
             ? fmt::format("is valid, and auto split/merge is {}.", resolution.policy().enabled ? "on" : "disabled")
             : "is invalid, so it runs with auto split/merge off.";
}

Exit showPolicy(const PolicyOptions& options) {
  const config::RoutingFile file = openRoutingFile(options.file);
  const config::Topic& topic = *orFail(file.requireTopic(options.topic), native::inputName(options.file));
  const policy::Resolution resolution = file.policyOf(topic);
  if (options.json) {
    printJson(policy::toJson(resolution, file.broker.rules));
  } else {
    printParagraph({fmt::format("The policy of {} {}", inQuotes(topic.fullName), policyVerdict(file, topic)),
                    resolution.valid() ? Style::Bold : Style::Bad});
    printViolations(resolution, Stream::Out);
    printLine();
    const settings::Cluster cluster = settings::clusterOf(file, &topic);
    printSettings({cluster.scopes, cluster.topics.front()}, true);
  }
  return resolution.valid() ? Exit::Fine : Exit::Fault;
}

Exit decidePolicy(const PolicyOptions& options) {
  const std::string name = native::inputName(options.file);
  const auto document = json::Document::parse(native::readWhole(options.file));
  const auto situation =
      document ? autoscale::readSituation(document->root()) : tl::unexpected(Findings{document.error()});
  if (!situation) {
    throw Failure(name + " is not a snapshot", name, situation.error());
  }
  const autoscale::Decision decision = autoscale::evaluate(situation->policy, situation->snapshot);
  if (options.json) {
    Json out = autoscale::toJson(decision);
    if (options.explain) {
      out["held"] = autoscale::holdsToJson(decision);
      out["explanation"] = autoscale::explain(decision);
      out["rulesNote"] = nullptr;
    }
    printJson(out);
  } else {
    printParagraph(autoscale::explain(decision));
  }
  printViolations(situation->policy, options.json ? Stream::Err : Stream::Out);
  return situation->policy.valid() ? Exit::Fine : Exit::Fault;
}

std::string rangesInWords(const std::vector<segments::Range>& ranges) {
  const auto inWords = [](const segments::Range& range) {
    return fmt::format("{} {}", range.id, segments::formatRange(range));
  };
  return fmt::to_string(fmt::join(collect(ranges, inWords), " + "));
}

void printPlan(const autoscale::EnforcePlan& plan, const config::Topic& topic, const PolicyOptions& options) {
  const std::string standing =
      fmt::format("Topic {} has {}", inQuotes(topic.displayName()), counted(plan.segmentsBefore, "segment"));
  if (plan.steps.empty()) {
    printParagraph(fmt::format("{}, within its bounds of {} to {}.", standing, plan.minSegments, plan.maxSegments));
    return;
  }
  const bool splitting = plan.steps.front().action == autoscale::Action::Split;
  printParagraph({fmt::format("{}; {} {} takes {}.", standing, splitting ? "minSegments" : "maxSegments",
                              plan.graph.active().size(), counted(plan.steps.size(), splitting ? "split" : "merge")),
                  Style::Bold});
  printLine();
  printTable(collect(plan.steps, [](const autoscale::EnforceStep& step) {
    return Line{autoscale::actionName(step.action), rangesInWords(step.sealed), "into", rangesInWords(step.created)};
  }));
  printLine();
  printParagraph(options.apply ? fmt::format("Saved in {}.", native::statePathOf(options.file))
                               : "Nothing was changed. Add --apply to carry this out.");
}

Exit enforcePolicy(const PolicyOptions& options) {
  std::optional<native::WriteLock> lock;
  if (options.apply) {
    lock.emplace(requireWritablePath(options.file));
  }
  const config::RoutingFile file = openRoutingFile(options.file);
  segments::State state = openState(options.file);
  const config::Topic& topic = *orFail(file.requireTopic(options.topic), native::inputName(options.file));
  orFail(segments::requireScalable(topic), native::inputName(options.file));
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const auto plan = autoscale::planEnforce(state.graphOf(topic, file.broker), file.policyOf(topic),
                                           now.time_since_epoch().count(), file.layout.partition().maximum);
  if (!plan) {
    throw Failure("refused: " + plan.error().message, Exit::Fault);
  }
  const bool applied = options.apply && !plan->steps.empty();
  if (applied) {
    state.store(topic, plan->graph);
    native::writeAtomically(native::statePathOf(options.file), segments::formatState(state));
  }
  lock.reset();
  if (options.json) {
    Json out = autoscale::toJson(*plan);
    out["applied"] = applied;
    printJson(out);
  } else {
    printPlan(*plan, topic, options);
  }
  return Exit::Fine;
}

Action definePolicy(CLI::App& app) {
  const auto options = std::make_shared<PolicyOptions>();
  app.require_subcommand(1);
  CLI::App* const show =
      app.add_subcommand("show", "Show a topic's effective policy, and the layer that set each field");
  Action edit = definePolicyEdits(app);
  CLI::App* const survey =
      app.add_subcommand("survey", "Show which layer set each topic's settings, and what a change would reach");
  Action runSurvey = definePolicySurvey(*survey);
  CLI::App* const decide = app.add_subcommand("decide", "Say what one evaluation would do, and why");
  decide->add_option("SNAPSHOT", options->file, "JSON with a policy, segments and their load")->required();
  decide->add_flag("--explain", options->explain, "With --json, also say what held each pass back");
  addJsonFlag(*decide, options->json);
  CLI::App* const enforce =
      app.add_subcommand("enforce", "Plan the splits or merges that bring a topic within its minimum and maximum");
  enforce->add_flag("--apply", options->apply, "Carry the plan out in the state file");
  for (CLI::App* const subcommand : {show, enforce}) {
    subcommand->add_option("FILE", options->file, "The routing file")->required();
    subcommand->add_option("TOPIC", options->topic, "A short or full topic name")->required();
    addJsonFlag(*subcommand, options->json);
  }
  return [options, show, decide, enforce, survey, edit = std::move(edit), runSurvey = std::move(runSurvey)] {
    if (survey->parsed()) {
      return runSurvey();
    }
    if (show->parsed()) {
      return showPolicy(*options);
    }
    if (decide->parsed()) {
      return decidePolicy(*options);
    }
    return enforce->parsed() ? enforcePolicy(*options) : edit();
  };
}

const Command kPolicyCommand{"policy", "Survey topics' settings by layer, and change or evaluate an autoscale policy",
                             definePolicy};

}  // namespace
}  // namespace keyroute::cli
