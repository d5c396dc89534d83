#pragma once

#include <array>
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

/// What was found but is not listed, since a link has no room for it. None of it is worse than what is listed first.
struct Unlisted {
  std::array<std::uint64_t, 4> topics{};  ///< By `Grade`.
  std::uint64_t records = 0;
  std::uint64_t partialTopics = 0;
  std::uint64_t findings = 0;  ///< Shared ones, and sound joins.
  std::uint64_t unevenGroups = 0;
};

struct Report {
  std::vector<Topic> topics;            ///< Worst first.
  std::vector<SharedFinding> findings;  ///< Likewise.
  std::vector<std::string> soundJoins;  ///< A sentence for each declared join that holds.
  std::uint64_t groups = 0;             ///< Consumer groups that were looked at.
  Unlisted unlisted;

  [[nodiscard]] Grade worst() const;
  /// Null if it is not listed.
  [[nodiscard]] const Topic* findTopic(std::string_view name) const;
  /// The unlisted ones too.
  [[nodiscard]] std::uint64_t topicsWith(Grade grade) const;
  /// How many groups have a listed warning.
  [[nodiscard]] std::uint64_t unevenGroups() const;
};

[[nodiscard]] Grade gradeOf(Severity severity);
/// `ok`, `note`, `warning` or `error`.
[[nodiscard]] std::string_view gradeName(Grade grade);

/// `9 topics and 8,935 records: 4 with errors, 1 with warnings and 4 ok.`
[[nodiscard]] std::string headline(const Report& report);

/// `A link has room for only the worst 40 of 1,000 topics.` Empty if nothing is unlisted.
[[nodiscard]] std::string describeUnlisted(const Report& report);

/// What `audit --json` prints. `saved.hpp` reads it back.
[[nodiscard]] Json toJson(const Report& report);

}  // namespace keyroute::audit
