#include "cli/support/cluster_input.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <system_error>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/hosts/cluster/saved_dump.hpp>

#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/progress.hpp"
#include "native/cluster/reader.hpp"

namespace keyroute::cli {
namespace {

/// Has its name only once it is finished, so that a reading that fails leaves an older file as it was.
class SavedDump {
 public:
  explicit SavedDump(const std::string& path) : path_(path), partPath_(path + ".part") {
    if (path == "-" || (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))) {
      throw Failure(fmt::format("--save needs a regular file, and {} is none", path));
    }
    file_.open(partPath_, std::ios::binary);
    check();
  }
  ~SavedDump() {
    std::error_code gone;
    std::filesystem::remove(partPath_, gone);
  }
  SavedDump(const SavedDump&) = delete;
  SavedDump& operator=(const SavedDump&) = delete;

  void add(std::span<const dump::Record> records) {
    text_.clear();
    cluster::appendAsDump(records, text_);
    file_ << text_;
    check();
  }

  void finish() {
    file_.close();
    check();
    std::filesystem::rename(partPath_, path_);
  }

 private:
  void check() const {
    if (!file_) {
      throw Failure(fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno)));
    }
  }

  std::string path_;
  std::string partPath_;
  std::ofstream file_;
  std::string text_;
};

}  // namespace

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
  std::optional<SavedDump> saved;
  if (!savePath_.empty()) {
    saved.emplace(savePath_);
  }
  const std::unique_ptr<native::KafkaClient> client = connection_.makeClient();
  native::ClusterInfo cluster = client->describe(sink.named);
  if (onListed) {
    std::vector<std::string_view> names;
    for (const native::TopicInfo& topic : cluster.topics) {
      names.emplace_back(topic.name);
    }
    onListed(std::move(names));
  }
  std::erase_if(cluster.topics, [&](const native::TopicInfo& topic) { return !sink.takes(topic.name, false); });

  Progress progress;
  std::uint64_t topics = 0;
  std::uint64_t records = 0;
  const auto begin = [&](const sources::Coverage& known) {
    progress.showTopics(topics, cluster.topics.size(), records);
    if (sink.begin) {
      sink.begin(known);
    }
  };
  const auto add = [&](std::span<const dump::Record> batch) {
    sink.add(batch);
    if (saved) {
      saved->add(batch);
    }
    records += batch.size();
    progress.showTopics(topics, cluster.topics.size(), records);
  };
  native::readCluster(*client, cluster, budget_, {begin, add, [&](sources::Coverage coverage) {
                                                    ++topics;
                                                    sink.finish(std::move(coverage));
                                                  }});
  if (saved) {
    saved->finish();
  }
  return client->remarks();
}

}  // namespace keyroute::cli
