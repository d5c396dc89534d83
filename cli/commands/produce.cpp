#include <algorithm>
#include <limits>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/keyless/trial.hpp>

#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/terminal.hpp"

namespace keyroute::cli {
namespace {

struct ProduceOptions {
  keyless::Scenario scenario;
  std::vector<std::string> strategies;
  std::vector<std::string> slow;
  std::vector<std::string> dead;
  std::optional<std::string> keys;
  std::uint32_t trace = 0;
  bool json = false;
};

using ProduceRuns = std::vector<keyless::Summary>;

/// Past this many partitions, a column for each is too wide for a terminal.
constexpr std::size_t kMostShareColumns = 12;
constexpr std::uint32_t kMostTraced = limits::kProducerRecords / 100;

ProduceRuns runProducers(ProduceOptions& options) {
  keyless::Scenario& scenario = options.scenario;
  scenario.slow = collect(options.slow, [](auto& text) { return orFail(keyless::parseSlowPartition(text), "--slow"); });
  scenario.outages = collect(options.dead, [](auto& text) { return orFail(keyless::parseOutage(text), "--dead"); });
  scenario.keys = options.keys ? std::optional(orFail(generate::parseKeySpec(*options.keys), "--keys")) : std::nullopt;
  const auto named =
      collect(options.strategies, [](auto& name) { return orFail(keyless::findStrategy(name), "--strategy"); });
  ProduceRuns runs;
  for (const keyless::Strategy* each : named.empty() ? collect(keyless::allStrategies(), kAddressOf) : named) {
    if (std::ranges::count(runs, each, &keyless::Summary::strategy) == 0) {
      runs.push_back(orFail(keyless::runTrial(*each, scenario, options.trace)));
    }
  }
  return runs;
}

void printProducerFigures(const ProduceRuns& runs) {
  std::vector<Line> rows{
      headings({"strategy", "skew", "batches", "records/batch", "batch size", "mean delay", "longest"})};
  for (const keyless::Summary& summary : runs) {
    const auto ifSent = [&](std::string figure) { return summary.batches > 0 ? std::move(figure) : "-"; };
    rows.push_back({{summary.strategy->name, Style::Bold},
                    fmt::format("{:.2f}", summary.skew),
                    withCommas(summary.batches),
                    ifSent(fmt::format("{:.1f}", summary.recordsPerBatch)),
                    ifSent(byteSize(static_cast<std::uint64_t>(summary.bytesPerBatch))),
                    ifSent(fmt::format("{:.1f} ms", summary.meanDelayMs)),
                    ifSent(fmt::format("{:.1f} ms", summary.longestDelayMs))});
  }
  printTable(rows, "lrrrrrr");
}

double shareOfProduced(const keyless::Summary& summary, std::size_t partition) {
  return shareOf(summary.partitions[partition].records, summary.records);
}

void printProducerShares(const ProduceRuns& runs) {
  const std::size_t partitions = runs.front().partitions.size();
  std::vector<Line> rows{{Span("partition", Style::Dim)}};
  for (std::size_t partition = 0; partition < partitions; ++partition) {
    rows.front().emplace_back(std::to_string(partition), Style::Dim);
  }
  for (const keyless::Summary& summary : runs) {
    Line& row = rows.emplace_back(Line{Span(summary.strategy->name, Style::Bold)});
    for (std::size_t partition = 0; partition < partitions; ++partition) {
      row.emplace_back(percent(shareOfProduced(summary, partition)));
    }
  }
  printTable(rows, "l" + std::string(partitions, 'r'));
}

void printProducerBars(const keyless::Summary& summary) {
  const double most = shareOfProduced(summary, summary.busiestPartition);
  std::vector<Line> rows{headings({"partition", "records", "share"})};
  for (std::size_t partition = 0; partition < summary.partitions.size(); ++partition) {
    const double share = shareOfProduced(summary, partition);
    rows.push_back({std::to_string(partition),
                    withCommas(summary.partitions[partition].records),
                    percent(share),
                    {trim(bar(share / most, 40)), Style::Accent}});
  }
  printTable(rows, "rrr");
}

void printProducerTraces(const ProduceRuns& runs) {
  std::vector<Line> rows{headings({"strategy", "partitions of the first records"})};
  for (const keyless::Summary& run : runs) {
    rows.push_back({{run.strategy->name, Style::Bold}, fmt::to_string(fmt::join(run.trace, " "))});
  }
  printTable(rows);
}

void printProducerLegend(const keyless::Scenario& scenario, const ProduceRuns& runs) {
  const keyless::Strategy& first = *runs.front().strategy;
  for (const std::string& sentence :
       {fmt::format("Simulated, with seed {}: {} of {} at {}{} a second. Nothing was sent.", scenario.seed,
                    counted(scenario.records, "record"), byteSize(scenario.valueBytes),
                    scenario.waitForAck ? "up to " : "", withCommas(scenario.recordsPerSecond)),
        std::string("Skew is the busiest partition over the mean. Delay runs from send() to acknowledgement."),
        runs.size() == 1 ? fmt::format("{}: {}.", first.client, first.description)
                         : "`keyroute produce --help` says which clients use each strategy."}) {
    printParagraph({sentence, Style::Dim});
  }
}

void printProducerReport(const keyless::Scenario& scenario, const ProduceRuns& runs) {
  for (const std::string& sentence : keyless::observations(scenario, runs)) {
    printParagraph({sentence, Style::Bold});
  }
  printLine();
  printProducerFigures(runs);
  printLine();
  if (runs.size() == 1) {
    printProducerBars(runs.front());
  } else if (scenario.partitions <= kMostShareColumns) {
    printProducerShares(runs);
  } else {
    printParagraph({"To see each partition, name one strategy with -s, or use --json.", Style::Dim}, 2);
  }
  if (!runs.front().trace.empty()) {
    printLine();
    printProducerTraces(runs);
  }
  printLine();
  printProducerLegend(scenario, runs);
}

Exit runProduce(ProduceOptions& options) {
  const ProduceRuns runs = runProducers(options);
  options.json ? printJson(keyless::toJson(options.scenario, runs)) : printProducerReport(options.scenario, runs);
  return Exit::Fine;
}

std::string produceFooter() {
  std::string text = "This is a simulation: it connects to no broker and sends nothing.\n\nStrategies:";
  for (const keyless::Strategy& each : keyless::allStrategies()) {
    text += fmt::format("\n  {:20}{}:\n  {:20}{}", each.name, each.client, "", each.description);
  }
  return text;
}

Action defineProduce(CLI::App& app) {
  const auto options = std::make_shared<ProduceOptions>();
  keyless::Scenario& scenario = options->scenario;
  const auto number = [&](const char* name, auto& value, const char* help, std::int64_t least, std::int64_t most) {
    app.add_option(name, value, help)->check(between(least, most))->capture_default_str();
  };
  app.add_option("-s,--strategy", options->strategies, "Strategies to compare; all of them if none is named")
      ->delimiter(',')
      ->type_name("NAME");
  number("-n,--partitions", scenario.partitions, "Partitions of the topic", 1, limits::kProducerPartitions);
  number("--records", scenario.records, "Records to produce", 1, limits::kProducerRecords);
  number("--rate", scenario.recordsPerSecond, "Records a second", 1, limits::kProducerRate);
  number("--record-size", scenario.valueBytes, "Bytes in each record's value", 0, limits::kProducerBatchBytes);
  number("--batch-size", scenario.batchBytes, "batch.size", 0, limits::kProducerBatchBytes);
  number("--linger-ms", scenario.lingerMs, "linger.ms", 0, limits::kProducerWaitMs);
  number("--latency-ms", scenario.latencyMs, "How long a leader takes over one batch", 0, limits::kProducerWaitMs);
  app.add_option("--slow", options->slow, "A partition whose leader takes this long instead")
      ->type_name("PARTITION:MS");
  app.add_option("--dead", options->dead, "A partition without a leader, throughout or between these times")
      ->type_name("PARTITION[:FROM_MS[-UNTIL_MS]]");
  CLI::Option* keys =
      app.add_option("--keys", options->keys,
                     "Give records keys: sequential, uuid or zipf, with any settings, as in zipf:keys=500,exponent=1.2")
          ->type_name("GENERATOR");
  app.add_option("--keyed-share", scenario.keyedShare, "The share of records that carry a key, from 0 to 1")
      ->needs(keys)
      ->capture_default_str();
  app.add_flag("--wait-for-ack", scenario.waitForAck, "Send each record only once the one before is acknowledged");
  number("--sticky-ms", scenario.stickyMs, "librdkafka's sticky.partitioning.linger.ms", 0, limits::kProducerWaitMs);
  number("--availability-timeout-ms", scenario.availabilityTimeoutMs, "Java's partitioner.availability.timeout.ms", 0,
         limits::kProducerWaitMs);
  app.add_option("--topic", scenario.topic, "The topic's name, which orders a Java client's partitions")
      ->capture_default_str();
  number("--seed", scenario.seed, "One seed always gives one result", 0, std::numeric_limits<std::int64_t>::max());
  number("--trace", options->trace, "Also list the partitions of this many first records", 0, kMostTraced);
  addJsonFlag(app, options->json);
  app.footer(produceFooter());
  return [options] { return runProduce(*options); };
}

const Command kProduceCommand("produce", "Simulate a producer under each partitioning strategy (sends nothing)",
                              defineProduce);

}  // namespace
}  // namespace keyroute::cli
