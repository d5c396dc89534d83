#include "cli/support/source_input.hpp"

#include <algorithm>
#include <exception>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/logs/topic_reader.hpp>

#include "cli/support/command.hpp"
#include "cli/support/progress.hpp"
#include "native/files.hpp"
#include "native/log_folders.hpp"

namespace keyroute::cli {
namespace {

/// One pass over the dumps and the log segments that some paths hold.
class FileReading {
 public:
  /// Records that name no topic belong to `unnamed`, or else to one named after their file.
  FileReading(const native::FoundSources& found, const DumpInput& dumps, const TopicSink& sink,
              std::string unnamed = {})
      : found_(found), dumps_(dumps), sink_(sink), unnamed_(std::move(unnamed)) {}

  Findings run() {
    for (const std::string& path : found_.dumps) {
      readDump(path, &path == &found_.dumps.back());
    }
    ledger_.finishOthers([&](const std::string& topic) { return found_.topics.contains(topic); });
    readLogs();
    Findings remarks = found_.remarks;
    sources::Reasons absent;
    for (const std::string& topic : found_.absentTopics) {
      if (sink_.takes(topic, false)) {
        absent.add(topic);
      }
    }
    if (!absent.empty()) {
      remarks.push_back({Severity::Note, "topics-elsewhere",
                         fmt::format("The cluster has {} with no partition in these folders: {}",
                                     counted(absent.count, "topic"), absent.text()),
                         "give the other brokers' data folders too"});
    }
    return remarks;
  }

 private:
  /// A dump among other sources that cannot be read makes its topics incomplete, and the rest goes on.
  void readDump(const std::string& path, bool isLastDump) {
    std::string ownName = unnamed_.empty() ? topicOfFile(path) : unnamed_;
    if (unnamed_.empty() && fileTopics_.contains(ownName)) {  // Two files of one name need not be of one topic.
      ownName = path;
    }
    std::map<std::string, bool, std::less<>> wanted;
    const auto admit = [&](std::string_view topic) {
      if (const auto known = wanted.find(topic); known != wanted.end()) {
        return known->second;
      }
      if (wanted.size() == limits::kDumpTopics) {
        throw Failure(fmt::format("{}: there are more than {}", path, counted(limits::kDumpTopics, "topic")));
      }
      const std::string name(topic);
      if (sink_.takes(name, true)) {
        ledger_.open(known(name), isLastDump && !found_.topics.contains(name));
        return wanted[name] = true;
      }
      return wanted[name] = false;
    };
    dump::Summary summary;
    std::string fault;
    bool inSink = false;
    try {
      summary = dumps_.readQuietly(path, [&](std::span<const dump::Record> records) {
        inSink = true;
        splitByTopic(records, ownName, admit);
        inSink = false;
      });
    } catch (const std::runtime_error& error) {
      if (inSink || (found_.dumps.size() == 1 && found_.topics.empty())) {
        throw;
      }
      fault = error.what();
    }
    if (wanted.empty() && !DumpInput::wasTable(summary)) {
      admit(ownName);
    }
    for (const auto& [topic, isRead] : wanted) {
      if (isRead) {
        ledger_.closeDump(topic, summary, fault);
      }
    }
  }

  void splitByTopic(std::span<const dump::Record> records, const std::string& ownName,
                    const std::function<bool(std::string_view)>& admit) {
    while (!records.empty()) {
      const std::string_view topic = records.front().topic;
      const auto other =
          std::ranges::find_if(records, [&](const dump::Record& record) { return record.topic != topic; });
      std::span<const dump::Record> run(records.begin(), other);
      records = records.subspan(run.size());
      if (topic.empty()) {
        fileTopics_.insert(ownName);
        renamed_.assign(run.begin(), run.end());
        for (dump::Record& record : renamed_) {
          record.topic = ownName;
        }
        run = renamed_;
      }
      if (admit(run.front().topic)) {
        ledger_.add(run);
      }
    }
  }

  [[nodiscard]] sources::Coverage known(const std::string& topic) const {
    const auto stored = found_.topics.find(topic);
    if (stored == found_.topics.end()) {
      return {.topic = topic, .fromDumpsOnly = true};
    }
    return {
        .topic = topic, .partitionCount = stored->second.partitionCount, .cleanupPolicy = stored->second.cleanupPolicy};
  }

