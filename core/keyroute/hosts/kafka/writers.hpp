#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/hosts/kafka/counts.hpp>
#include <keyroute/hosts/kafka/diagnosis.hpp>

namespace keyroute::kafka {

/// A client that misplaces the keys of a topic.
struct StrayReport {
  std::string topic;
  std::string client;
  std::uint64_t misplaced = 0;  ///< Records that reached the broker on the wrong partition.
  std::uint64_t refused = 0;    ///< Records of batches that did not.
  std::optional<Diagnosis> diagnosis;
};

/// One sentence, for a log or a status page.
[[nodiscard]] std::string describe(const StrayReport& stray);

/// What the routing file and the request say of one client's records for one topic.
struct Terms {
  std::string topic;  ///< Empty if the request has only an id, and that is unknown.
  std::string client;
  const partition::Partitioner* partitioner = nullptr;  ///< Null if it is to be learnt from the traffic.
  std::uint32_t declaredCount = 0;
  std::uint64_t graceMs = 0;
  bool byId = false;
  bool enforced = false;
  bool isStreams = false;

  friend bool operator==(const Terms&, const Terms&) = default;
};

/// One client on one topic. Where the broker cannot be asked, a key that is not where it was expected may show a resize
/// or a wrong guess at the topic's hash. So such records are counted only once more keys have told which it is.
class Writer {
 public:
  Writer(TopicCatalog& catalog, Counts& counts, std::uint64_t nowMs)
      : catalog_(catalog), counters_(counts), firstMs_(nowMs) {}

  /// Starts a request.
  void begin(const Terms& terms, std::uint64_t nowMs);
  [[nodiscard]] const Expectation& expected() const { return expected_; }
  /// The present count and those in their grace period. None if it is unknown.
  [[nodiscard]] const std::vector<std::uint32_t>& rightCounts() const { return counts_; }
  [[nodiscard]] bool isDescribed() const { return known_.partitions != 0; }

  void addUnexpected(std::string_view key, std::string_view hashedPart, std::uint32_t partition);
  /// It has seen enough keys, and takes no more.
  [[nodiscard]] bool knowsEnough() const { return evidence_.full(); }
  /// The cause of its unexpected keys, if that is known by now.
  const std::optional<Diagnosis>& diagnose();
  /// Ends a request, with its records that went to the broker.
  void end(std::uint64_t placed, std::uint64_t unexpected, std::uint64_t nowMs);
  void addRefused(std::uint64_t records);

 private:
  friend class Writers;

  void refresh(std::uint64_t nowMs);
  void forgetKeys();
  void settle(std::uint64_t nowMs);
  void shareHash(Hashing hashing, std::uint64_t nowMs);
  [[nodiscard]] bool mostlyAgrees() const;
  [[nodiscard]] bool isOpposed() const;
  /// What the waiting records count as. Nothing if they should wait longer.
  [[nodiscard]] std::optional<Outcome> verdict(std::uint64_t nowMs) const;
  /// Whether keys that fit the topic's hash under another count are at fault, and not the known count.
  [[nodiscard]] bool isCountCertain(const FittingCounts& fitting, bool overdue) const;
  void count(Outcome outcome);

  TopicCatalog& catalog_;
  Counts& counters_;
  Terms terms_;
  KnownTopic known_;
  std::uint64_t epoch_ = 0;  ///< The catalog's, when `known_` was read.
  Expectation expected_;
  std::vector<std::uint32_t> counts_;
  std::uint32_t toldCount_ = 0;  ///< By the broker, or else the file.
  Expectation shown_;            ///< By its own keys. It has a count only if that is higher.
  Evidence evidence_;
  std::optional<Diagnosis> diagnosis_;

  std::uint64_t waiting_ = 0;
  std::uint64_t agreed_ = 0;  ///< This and the next are of the records since the evidence began.
  std::uint64_t differed_ = 0;
  std::uint64_t unshared_ = 0;
  StrayReport unlogged_;
  StrayReport unreported_;
  bool loggedDiagnosis_ = false;

  std::uint64_t firstMs_;
  std::uint64_t lastMs_ = 0;
  std::uint64_t firstDifferedMs_ = 0;
  std::uint64_t lastDifferedMs_ = 0;
  std::uint64_t waitingSinceMs_ = 0;
  std::uint64_t shownMs_ = 0;
  std::uint64_t shareAtMs_ = 0;
  std::uint64_t logAtMs_ = 0;
};

/// The writers that one worker has seen lately.
class Writers {
 public:
  Writers(TopicCatalog& catalog, Counts& counts) : catalog_(catalog), counts_(counts) {}

  /// `topic` is as the request names it. It lives until the next `onTick`.
  [[nodiscard]] Writer& find(std::string_view topic, std::string_view client, std::uint64_t nowMs);

  /// Counts the records that need wait no longer, and returns lines for the log. Each stray gets one as soon as its
  /// cause is known, and then one a minute.
  [[nodiscard]] std::vector<std::string> onTick(std::uint64_t nowMs);
  /// What the strays did since the last call.
  [[nodiscard]] std::vector<StrayReport> takeReports();

 private:
  TopicCatalog& catalog_;
  Counts& counts_;
  std::map<std::string, Writer> writers_;
  std::string key_;
};

}  // namespace keyroute::kafka
