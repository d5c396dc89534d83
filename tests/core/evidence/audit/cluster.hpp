#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/evidence/audit/audit.hpp>

namespace keyroute::test {

/// A producer, and the labels on its records.
struct Service {
  std::string_view client = "kafka-java";
  std::vector<dump::Header> headers;
  std::optional<std::int64_t> id;
  std::uint32_t partitions = 6;

  [[nodiscard]] std::uint32_t partitionOf(std::string_view key) const {
    return *partition::place(*partition::findPartitioner(client).value(), key, partitions).partition();
  }
};

/// Made-up topics whose truth the test knows. Each record comes a millisecond after the one before.
class Cluster {
 public:
  explicit Cluster(audit::Options options = {}) : options(options), audit_(std::move(options)) {}

  static std::string key(int index) { return fmt::format("user-{}", index * 7919); }

  void put(dump::Record record) {
    record.topic = record.topic.empty() ? std::string_view(topic) : record.topic;
    record.timeMs = record.timeMs.value_or(++nowMs);
    record.offset = record.offset.value_or(++offset_);
    coverage(std::string(record.topic));
    audit_.add({&record, 1});
  }
  void send(const Service& service, std::string_view key, bool tombstone = false) {
    put({.key = key,
         .partition = service.partitionOf(key),
         .tombstone = tombstone,
         .producerId = service.id,
         .headers = service.headers});
  }
  /// The services take turns over the keys, so that none seems to have replaced another.
  void sendKeys(const std::vector<Service>& services, int keys, int first = 0) {
    for (int index = first; index < first + keys; ++index) {
      for (const Service& service : services) {
        send(service, key(index));
      }
    }
  }

  /// Whole, and of six partitions, unless the test says otherwise.
  sources::Coverage& coverage(const std::string& name) {
    return topics_.try_emplace(name, sources::Coverage{.topic = name, .partitionCount = 6}).first->second;
  }

  audit::Report finish() {
    for (auto& [name, coverage] : topics_) {
      audit_.close(coverage);
    }
    return audit_.finish();
  }
  audit::Topic onlyTopic() { return finish().topics.at(0); }

  audit::Options options;
  std::string topic = "t";
  std::int64_t nowMs = 1'760'000'000'000;

 private:
  audit::Audit audit_;
  std::map<std::string, sources::Coverage> topics_;
  std::int64_t offset_ = 0;
};

/// Such as `header:source a! b c?`: a stray has an exclamation mark, and a writer that cannot be judged a question
/// mark.
inline std::string writersOf(const audit::Topic& topic) {
  std::vector<std::string> names;
  for (const analysis::Writer& writer : topic.analysis.attribution.writers) {
    names.push_back(writer.name.value_or("-") + (writer.stray == true ? "!" : "") + (writer.stray ? "" : "?"));
  }
  std::ranges::sort(names);
  std::string text = labelName(topic.analysis.attribution.by);
  for (const std::string& name : names) {
    text += " " + name;
  }
  return text;
}

inline bool hasCode(const audit::Topic& topic, std::string_view code) {
  return std::ranges::count(topic.findings, code, &Finding::code) > 0;
}

}  // namespace keyroute::test
