#include "cli/support/source_input.hpp"

#include <algorithm>
#include <exception>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/inputs/dump_file.hpp>

#include "cli/support/command.hpp"
#include "cli/support/progress.hpp"
#include "native/files.hpp"
#include "native/log_folders.hpp"
#include "native/parallel_topics.hpp"

namespace keyroute::cli {
namespace {

Findings readFound(const inputs::Found& found, const DumpInput& dumps, TopicSink sink, const std::string& unnamed,
                   const sources::StartTask& tasks = {},
                   const std::function<void(const sources::Coverage&)>& onTask = {}) {
  PendingException thrown;
  sink.add = thrown.guard(sink.add);
  sink.finish = thrown.guard(sink.finish);
  std::optional<Progress> progress;
  const auto showProgress = [&](auto... figures) {
    (progress ? *progress : progress.emplace()).showTopics(figures...);
  };
  inputs::Access access{[&](const std::string& path, const dump::Sink& add) -> Result<dump::Summary> {
                          try {
                            return thrown ? dump::Summary() : dumps.readQuietly(path, add);
                          } catch (const std::runtime_error& error) {
                            return fail(error.what());
                          }
                        },
                        [&thrown, files = native::segmentFiles()](const auto&... request) {
                          return thrown ? fail("stopped") : files(request...);
                        },
                        showProgress};
  std::vector<std::string> apart;
  if (tasks) {
    access.readApart = [&](std::vector<std::string> topics) { apart = std::move(topics); };
  }
  Result<Findings> remarks = inputs::readAll(found, access, sink, unnamed);
  thrown.rethrow();
  native::readTopicsInParallel(found, std::move(apart), tasks, {onTask, showProgress});
  return orFail(std::move(remarks));
}

/// The topic that was asked for, or else the only one that is not Kafka's own.
std::string chooseOneTopic(const std::string& place, const std::string& asked, std::vector<std::string_view> topics) {
  constexpr std::size_t kListedTopics = 20;
  if (std::ranges::count(topics, asked) > 0) {
    return asked;
  }
  if (topics.size() > 1) {
    std::erase_if(topics, sources::isInternalTopic);
  }
  if (topics.empty()) {
    throw Failure(place + ": there is no topic" + (asked.empty() ? "" : " " + inQuotes(asked)));
  }
  if (asked.empty() && topics.size() == 1) {
    return std::string(topics.front());
  }
  Suggester suggester(asked);
  std::ranges::for_each(topics, [&](std::string_view topic) { suggester.consider(topic); });
  const std::string list = fmt::format("{}{}", fmt::join(firstFew(topics, kListedTopics), ", "),
                                       topics.size() > kListedTopics ? " and more" : "");
  if (asked.empty()) {
    throw Failure(fmt::format("{}: there are {}. Choose one with --topic, or give them all to `keyroute audit`: {}",
                              place, counted(topics.size(), "topic"), list));
  }
  throw Failure(
      fmt::format("{}: there is no topic {}; {}", place, inQuotes(asked), suggester.question("it has " + list)));
}

SourceInput::OneTopic withCoverage(sources::Coverage coverage, Findings remarks) {
  if (coverage.summary.records == 0 && coverage.extent() == sources::Extent::Sample) {
    throw Failure(fmt::format("no record of {} could be read: {}", inQuotes(coverage.topic),
                              (coverage.isIncomplete() ? coverage.faults : coverage.omissions).text()));
  }
  dump::Summary summary = coverage.summary;
  std::ranges::move(remarks, std::back_inserter(summary.remarks));
  return {std::move(summary), std::move(coverage)};
}

/// Takes one topic out of several sources: the one asked for, else the one chosen, else the first that comes.
class OneTopicSink {
 public:
  OneTopicSink(std::string place, const std::string& asked, const dump::Sink& add)
      : place_(std::move(place)), asked_(asked), chosen_(asked) {
    sink_.wants = [this](std::string_view topic) {
      chosen_ = chosen_.empty() ? topic : chosen_;
      offered_.emplace(topic);
      return topic == chosen_;
    };
    sink_.named = {asked};
    sink_.add = add;
    sink_.finish = [this](sources::Coverage coverage) { coverage_ = std::move(coverage); };
  }

  [[nodiscard]] const TopicSink& sink() const { return sink_; }
  [[nodiscard]] const std::string& chosen() const { return chosen_; }
  [[nodiscard]] bool wasOfferedAny() const { return !offered_.empty(); }
  void choose(std::vector<std::string_view> topics) { chosen_ = chooseOneTopic(place_, asked_, std::move(topics)); }

  SourceInput::OneTopic result(Findings remarks) {
    choose({offered_.begin(), offered_.end()});  // A dump's topics are known only now.
    if (!coverage_) {
      throw Failure(fmt::format("{}: name {} with --topic to read it", place_, inQuotes(chosen_)));
    }
    return withCoverage(std::move(*coverage_), std::move(remarks));
  }

