#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/json/fwd.hpp>
#include <keyroute/evidence/analysis/report.hpp>
#include <keyroute/evidence/sources/coverage.hpp>

/// What an audit of many topics found, as plain data, with its sentences and its JSON.
namespace keyroute::audit {

enum class Grade : std::uint8_t { Ok, Note, Warning, Error };

struct Topic {
  Grade grade = Grade::Ok;
  std::string summary;  ///< One line.
  analysis::Report analysis;
  sources::Coverage coverage;
  Findings findings;  ///< The analysis's, the coverage's and the routing file's. Worst first.

  [[nodiscard]] const std::string& name() const { return coverage.topic; }
};

struct JoinFigures {
  std::uint64_t sharedKeys = 0;
  std::uint64_t keysApart = 0;
  bool estimated = false;
};

/// A finding about several topics, or about none in particular.
struct SharedFinding {
  Finding finding;
  std::vector<std::string> topics;
  std::optional<JoinFigures> join;
  std::optional<std::string> group;  ///< The consumer group that it is about.
};

struct Report {
  std::vector<Topic> topics;            ///< Worst first.
  std::vector<SharedFinding> findings;  ///< Likewise.
  std::vector<std::string> soundJoins;  ///< A sentence for each declared join that holds.
  std::uint64_t groups = 0;             ///< Consumer groups that were looked at.

  [[nodiscard]] Grade worst() const;
};

[[nodiscard]] Grade gradeOf(Severity severity);
/// `ok`, `note`, `warning` or `error`.
[[nodiscard]] std::string_view gradeName(Grade grade);

/// `9 topics and 8,935 records: 4 with errors, 1 with warnings and 4 ok.`
[[nodiscard]] std::string headline(const Report& report);

/// What `audit --json` prints.
[[nodiscard]] Json toJson(const Report& report);

}  // namespace keyroute::audit