  void readLogs() {
    std::vector<std::string> chosen;
    for (const auto& [name, topic] : found_.topics) {
      if (sink_.takes(name, found_.topics.size() == 1)) {
        chosen.push_back(name);
      }
    }
    // The core is built without exceptions, so one from the sink stops the reads and waits until the reader returns.
    std::exception_ptr thrown;
    logs::TopicReader reader([&thrown, files = native::segmentFiles()](const auto&... request) {
      return thrown ? fail("stopped") : files(request...);
    });
    Progress progress;
    std::uint64_t records = 0;
    for (std::size_t done = 0; done < chosen.size(); ++done) {
      const std::string& name = chosen[done];
      ledger_.open(known(name), true);
      sources::Coverage coverage = reader.read(name, found_.topics.at(name), [&](std::span<const dump::Record> batch) {
        try {
          ledger_.add(batch);
          records += batch.size();
          progress.showTopics(done, chosen.size(), records);
        } catch (...) {
          thrown = std::current_exception();
        }
      });
      if (thrown) {
        std::rethrow_exception(thrown);
      }
      ledger_.finish(std::move(coverage));
    }
    ledger_.finishOthers([](const std::string&) { return false; });
  }

  const native::FoundSources& found_;
  const DumpInput& dumps_;
  const TopicSink& sink_;
  std::string unnamed_;
  TopicLedger ledger_{sink_};
  std::set<std::string> fileTopics_;
  std::vector<dump::Record> renamed_;
};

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
  const std::string list =
      fmt::format("{}{}", fmt::join(std::span(topics).first(std::min(topics.size(), kListedTopics)), ", "),
                  topics.size() > kListedTopics ? " and more" : "");
  if (asked.empty()) {
    throw Failure(fmt::format("{}: there are {}. Choose one with --topic, or give them all to `keyroute audit`: {}",
                              place, counted(topics.size(), "topic"), list));
  }
  throw Failure(
      fmt::format("{}: there is no topic {}; {}", place, inQuotes(asked), suggester.question("it has " + list)));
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
    if (coverage_->summary.records == 0 && coverage_->extent() == sources::Extent::Sample) {
      throw Failure(fmt::format("no record of {} could be read: {}", inQuotes(chosen_),
                                (coverage_->isIncomplete() ? coverage_->faults : coverage_->omissions).text()));
    }
    dump::Summary summary = coverage_->summary;
    std::ranges::move(sources::findings(*coverage_), std::back_inserter(summary.remarks));
    std::ranges::move(remarks, std::back_inserter(summary.remarks));
    return {std::move(summary), std::move(coverage_)};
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
  CLI::Option* const paths = app.add_option(
      pathName, paths_, "Dumps or lists of keys, plain or gzip; a broker's .log files or folders; - is standard input");
  dumps_.addTo(app);
  cluster_.addTo(app);
  return paths;
}

std::string SourceInput::name() const {
  if (cluster_.connection().isGiven()) {
    return cluster_.connection().name();
  }
  const std::string first = paths_.empty() ? "" : native::inputName(paths_.front());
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

Findings SourceInput::read(const TopicSink& sink) const { return isLive() ? cluster_.read(sink) : readFiles(sink); }

Findings SourceInput::readFiles(const TopicSink& sink) const {
  return FileReading(native::findSources(paths_), dumps_, sink).run();
}

SourceInput::OneTopic SourceInput::readOne(const std::string& topic, const dump::Sink& sink) const {
  OneTopicSink one(name(), topic, sink);
  if (isLive()) {
    return one.result(
        cluster_.read(one.sink(), [&](std::vector<std::string_view> names) { one.choose(std::move(names)); }));
  }
  native::FoundSources found = native::findSources(paths_);
  if (found.topics.empty() && found.dumps.size() == 1) {
    return {dumps_.readQuietly(found.dumps.front(), sink)};
  }
  if (found.dumps.empty() || (topic.empty() && !found.topics.empty())) {
    std::vector<std::string_view> names;
    for (const auto& entry : found.topics) {
      names.emplace_back(entry.first);
    }
    one.choose(std::move(names));
  }
  found.absentTopics.clear();
  const std::string unnamed = one.chosen().empty() ? topicOfFile(found.dumps.front()) : one.chosen();
  Findings remarks = FileReading(found, dumps_, one.sink(), unnamed).run();
  return one.wasOfferedAny() ? one.result(std::move(remarks)) : OneTopic();  // Else there were only tables.
}

}  // namespace keyroute::cli
