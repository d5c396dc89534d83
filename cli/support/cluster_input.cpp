#include "cli/support/cluster_input.hpp"

#include <optional>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/hosts/cluster/saved_dump.hpp>

#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/progress.hpp"
#include "native/cluster/reader.hpp"
#include "native/output_file.hpp"

namespace keyroute::cli {

void ClusterInput::addTo(CLI::App& app) {
  connection_.addTo(app);
  connection_.addTimeoutTo(app);
  const std::string group = app.get_option("-b")->get_group();
  CLI::Option* const sample =
      app.add_option("--sample", budget_.records,
                     fmt::format("How many of each topic's newest records to read; else {}, or {} of a compacted one",
                                 withCommas(limits::kSampleRecords), withCommas(limits::kCompactedSampleRecords)))
          ->check(between(1, 1'000'000'000'000))
          ->type_name("RECORDS")
          ->group(group);
  app.add_flag("--whole", budget_.whole, "Read every record")->excludes(sample)->group(group);
  app.add_option("--save", savePath_, "Also write what is read as a dump, without payloads")
      ->type_name("FILE")
      ->group(group);
}

void ClusterInput::refuseIfUnused() const {
  if (!connection_.isGiven() && (budget_.records || !savePath_.empty())) {
    throw Failure("--sample and --save are for a live cluster, named with -b. Files are always read whole");
  }
}

Findings ClusterInput::read(const TopicSink& sink,
                            const std::function<void(std::vector<std::string_view>)>& onListed) const {
  std::optional<native::OutputFile> saved;
  if (!savePath_.empty()) {
    saved.emplace(sources::OutputKind::SavedDump, "--save", savePath_);
  }
  const std::unique_ptr<native::KafkaClient> client = connection_.makeClient();
  native::ClusterInfo cluster = client->describe(sink.named);
  if (onListed) {
    onListed(collect(cluster.topics, [](const native::TopicInfo& topic) { return std::string_view(topic.name); }));
  }
  std::erase_if(cluster.topics, [&](const native::TopicInfo& topic) { return !sink.takes(topic.name, false); });

  Progress progress;
  std::uint64_t topics = 0;
  std::uint64_t records = 0;
  std::string lastLines;
  bool anyIsIncomplete = false;
  const auto begin = [&](const sources::Coverage& known) {
    progress.showTopics(topics, cluster.topics.size(), records);
    if (sink.begin) {
      sink.begin(known);
    }
  };
  const auto add = [&](std::span<const dump::Record> batch) {
    sink.add(batch);
    if (saved) {
      saved->write(std::exchange(lastLines, {}));
      cluster::appendAsDump(batch, lastLines);
    }
    records += batch.size();
    progress.showTopics(topics, cluster.topics.size(), records);
  };
  const auto finish = [&](sources::Coverage coverage) {
    ++topics;
    anyIsIncomplete = anyIsIncomplete || coverage.isIncomplete();
    if (saved) {
      cluster::markOmissions(coverage, lastLines);
      saved->write(std::exchange(lastLines, {}));
    }
    sink.finish(std::move(coverage));
  };
  native::readCluster(*client, cluster, budget_, {.begin = begin, .add = add, .finish = finish});
  if (saved && (records > 0 || !anyIsIncomplete)) {
    saved->finish();
  }
  return client->remarks();
}

}  // namespace keyroute::cli
