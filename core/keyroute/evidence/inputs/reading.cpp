#include <keyroute/evidence/inputs/reading.hpp>

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/inputs/dump_file.hpp>
#include <keyroute/evidence/logs/topic_reader.hpp>

namespace keyroute::inputs {
namespace {

class FileReading {
 public:
  FileReading(const Found& found, const Access& access, const sources::TopicSink& sink, const std::string& unnamed)
      : found_(found), access_(access), sink_(sink), unnamed_(unnamed) {}

  Result<Findings> run() {
    for (const std::string& path : found_.dumps) {
      KEYROUTE_RETURN_IF_ERROR(readDump(path, &path == &found_.dumps.back()));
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
  Result<void> readDump(const std::string& path, bool isLastDump) {
    std::string ownName = unnamed_.empty() ? topicOfFile(path) : unnamed_;
    if (unnamed_.empty() && fileTopics_.contains(ownName)) {  // Two files of one name need not be of one topic.
      ownName = path;
    }
    std::map<std::string, bool, std::less<>> wanted;
    bool hasTooMany = false;
    const auto admit = [&](std::string_view topic) {
      if (const auto known = wanted.find(topic); known != wanted.end()) {
        return known->second;
      }
      if (wanted.size() == limits::kDumpTopics) {
        hasTooMany = true;
        return false;
      }
      const std::string name(topic);
      if (sink_.takes(name, true)) {
        ledger_.open(known(name), isLastDump && !found_.topics.contains(name));
        return wanted[name] = true;
      }
      return wanted[name] = false;
    };
    const Result<dump::Summary> read =
        access_.readDump(path, [&](std::span<const dump::Record> records) { splitByTopic(records, ownName, admit); });
    if (hasTooMany) {
      return fail(fmt::format("{}: there are more than {}", path, counted(limits::kDumpTopics, "topic")));
    }
    if (!read && found_.dumps.size() == 1 && found_.topics.empty()) {
      return fail(read.error().message);
    }
    const dump::Summary summary = read.value_or(dump::Summary());
    if (wanted.empty() && summary.source != kTableSource) {
      admit(ownName);
    }
    for (const auto& [topic, isRead] : wanted) {
      if (isRead) {
        ledger_.closeDump(topic, summary, read ? "" : read.error().message);
      }
    }
    return {};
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
      return {.topic = topic, .cleanupPolicy = found_.defaultCleanupPolicy, .fromDumpsOnly = true};
    }
    return {
        .topic = topic, .partitionCount = stored->second.partitionCount, .cleanupPolicy = stored->second.cleanupPolicy};
  }

  void readLogs() {
    std::vector<std::string> chosen;
    std::vector<std::string> apart;
    for (const auto& [name, topic] : found_.topics) {
      if (sink_.takes(name, found_.topics.size() == 1)) {
        (access_.readApart && !ledger_.isOpen(name) ? apart : chosen).push_back(name);
      }
    }
    logs::TopicReader reader(access_.readSegment);
    std::uint64_t records = 0;
    for (std::size_t done = 0; done < chosen.size(); ++done) {
      const std::string& name = chosen[done];
      ledger_.open(known(name), true);
      ledger_.finish(reader.read(name, found_.topics.at(name), [&](std::span<const dump::Record> batch) {
        ledger_.add(batch);
        records += batch.size();
        if (access_.showLogProgress) {
          access_.showLogProgress(done, chosen.size(), records);
        }
      }));
    }
    ledger_.finishOthers([](const std::string&) { return false; });
    if (!apart.empty()) {
      access_.readApart(std::move(apart));
    }
  }

  const Found& found_;
  const Access& access_;
  const sources::TopicSink& sink_;
  const std::string& unnamed_;
  sources::TopicLedger ledger_{sink_};
  std::set<std::string> fileTopics_;
  std::vector<dump::Record> renamed_;
};

}  // namespace

Result<Findings> readAll(const Found& found, const Access& access, const sources::TopicSink& sink,
                         const std::string& unnamed) {
  return FileReading(found, access, sink, unnamed).run();
}

}  // namespace keyroute::inputs
