#include <limits>
#include <memory>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/routing/groupid/layout.hpp>

#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"

namespace keyroute::cli {
namespace {

struct IdOptions {
  groupid::Parts parts;
  std::string id;
  std::optional<std::uint32_t> shards;
  std::string file;
  bool json = false;
};

void printId(const groupid::Layout& layout, groupid::GroupId id, std::optional<std::uint32_t> shards) {
  printParagraph({groupid::describe(layout, id), Style::Bold});
  printLine();
  std::vector<Step> steps{{"decimal", std::to_string(groupid::bitsOf(id)), {}}};
  if (groupid::hasParts(layout.classify(id))) {
    for (const groupid::Field& field : layout.fields()) {
      const std::uint64_t value = field.extract(id);
      steps.push_back(
          {std::string(field.name), std::to_string(value),
           fmt::format("bits {:>2} to {:>2}: {:0{}b}", field.end() - 1, field.shift, value, field.width())});
    }
  }
  if (const auto owner = shards ? groupid::ownerOf(layout, id, *shards) : std::nullopt) {
    steps.push_back({"shard", std::to_string(*owner), groupid::showShard(id, *shards)});
  }
  printSteps(steps);
}

Exit runId(const IdOptions& options, bool packing) {
  groupid::Layout layout;
  std::optional<std::uint32_t> shards = options.shards;
  if (!options.file.empty()) {
    const config::RoutingFile file = openRoutingFile(options.file);
    layout = file.layout;
    shards = options.shards.value_or(file.shards);
  }
  const groupid::GroupId id = orFail(packing ? layout.pack(options.parts) : groupid::parseGroupId(options.id));
  if (options.json) {
    printJson(groupid::toJson(layout, id, shards.value_or(1)));
  } else {
    printId(layout, id, shards);
  }
  return Exit::Fine;
}

Action defineId(CLI::App& app) {
  const auto options = std::make_shared<IdOptions>();
  app.require_subcommand(1);
  CLI::App* const pack = app.add_subcommand("pack", "Pack a stream, topic and partition into a group id");
  const CLI::Validator anyId = between(0, std::numeric_limits<std::int64_t>::max());
  pack->add_option("STREAM", options->parts.stream, "The stream's or namespace's id")->required()->check(anyId);
  pack->add_option("TOPIC", options->parts.topic, "The topic's id")->required()->check(anyId);
  pack->add_option("PARTITION", options->parts.partition, "The partition or segment")->required()->check(anyId);
  CLI::App* const unpack = app.add_subcommand("unpack", "Say what a group id stands for");
  unpack->add_option("ID", options->id, "Decimal, or hex with 0x")->required();
  for (CLI::App* const subcommand : {pack, unpack}) {
    subcommand->add_option("--shards", options->shards, "Also give the shard, out of this many")
        ->check(between(1, limits::kShards));
    subcommand->add_option("--file", options->file, "Take the layout and the shard count from a routing file");
    addJsonFlag(*subcommand, options->json);
  }
  return [options, pack] { return runId(*options, pack->parsed()); };
}

const Command kIdCommand{40, "id", "Pack or unpack an Iggy group id, and find its shard", defineId};

}  // namespace
}  // namespace keyroute::cli
