#include <memory>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/analysis.hpp>
#include <keyroute/evidence/audit/audit.hpp>
#include <keyroute/evidence/count/generated.hpp>
#include <keyroute/evidence/report/json.hpp>
#include <keyroute/evidence/report/wording.hpp>

#include "cli/report/analysis_report.hpp"
#include "cli/report/assignment_report.hpp"
#include "cli/support/census_thread.hpp"
#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/source_input.hpp"
#include "cli/support/terminal.hpp"

namespace keyroute::cli {
namespace {

struct AnalyzeOptions {
  SourceInput input;
  KeyOptions keys;
  std::optional<std::string> generator;
  std::optional<std::uint64_t> generatedRecords;
  std::string topic;
  std::size_t keyMemoryMiB = limits::kAnalysisKeyBytes / limits::kMiB;
  analysis::Options analysis{.listedKeys = 10};
  std::optional<std::uint32_t> toPartitions;
  const partition::Partitioner* toPartitioner = nullptr;
  std::optional<analysis::Label> by;
  bool explains = false;
  bool json = false;
};

SourceInput::OneTopic countInput(const AnalyzeOptions& options, analysis::Census& census) {
  if (options.generator) {
    const generate::KeySpec spec = orFail(generate::parseKeySpec(*options.generator), "--generate");
    return {
        orFail(analysis::countGenerated(census, spec, options.generatedRecords, options.keys.encoder()), "--generate")};
  }
  if (!options.input.isGiven()) {
    throw Failure(
        "name a dump, `-` for standard input, a broker's folder, a cluster with -b, or --generate. To capture a "
        "dump: " +
        dump::captureCommand({}));
  }
  CensusThread counter(census);
  SourceInput::OneTopic read =
      options.input.readOne(options.topic, [&](std::span<const dump::Record> records) { counter.add(records); });
  counter.finish();
  return read;
}

void refuseUnusable(const AnalyzeOptions& options, const analysis::Report& report) {
  const std::string name = options.input.name();
  if (report.total.records == 0 && report.otherTopics.empty()) {
    throw Failure(name + ": there are no records");
  }
  if (report.total.records == 0) {
    const auto topics =
        collect(firstFew(report.otherTopics, 20), [](const auto& topic) { return std::string_view(topic.name); });
    throw Failure(fmt::format("{}: there are no records of {}; {}", name, inQuotes(report.topic),
                              suggestChoice(report.topic, topics)));
  }
  if (!options.topic.empty() && report.input.topic.empty()) {
    throw Failure(name + ": --topic cannot choose, because the records do not name their topic");
  }
  if (report.refutedPartitions) {
    throw Failure(fmt::format("{}: -n {} cannot be right, because the dump shows {}{}", name, *report.refutedPartitions,
                              report.partitionsAreLowerBound ? "at least " : "",
                              counted(report.partitions, "partition")));
  }
}

/// What the two `--to` options leave open stays as it is.
analysis::Scheme targetScheme(const AnalyzeOptions& options, const analysis::Report& report) {
  if (report.partitions == 0) {
    throw Failure("the input has no partitions to move from: give the present count with -n");
  }
  if (const auto& hint = report.keyFormatHint) {
    throw Failure(fmt::format("{} Run again with --key-format {}", analysis::headline(report), hint->format));
  }
  if (options.toPartitioner == nullptr && !report.current) {
    throw Failure("the dump does not show which client places the keys: name it with -p or --to-partitioner. " +
                  analysis::headline(report));
  }
  return {options.toPartitioner != nullptr ? options.toPartitioner : report.current->partitioner,
          options.toPartitions.value_or(report.partitions)};
}

Exit analyzeCounts(const AnalyzeOptions& options, const tables::Snapshot& snapshot) {
  if (options.toPartitions || options.toPartitioner != nullptr) {
    throw Failure(options.input.name() + ": a what-if needs keys, and this has only counts. To capture a dump: " +
                  dump::captureCommand(options.topic));
  }
  const tables::Counts counts =
      orFail(tables::countsOf(snapshot, options.topic, options.analysis.partitions), options.input.name());
  if (options.json) {
    Json json = tables::toJson(counts);
    json["coverage"] = nullptr;
    printJson(json);
  } else {
    printCounts(counts);
  }
  return Exit::Fine;
}

Exit runAnalyze(AnalyzeOptions& options) {
  tables::Snapshot snapshot;
  options.input.collectTables(snapshot);
  analysis::Census census({options.topic, options.keyMemoryMiB * limits::kMiB, options.by});
  auto [input, coverage] = countInput(options, census);
  if (!snapshot.empty() && input.records == 0) {
    return analyzeCounts(options, snapshot);
  }
  analysis::Options known = options.analysis;
  if (coverage) {
    known.learn(*coverage);
  }
  analysis::Analysis analysis(std::move(census), std::move(input), known);
  const analysis::Report& report = analysis.finish();
  refuseUnusable(options, report);
  std::optional<analysis::Projection> projection;
  if (options.toPartitions || options.toPartitioner != nullptr) {
    projection = orFail(analysis.project(targetScheme(options, report)));
  }
  const audit::Topic topic = audit::judgeTopic(
      analysis, {.coverage = coverage.value_or(sources::Coverage{.topic = report.topic, .fromDumpsOnly = true})},
      {.listedKeys = known.listedKeys});
  const analysis::Projection* const whatIf = projection ? &*projection : nullptr;
  if (options.json) {
    printFindings(dump::warnings(report.input), options.input.name(), Stream::Err);
    printFindings(coverage ? sources::findings(*coverage) : Findings(), options.input.name(), Stream::Err);
    Json json = audit::toJson(topic, whatIf);
    json["coverage"] = coverage ? json["coverage"] : Json();
    printJson(json);
  } else {
    printAnalysis(topic, whatIf, options.explains);
  }
  return Exit::Fine;
}

Action defineAnalyze(CLI::App& app) {
  const auto options = std::make_shared<AnalyzeOptions>();
  CLI::Option* const path = options->input.addTo(app, "DUMP");
  app.add_option("-n,--partitions", options->analysis.partitions,
                 "The topic's partition count, if the dump cannot show it")
      ->check(between(1, limits::kDumpPartitions));
  addParsed(app, "-p,--partitioner", "NAME", options->analysis.partitioner, findHashingClient,
            "The client to assume if the dump cannot show it; kafka-java for a list of keys");
  app.add_option("--to-partitions", options->toPartitions, "Show what going to this count would move")
      ->check(between(1, limits::kProjectedPartitions));
  addParsed(app, "--to-partitioner", "NAME", options->toPartitioner, findHashingClient,
            "Show what going to this client would move");
  app.add_option("--topic", options->topic, "The topic to analyse, among several; in a single dump, else the first");
  app.add_option("--top", options->analysis.listedKeys, "How many hot keys and split keys to list")
      ->check(between(0, limits::kListedKeys))
      ->capture_default_str();
  addEvidenceOptions(app, options->by, options->keyMemoryMiB, options->explains);
  options->keys.addTo(app);
  options->input.encodeKeysWith(options->keys);
  CLI::Option* const generator =
      app.add_option("--generate", options->generator,
                     "Made-up keys in place of a dump: sequential, uuid or zipf, as in zipf:keys=5000,exponent=1.2")
          ->type_name("GENERATOR")
          ->excludes(path, "-b", "-F", "-X", "--save");
  app.add_option("--records", options->generatedRecords,
                 "How many records to generate; else one a key, or ten for zipf")
      ->check(between(1, limits::kGeneratedRecords))
      ->needs(generator);
  addJsonFlag(app, options->json);
  app.footer("To capture a dump with every key byte and no payloads:\n  " + dump::captureCommand({}));
  return [options] { return runAnalyze(*options); };
}

const Command kAnalyzeCommand{
    "analyze", "Tell from a dump which clients wrote a topic, what makes it hot and what would move", defineAnalyze};

}  // namespace
}  // namespace keyroute::cli
