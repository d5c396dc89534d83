#include <limits>
#include <map>
#include <memory>
#include <ranges>
#include <tuple>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/partition/report.hpp>
#include <keyroute/routing/explain.hpp>
#include <keyroute/routing/log_event.hpp>
#include <keyroute/routing/members.hpp>
#include <keyroute/routing/tally.hpp>

#include "cli/support/command.hpp"
#include "cli/support/dump_input.hpp"
#include "cli/support/options.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"
#include "native/files.hpp"

namespace keyroute::cli {
namespace {

struct RouteOptions {
  std::string file;
  std::optional<std::string> topic;
  std::vector<std::string> markers;
  std::optional<std::string> key;
  std::optional<std::int64_t> partition;
  std::optional<std::string> messages;
  KeyOptions keyOptions;
  DumpInput dump;
  bool explain = false;
  bool json = false;
};

void printRouteTally(const routing::Tally& tally) {
  constexpr std::size_t kMostRows = 200;
  printParagraph({tally.summary(), Style::Bold});
  std::uint64_t busiest = 0;
  for (const auto& [where, slot] : tally.slots) {
    busiest = std::max(busiest, slot.messages);
  }
  std::vector<Line> rows{headings({"topic", "partition", "group id", "shard", "messages"})};
  for (const auto& [where, slot] : tally.slots | std::views::take(kMostRows)) {
    const routing::Route& route = slot.route;
    rows.push_back({where.first,
                    fmt::format("{}{}", route.segment ? "segment " : "", where.second),
                    route.groupId ? groupid::format(*route.groupId) : "none",
                    route.shard ? std::to_string(*route.shard) : "none",
                    withCommas(slot.messages),
                    {bar(shareOf(slot.messages, busiest), 24), Style::Accent}});
  }
  if (!tally.slots.empty()) {
    printLine();
    printTable(rows, "lrlrr");
  }
  if (tally.slots.size() > kMostRows) {
    printLine({{fmt::format("  and {} more; --json lists every message", withCommas(tally.slots.size() - kMostRows)),
                Style::Dim}});
  }
  for (const auto& [status, entry] : tally.unplaced) {
    printLine();
    printParagraph({fmt::format("Not placed: {}, the first on line {}: {}.", counted(entry.messages, "message"),
                                entry.firstLine, entry.firstReason),
                    Style::Caution});
  }
}

/// Routes messages by one file, and prints their answers.
class MessageRouter {
 public:
  explicit MessageRouter(RouteOptions& options) : options_(options) {}

  void routeOne(routing::Message message) {
    const std::string key = options_.key ? orFail(options_.keyOptions.encode(*options_.key), "--key") : "";
    message.key = options_.key ? Key(key) : std::nullopt;
    std::string sentKey;
    keying_ = options_.keyOptions.isPlainText() ? routing::applyKeying(table_, message, sentKey) : std::nullopt;
    const routing::Route route = routeOrFail(message);
    if (options_.json) {
      printJson(jsonOf(message, route));
    } else {
      printAnswer(routing::summarise(message, route), stepsOf(message, route));
    }
  }

  /// Routes each record by its key. The command line's topic or markers win over the dump's topic.
  void routeDump(const std::string& path, routing::Message message) {
    const bool namesTopic = message.topic || !message.markers.empty();
    if (namesTopic) {
      routeOrFail(message);
    }
    options_.dump.encodeKeysWith(options_.keyOptions);
    if (options_.json || options_.explain) {
      options_.dump.hideProgress();
    }
    routing::Tally tally;
    options_.dump.read(path, [&](std::span<const dump::Record> records) {
      for (const dump::Record& record : records) {
        if (!namesTopic && record.topic.empty()) {
          throw Failure(fmt::format("{}:{}: the dump names no topic; give --topic or --marker", native::inputName(path),
                                    record.line));
        }
        message.key = record.key;
        message.topic = namesTopic ? message.topic : record.topic;
        const routing::Route route = record.keyLost ? table_.routeLostKey(message) : table_.route(message);
        tally.add(message, route, record.partition, record.line);
        printRecord(record, message, route);
      }
    });
    if (!options_.json) {
      printRouteTally(tally);
    }
    if (tally.refused > 0) {
      // Refusals sort last among the statuses.
      const routing::Tally::Unplaced& refusal = tally.unplaced.rbegin()->second;
      throw Failure(fmt::format("{}:{}: {} ({} refused)", native::inputName(path), refusal.firstLine,
                                refusal.firstReason, counted(tally.refused, "message")));
    }
  }

 private:
  /// Adds what the table leaves out to stay quick: the topic that was likely meant.
  routing::Route routeOrFail(const routing::Message& message) {
    const routing::Route route = table_.route(message);
    if (route.destination == nullptr && message.topic) {
      orFail(table_.file().requireTopic(*message.topic), native::inputName(options_.file));
    }
    if (route.refused()) {
      throw Failure(fmt::format("{}: {}{}", native::inputName(options_.file), routing::whyNotPlaced(message, route),
                                route.status == routing::Status::NoTopic ? "; give --topic" : ""));
    }
    return route;
  }

