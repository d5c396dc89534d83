#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

/// The strays that one worker has seen lately.
class Strays {
 public:
  struct Stray {
    Evidence evidence;
    std::optional<Diagnosis> diagnosis;
    StrayReport unlogged;
    StrayReport unreported;
    std::uint64_t lastSeenMs = 0;
    std::uint64_t logAtMs = 0;
    bool loggedDiagnosis = false;

    void add(std::uint64_t misplaced, std::uint64_t refused);
  };

  /// Null when there are too many.
  [[nodiscard]] Stray* note(std::string_view topic, std::string_view client, Expectation expected, std::uint64_t nowMs);

  /// For each stray, a line as soon as its cause is known, and then one a minute. At most ten a second in all.
  [[nodiscard]] std::vector<std::string> takeLogLines(std::uint64_t nowMs);
  /// What they did since the last call.
  [[nodiscard]] std::vector<StrayReport> takeReports();

 private:
  std::map<std::pair<std::string, std::string>, Stray> strays_;
  std::uint64_t nextLogMs_ = 0;
};

}  // namespace keyroute::kafka
