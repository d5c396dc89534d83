#include "cli/support/source_input.hpp"

#include <algorithm>
#include <exception>
#include <filesystem>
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

bool isWanted(const TopicSink& sink, std::string_view topic, bool isAllThereIs) {
  return (isAllThereIs || !sources::isInternalTopic(topic) || std::ranges::count(sink.named, topic) > 0) &&
         (!sink.wants || sink.wants(topic));
}

/// `payments` for `dumps/payments.kcat.tsv.gz`.
std::string topicOfFile(const std::string& path) {
  const std::set<std::string> endings = {".gz", ".tsv", ".csv", ".txt", ".json", ".jsonl", ".ndjson", ".kcat", ".dump"};
  std::filesystem::path name = std::filesystem::path(native::inputName(path)).filename();
  while (endings.contains(lowerCase(name.extension().string()))) {
    name = name.stem();
  }
  return name.string();
}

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
      if (isWanted(sink_, topic, false)) {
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
      if (isWanted(sink_, name, true)) {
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
    if (wanted.empty()) {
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
      if (isWanted(sink_, name, found_.topics.size() == 1)) {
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

}  // namespace

CLI::Option* SourceInput::addTo(CLI::App& app, const std::string& pathName) {
  CLI::Option* const paths = app.add_option(
      pathName, paths_, "Dumps or lists of keys, plain or gzip; a broker's .log files or folders; - is standard input");
  dumps_.addTo(app);
  return paths;
}

std::string SourceInput::name() const {
  const std::string first = paths_.empty() ? "" : native::inputName(paths_.front());
  return paths_.size() > 1 ? fmt::format("{} and {} more", first, paths_.size() - 1) : first;
}

Findings SourceInput::read(const TopicSink& sink) const {
  if (!isGiven()) {
    throw Failure("name a dump, a broker's folder, or a cluster with -b");
  }
  return FileReading(native::findSources(paths_), dumps_, sink).run();
}

SourceInput::OneTopic SourceInput::readOne(const std::string& topic, const dump::Sink& sink) const {
  OneTopic read;
  std::string chosen = topic;
  std::set<std::string> others;
  const auto wants = [&](std::string_view candidate) {
    chosen = chosen.empty() ? candidate : chosen;
    if (candidate != chosen) {
      others.emplace(candidate);
    }
    return candidate == chosen;
  };
  TopicSink topics{
      .wants = wants, .add = sink, .finish = [&](sources::Coverage coverage) { read.coverage = std::move(coverage); }};

  native::FoundSources found = native::findSources(paths_);
  if (found.topics.empty() && found.dumps.size() == 1) {
    read.summary = dumps_.readQuietly(found.dumps.front(), sink);
    return read;
  }
  if (found.dumps.empty() || (topic.empty() && !found.topics.empty())) {
    std::vector<std::string_view> names;
    std::ranges::transform(found.topics, std::back_inserter(names),
                           [](const auto& entry) -> std::string_view { return entry.first; });
    chosen = chooseOneTopic(name(), topic, names);
  }
  topics.named = {chosen};
  found.absentTopics.clear();
  const bool mayMix = !found.dumps.empty() && topic.empty();
  Findings remarks =
      FileReading(found, dumps_, topics, chosen.empty() ? topicOfFile(found.dumps.front()) : chosen).run();
  if (!read.coverage ||
      (mayMix && std::ranges::any_of(others, [](auto& other) { return !sources::isInternalTopic(other); }))) {
    others.insert(read.coverage ? chosen : *others.begin());
    chooseOneTopic(name(), topic, {others.begin(), others.end()});
  }

  const sources::Coverage& coverage = read.coverage.value();
  if (coverage.summary.records == 0 && coverage.extent() == sources::Extent::Sample) {
    throw Failure(fmt::format("no record of {} could be read: {}", inQuotes(chosen),
                              (coverage.isIncomplete() ? coverage.faults : coverage.omissions).text()));
  }
  read.summary = coverage.summary;
  std::ranges::move(sources::findings(coverage), std::back_inserter(read.summary.remarks));
  std::ranges::move(remarks, std::back_inserter(read.summary.remarks));
  return read;
}

}  // namespace keyroute::cli