 private:
  std::string place_;
  std::string asked_;
  std::string chosen_;
  std::set<std::string> offered_;
  std::optional<sources::Coverage> coverage_;
  TopicSink sink_;
};

}  // namespace

CLI::Option* SourceInput::addTo(CLI::App& app, const std::string& pathName) {
  CLI::Option* const paths = app.add_option(pathName, paths_,
                                            "Dumps or lists of keys, plain or gzip; a broker's .log files or folders; "
                                            "Pulsar's admin URL; - is standard input");
  dumps_.addTo(app);
  cluster_.addTo(app);
  pulsar_.addTo(app);
  app.add_option("--default-cleanup-policy", defaultCleanupPolicy_,
                 "For files: the brokers' static log.cleanup.policy, which their data folders do not hold")
      ->check(CLI::IsMember({"delete", "compact", "compact,delete", "delete,compact"}))
      ->type_name("POLICY");
  return paths;
}

std::string SourceInput::name() const {
  if (cluster_.connection().isGiven()) {
    return cluster_.connection().name();
  }
  if (std::ranges::any_of(paths_, isUrl)) {
    return "the admin URL";  // It may hold a password.
  }
  const std::string first = paths_.empty() ? "the admin URL" : native::inputName(paths_.front());
  return paths_.size() > 1 ? fmt::format("{} and {} more", first, paths_.size() - 1) : first;
}

bool SourceInput::isLive() const {
  if (!isGiven()) {
    throw Failure("name a dump, a broker's folder, or a cluster with -b");
  }
  if (cluster_.connection().isGiven() && !paths_.empty()) {
    throw Failure("give either files or a cluster, not both");
  }
  cluster_.refuseIfUnused();
  return paths_.empty();
}

bool SourceInput::isPulsar() const {
  const bool hasUrl = std::ranges::any_of(paths_, isUrl);
  if (hasUrl && (paths_.size() > 1 || cluster_.connection().isGiven() || cluster_.saves())) {
    throw Failure("give Pulsar's admin URL alone, without files, -b or --save");
  }
  return hasUrl;
}

Findings SourceInput::read(const TopicSink& sink, const sources::StartTask& tasks) const {
  bool readAny = false;
  sources::Reasons faults;
  const auto watch = [&](const sources::Coverage& coverage) {
    readAny = readAny || coverage.summary.records > 0 || !coverage.isIncomplete();
    faults.add(coverage.faults);
  };
  TopicSink watched = sink;
  watched.finish = [&](sources::Coverage coverage) {
    watch(coverage);
    sink.finish(std::move(coverage));
  };
  const auto readKafka = [&] {
    return isLive() ? cluster_.read(watched) : readFound(findFiles(), dumps_, watched, {}, tasks, watch);
  };
  Findings remarks = isPulsar() ? pulsar_.read(paths_.front(), {}, cluster_.budget(), watched) : readKafka();
  if (!readAny && !faults.empty()) {
    throw Failure(fmt::format("{}: no record could be read: {}", name(), faults.text()));
  }
  return remarks;
}

bool SourceInput::takePulsarStats(const std::string& topic, tables::Snapshot& snapshot) {
  const auto url = std::ranges::find_if(paths_, isUrl);
  if (url == paths_.end()) {
    return false;
  }
  pulsar_.readStats(*url, topic, snapshot);
  paths_.erase(url);
  return true;
}

Findings SourceInput::readFiles(const TopicSink& sink) const {
  inputs::Found found = findFiles();
  std::ranges::rotate(found.dumps, found.dumps.end() - found.tables);  // Tables tell a sink which records it needs.
  return readFound(found, dumps_, sink, {});
}

inputs::Found SourceInput::findFiles() const {
  inputs::Found found = orFail(native::findSources(paths_));
  found.defaultCleanupPolicy = defaultCleanupPolicy_;
  for (auto& [name, topic] : found.topics) {
    topic.cleanupPolicy = topic.cleanupPolicy ? topic.cleanupPolicy : defaultCleanupPolicy_;
  }
  return found;
}

SourceInput::OneTopic SourceInput::readOne(const std::string& topic, const dump::Sink& sink) const {
  if (isPulsar()) {
    std::optional<sources::Coverage> sampled;
    // The caller knows the topic by the name that it asked for, which may be short.
    const auto add = [&](std::span<const dump::Record> records) {
      std::vector<dump::Record> renamed(records.begin(), records.end());
      for (dump::Record& record : renamed) {
        record.topic = topic.empty() ? record.topic : std::string_view(topic);
      }
      sink(renamed);
    };
    Findings remarks =
        pulsar_.read(paths_.front(), topic, cluster_.budget(),
                     {.add = add, .finish = [&](sources::Coverage coverage) { sampled = std::move(coverage); }});
    if (!sampled) {
      throw Failure("the topic is not partitioned, and so cannot misplace a key");
    }
    return withCoverage(std::move(*sampled), std::move(remarks));
  }
  OneTopicSink one(name(), topic, sink);
  if (isLive()) {
    return one.result(
        cluster_.read(one.sink(), [&](std::vector<std::string_view> names) { one.choose(std::move(names)); }));
  }
  inputs::Found found = findFiles();
  if (found.topics.empty() && found.dumps.size() == 1) {
    OneTopic read{dumps_.readQuietly(found.dumps.front(), sink)};
    const auto omission = read.summary.omissions.find(topic.empty() ? read.summary.topic : topic);
    if (omission != read.summary.omissions.end()) {
      read.coverage = {.topic = omission->first, .fromDumpsOnly = true, .omissions = {{omission->second}, 1}};
    }
    return read;
  }
  if (found.dumps.empty() || (topic.empty() && !found.topics.empty())) {
    one.choose(collect(found.topics, [](const auto& entry) { return std::string_view(entry.first); }));
  }
  found.absentTopics.clear();
  const std::string unnamed = one.chosen().empty() ? inputs::topicOfFile(found.dumps.front()) : one.chosen();
  Findings remarks = readFound(found, dumps_, one.sink(), unnamed);
  return one.wasOfferedAny() ? one.result(std::move(remarks)) : OneTopic();  // Else there were only tables.
}

}  // namespace keyroute::cli
