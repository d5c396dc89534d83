#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/clients/roles/topic_role.hpp>
#include <keyroute/evidence/analysis/key_sketch.hpp>
#include <keyroute/evidence/analysis/report.hpp>
#include <keyroute/evidence/count/key_search.hpp>
#include <keyroute/evidence/findings/finding.hpp>
#include <keyroute/evidence/sources/coverage.hpp>

/// What an audit of many topics found, as plain data.
namespace keyroute::audit {

enum class Grade : std::uint8_t { Ok, Note, Warning, Error };

struct Topic {
  Grade grade = Grade::Ok;
  std::string summary;  ///< One line, which is worded with the findings.
  analysis::Report analysis;
  sources::Coverage coverage;
  TypedFindings findings;  ///< Worst first.
  std::optional<roles::Kind> role;
  /// Where the keys are that the user's own records say are deleted. Unset if they named none, and never saved.
  std::optional<std::vector<search::Place>> erased;
  std::uint64_t erasedKeys = 0;  ///< How many they named.
  /// Kept only by a shard, so that its topics can still be compared with those of the others.
  std::optional<analysis::KeySketch> sketch;

  [[nodiscard]] const std::string& name() const { return coverage.topic; }
  [[nodiscard]] bool has(Case what) const;
};

struct JoinFigures {
  std::uint64_t sharedKeys = 0;
  std::uint64_t keysApart = 0;
  bool estimated = false;
};

/// A finding about several topics, or about none in particular.
struct SharedFinding {
  TypedFinding finding;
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

/// One of so many disjoint sets of topics.
struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
};

/// A warning or an error of the baseline that is gone.
struct Mended {
  std::string subject;  ///< Its topic or topics, or its group.
  std::string code;
};

struct Report {
  std::vector<Topic> topics;            ///< Worst first.
  std::vector<SharedFinding> findings;  ///< Likewise.
  std::vector<std::string> soundJoins;  ///< A sentence for each declared join that holds.
  std::uint64_t groups = 0;             ///< Consumer groups that were looked at.
  Unlisted unlisted;
  std::optional<Shard> shard;
  std::optional<std::vector<Mended>> mended;  ///< Set when it was compared with a baseline.

  /// Known findings do not count.
  [[nodiscard]] Grade worst() const;
  /// Null if it is not listed.
  [[nodiscard]] const Topic* findTopic(std::string_view name) const;
  /// The unlisted ones too.
  [[nodiscard]] std::uint64_t topicsWith(Grade grade) const;
  /// How many groups have a listed warning.
  [[nodiscard]] std::uint64_t unevenGroups() const;
  /// Raises each topic to the grade of its findings and its joins, and puts the worst first.
  void rank();
};

[[nodiscard]] Grade gradeOf(Severity severity);
/// `ok`, `note`, `warning` or `error`.
[[nodiscard]] std::string_view gradeName(Grade grade);

/// True for a finding that counts towards the grade of the topics that it names.
[[nodiscard]] bool isAboutJoin(const SharedFinding& shared);

/// The count that the cluster gave or a hash proves.
[[nodiscard]] std::optional<std::uint32_t> provenCount(const Topic& topic);
[[nodiscard]] bool countsDiffer(const Topic& one, const Topic& other);
[[nodiscard]] bool hashesDiffer(const Topic& one, const Topic& other);

/// Marks each finding as new, worse or known, and lists what was mended. The baseline's findings on topics that were
/// not read this time are neither.
void compareWithBaseline(Report& report, const Report& baseline);

}  // namespace keyroute::audit
