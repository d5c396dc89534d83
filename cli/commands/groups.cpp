#include <memory>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/routing/consumers/report.hpp>

#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"

namespace keyroute::cli {
namespace {

struct GroupsOptions {
  std::string file;
  bool json = false;
};

void printConnections(const consumers::Config& config, const consumers::Plan& plan) {
  constexpr std::size_t kTopicsInRow = 12;
  std::vector<Line> rows{{{"position", Style::Dim},
                          {"subscription group", Style::Dim},
                          {"group.instance.id", Style::Dim},
                          {"topics", Style::Dim}}};
  for (const consumers::SubscriptionGroup& group : plan.groups) {
    for (std::uint32_t index = 0; index < group.connections; ++index) {
      rows.push_back({std::to_string(group.position + index),
                      group.id(index),
                      {consumers::describeInstanceIds(config, group, index, index).value_or("none"), Style::Accent},
                      consumers::listTopics(group, kTopicsInRow)});
    }
  }
  printTable(rows, "r");
}

void printGroupRemarks(const consumers::Plan& plan) {
  std::vector<Span> remarks;
  for (const consumers::SubscriptionGroup& group : plan.groups) {
    if (group.split) {
      const bool needless = group.split->needless;
      remarks.emplace_back(
          fmt::format("{}: {}.", needless ? "Needless" : "Split", consumers::explainSplit(plan, group)),
          needless ? Style::Caution : Style::Plain);
    }
  }
  for (const consumers::Collision& collision : plan.collisions) {
    remarks.emplace_back(fmt::format("Collision: {}.", consumers::describe(plan, collision)),
                         collision.fences ? Style::Bad : Style::Caution);
  }
  for (const consumers::InactiveTopic& entry : plan.inactive) {
    remarks.emplace_back(fmt::format("Inactive: {} of {} is grouped and numbered, but not read.", entry.topic->name,
                                     entry.consumerGroup));
  }
  if (!remarks.empty()) {
    printLine();
  }
  for (const Span& remark : remarks) {
    printParagraph(remark);
  }
}

Exit runGroups(const GroupsOptions& options) {
  const config::RoutingFile file = openRoutingFile(options.file);
  const consumers::Plan plan = consumers::planGroups(file.consumers);
  if (options.json) {
    printJson(consumers::toJson(file.consumers, plan));
    return Exit::Fine;
  }
  printParagraph({consumers::summarise(file.consumers, plan), Style::Bold});
  if (!plan.groups.empty()) {
    printLine();
    printConnections(file.consumers, plan);
  }
  printGroupRemarks(plan);
  return Exit::Fine;
}

Action defineGroups(CLI::App& app) {
  const auto options = std::make_shared<GroupsOptions>();
  app.add_option("FILE", options->file, "The routing file")->required();
  addJsonFlag(app, options->json);
  return [options] { return runGroups(*options); };
}

const Command kGroupsCommand{66, "groups", "Show Karafka's subscription groups, and why topics do not share one",
                             defineGroups};

}  // namespace
}  // namespace keyroute::cli
