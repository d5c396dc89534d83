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

struct IdReport {
  groupid::Layout layout;
  groupid::GroupId id{};
  std::optional<std::uint32_t> shards;

  /// The parts of the sentinel, or of an id outside the layout, mean nothing.
  [[nodiscard]] bool hasParts() const {
    const groupid::Kind kind = layout.classify(id);
    return kind == groupid::Kind::Partition || kind == groupid::Kind::NeverIssued;
  }
};

Json idToJson(const IdReport& report) {
  const groupid::Parts parts = report.layout.unpack(report.id);
  const auto part = [&](std::uint64_t value) { return report.hasParts() ? Json(value) : Json(); };
  const std::uint32_t shards = report.shards.value_or(1);
  return {{"groupId", groupid::format(report.id)},
          {"stream", part(parts.stream)},
          {"topic", part(parts.topic)},
          {"partition", part(parts.partition)},
          {"shard", json::orNull(groupid::ownerOf(report.layout, report.id, shards))},
          {"shards", shards},
          {"decimal", std::to_string(groupid::bitsOf(report.id))},
          {"kind", groupid::kindName(report.layout.classify(report.id))}};
}

void printId(const IdReport& report) {
  printParagraph({groupid::describe(report.layout, report.id), Style::Bold});
  printLine();
  std::vector<Step> steps{{"decimal", std::to_string(groupid::bitsOf(report.id)), {}}};
  if (report.hasParts()) {
    for (const groupid::Field& field : report.layout.fields()) {
      const std::uint64_t value = field.extract(report.id);
      steps.push_back(
          {std::string(field.name), std::to_string(value),
           fmt::format("bits {:>2} to {:>2}: {:0{}b}", field.end() - 1, field.shift, value, field.width())});
    }
  }
  const auto owner = groupid::ownerOf(report.layout, report.id, report.shards.value_or(1));
  if (owner && report.shards) {
    steps.push_back({"shard", std::to_string(*owner), groupid::showShard(report.id, *report.shards)});
  }
  printSteps(steps);
}

Exit runId(const IdOptions& options, bool packing) {
  IdReport report{{}, {}, options.shards};
  if (!options.file.empty()) {
    const config::RoutingFile file = openRoutingFile(options.file);
    report.layout = file.layout;
    report.shards = options.shards.value_or(file.shards);
  }
  report.id = orFail(packing ? report.layout.pack(options.parts) : groupid::parseGroupId(options.id));
  if (options.json) {
    printJson(idToJson(report));
  } else {
    printId(report);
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