  void printRecord(const dump::Record& record, const routing::Message& message, const routing::Route& route) {
    if (options_.json) {
      // Without its steps, the answer follows from these alone, so it is put into JSON once for all such records.
      std::string& answer =
          answers_[{route.destination, route.status, route.placement.outcome, route.slotId(), route.entryBucket()}];
      if (answer.empty() || options_.explain || route.destination == nullptr) {
        answer = json::compact(jsonOf(message, route));
        answer.pop_back();
      }
      printRaw(fmt::format("{},\"line\":{},\"recordedPartition\":{}}}\n", answer, record.line,
                           record.partition ? std::to_string(*record.partition) : "null"));
    } else if (options_.explain) {
      printLine({{fmt::format("line {}", record.line), Style::Dim}});
      printAnswer(routing::summarise(message, route), stepsOf(message, route));
      printLine();
    }
  }

  [[nodiscard]] std::vector<Step> stepsOf(const routing::Message& message, const routing::Route& route) const {
    std::vector<Step> steps = routing::explain(table_, message, route);
    if (keying_) {
      steps.insert(steps.begin() + 1, *keying_);
    }
    append(steps, collect(routing::readersOf(rosters_, route), &routing::Reader::step));
    return steps;
  }

  [[nodiscard]] Json jsonOf(const routing::Message& message, const routing::Route& route) const {
    Json object = routing::toJson(message, route);
    if (const std::vector<std::string> cautions = routing::cautions(table_, route); !cautions.empty()) {
      object["cautions"] = cautions;
    }
    if (const std::vector<routing::Reader> readers = routing::readersOf(rosters_, route); !readers.empty()) {
      object["consumers"] = routing::toJson(readers);
    }
    if (options_.explain) {
      object["steps"] = partition::toJson(stepsOf(message, route));
    }
    return object;
  }

  using Verdict = std::tuple<const routing::Destination*, routing::Status, partition::Outcome,
                             std::optional<std::uint64_t>, std::optional<std::uint32_t>>;

  RouteOptions& options_;
  routing::Table table_ = openTable(options_.file);
  consumers::Plan plan_ = consumers::planGroups(table_.file().consumers);
  std::vector<routing::Roster> rosters_ = routing::rostersOf(table_.file(), plan_);
  std::optional<Step> keying_;  ///< What a log appender made of the one message.
  std::map<Verdict, std::string> answers_;
};

Exit runRoute(RouteOptions& options) {
  if (options.file == "-" && options.messages == "-") {
    throw Failure("the routing file and the dump cannot both come from standard input");
  }
  const std::vector<std::string_view> markers(options.markers.begin(), options.markers.end());
  const routing::Message message{options.topic, markers, std::nullopt, options.partition};
  MessageRouter router(options);
  options.messages ? router.routeDump(*options.messages, message) : router.routeOne(message);
  return Exit::Fine;
}

Action defineRoute(CLI::App& app) {
  const auto options = std::make_shared<RouteOptions>();
  app.add_option("FILE", options->file, "The routing file")->required();
  const auto once = [](std::string_view name, std::optional<std::string>& value) {
    return [name, &value](std::string text) {
      if (std::exchange(value, std::move(text))) {
        throw Failure(fmt::format("{} is given twice; a message has one", name));
      }
    };
  };
  addVerbatim(app, "--topic", once("--topic", options->topic), "The topic; it wins over markers")->type_name("TOPIC");
  addVerbatim(
      app, "--marker", [options](std::string marker) { options->markers.push_back(std::move(marker)); },
      "A log marker, with any references as in 'AUDIT [ SECURITY ]'; repeat it in the event's order")
      ->type_name("MARKER");
  CLI::Option* const key =
      addVerbatim(app, "--key", once("--key", options->key), "The key; without one it is null, and '' is the empty key")
          ->type_name("KEY");
  CLI::Option* const partition =
      app.add_option("--partition", options->partition, "An explicit partition; it wins over the key")
          ->check(between(std::numeric_limits<std::int32_t>::min(), limits::kPartitions))
          ->type_name("N");
  app.add_option("--messages", options->messages, "Route each record of a dump by its key")
      ->excludes(key, partition)
      ->type_name("DUMP");
  options->dump.addTo(app);
  options->keyOptions.addTo(app);
  app.add_flag("--explain", options->explain, "Give the steps in JSON, and for each record of a dump");
  addJsonFlag(app, options->json);
  return [options] { return runRoute(*options); };
}

const Command kRouteCommand{"route", "Follow a message, or a dump's, to its topic, partition, shard and consumer",
                            defineRoute};

}  // namespace
}  // namespace keyroute::cli
