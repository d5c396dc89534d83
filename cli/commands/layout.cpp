#include <limits>
#include <memory>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/changes/capacity/capacity.hpp>
#include <keyroute/changes/capacity/spread.hpp>

#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"
#include "native/files.hpp"

namespace keyroute::cli {
namespace {

struct LayoutOptions {
  std::string file;
  groupid::Maxima maxima;
  std::optional<std::uint32_t> shards;
  std::string topic;
  bool json = false;
};

void printLayoutFields(const groupid::Layout& layout) {
  std::vector<Line> rows{{{"field", Style::Dim},
                          {"bits", Style::Dim},
                          {"width", Style::Dim},
                          {"valid ids", Style::Dim},
                          {"never issued", Style::Dim}}};
  for (const groupid::Field& field : layout.fields()) {
    rows.push_back({{field.name, Style::Accent},
                    fmt::format("{} to {}", field.shift, field.end() - 1),
                    std::to_string(field.width()),
                    "0 to " + withCommas(field.maximum - 1),
                    capacity::neverIssuedRange(field)});
  }
  printTable(rows, "llr");
  printLine();
  for (const std::string& sentence : capacity::describeCapacity(layout)) {
    printParagraph(sentence);
  }
}

void printShardSpread(const capacity::Spread& spread) {
  constexpr std::size_t kMostRows = 256;
  constexpr std::size_t kBarWidth = 30;
  printLine();
  printParagraph({capacity::summarise(spread), Style::Bold});
  if (spread.groups == 0 || spread.perShard.size() == 1 || spread.perShard.size() > kMostRows) {
    return;
  }
  printLine();
  std::vector<Line> rows{{{"shard", Style::Dim}, {"partitions", Style::Dim}}};
  const auto most = static_cast<double>(spread.perShard[spread.busiestShard]);
  for (std::size_t shard = 0; shard < spread.perShard.size(); ++shard) {
    const std::uint64_t count = spread.perShard[shard];
    std::string drawn = bar(static_cast<double>(count) / most, kBarWidth);
    drawn.erase(drawn.find_last_not_of(' ') + 1);
    rows.push_back({std::to_string(shard), withCommas(count),
                    count == 0 ? Span("idle", Style::Caution) : Span(drawn, Style::Accent)});
  }
  printTable(rows, "rr");
}

Exit runLayout(const LayoutOptions& options) {
  groupid::Layout described = orFail(groupid::Layout::create(options.maxima));
  std::optional<capacity::Spread> spread;
  if (!options.file.empty()) {
    const routing::Table table = openTable(options.file);
    const config::RoutingFile& file = table.file();
    const config::Topic* only = options.topic.empty() ? nullptr : orFail(file.requireTopic(options.topic), "--topic");
    described = file.layout;
    spread =
        orFail(capacity::spreadOf(table, options.shards.value_or(file.shards), only), native::inputName(options.file));
  }
  if (options.json) {
    Json report = capacity::toJson(described);
    report["spread"] = spread ? capacity::toJson(*spread) : Json();
    printJson(report);
    return Exit::Fine;
  }
  printLayoutFields(described);
  if (spread) {
    printShardSpread(*spread);
  }
  return Exit::Fine;
}

Action defineLayout(CLI::App& app) {
  const auto options = std::make_shared<LayoutOptions>();
  CLI::Option* const file =
      app.add_option("FILE", options->file, "A routing file. Without one, Iggy's layout or the maxima given");
  const auto addMaximum = [&](const char* name, std::uint64_t& maximum, const char* help) {
    app.add_option(name, maximum, help)->check(between(1, std::numeric_limits<std::int64_t>::max()))->excludes(file);
  };
  addMaximum("--max-streams", options->maxima.streams, "How many streams there may be");
  addMaximum("--max-topics", options->maxima.topics, "How many topics a stream may have");
  addMaximum("--max-partitions", options->maxima.partitions, "How many partitions a topic may have");
  app.add_option("--shards", options->shards, "Spread over this many shards instead of the file's")
      ->check(between(1, limits::kShards))
      ->needs(file);
  app.add_option("--topic", options->topic, "Spread only this topic")->needs(file);
  addJsonFlag(app, options->json);
  return [options] { return runLayout(*options); };
}

const Command kLayoutCommand{45, "layout", "Describe a group-id layout, and a file's spread over shards", defineLayout};

}  // namespace
}  // namespace keyroute::cli
