#include <keyroute/evidence/audit/detail/joins.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/wording.hpp>
#include <keyroute/evidence/audit/detail/grading.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::audit::detail {
namespace {

/// Two topics are taken to be related if they share this many keys, and this much of the smaller one's.
constexpr std::uint64_t kFewestSharedKeys = 10;
constexpr double kLeastOverlap = 0.2;
/// Fewer keys apart than this share are a stray writer's, and the topic's own findings name that.
constexpr double kLeastApart = 0.2;
/// A key that many topics hold pairs each with the first few only, which keeps the work linear.
constexpr std::size_t kPartnersOfKey = 4;

using TopicPair = std::pair<std::size_t, std::size_t>;

std::optional<std::uint32_t> provenCount(const Topic& topic) {
  if (topic.coverage.partitionCount || topic.analysis.producers.empty()) {
    return topic.coverage.partitionCount;
  }
  const bool isSure = topic.analysis.mainProducer().otherCounts.empty() && !topic.analysis.partitionsAreLowerBound;
  return isSure ? std::optional(topic.analysis.partitions) : std::nullopt;
}

bool countsDiffer(const Topic& one, const Topic& other) {
  return provenCount(one) && provenCount(other) && provenCount(one) != provenCount(other);
}

bool hashesAreKnown(const Topic& one, const Topic& other) {
  return !one.analysis.producers.empty() && !other.analysis.producers.empty();
}

bool hashesDiffer(const Topic& one, const Topic& other) {
  return hashesAreKnown(one, other) && !one.analysis.mainProducer().hashesLike(other.analysis.mainProducer());
}

std::string describePlacing(const Topic& topic) {
  const analysis::Report& report = topic.analysis;
  const std::string count = provenCount(topic) ? " on " + counted(*provenCount(topic), "partition") : "";
  if (report.producers.empty()) {
    return fmt::format("{} shows no known hash{}", inQuotes(topic.name()), count);
  }
  const bool isPlain = report.verdict == analysis::Verdict::OneProducer;
  return fmt::format("{} is placed{} as by {}{}", inQuotes(topic.name()), isPlain ? "" : " now, or mostly,",
                     analysis::shortName(report.mainProducer()), count);
}

class JoinComparison {
 public:
  JoinComparison(std::span<const analysis::KeySketch> sketches, Report& report) : sketches_(sketches), report_(report) {
    for (std::size_t i = 0; i < report.topics.size(); ++i) {
      byName_[report.topics[i].name()] = i;
    }
  }

  void checkDeclared(const JoinedTopics& join) {
    std::vector<std::size_t> found;
    for (const std::string& name : join) {
      if (const auto topic = byName_.find(name); topic != byName_.end()) {
        for (const std::size_t earlier : found) {
          checkDeclaredPair({earlier, topic->second});
        }
        found.push_back(topic->second);
      } else {
        reportUnknown(join, name);
      }
    }
  }

  void discover() {
    std::vector<std::pair<TopicPair, analysis::SharedKeys>> apart;
    for (const TopicPair& pair : likelyPairs()) {
      const analysis::SharedKeys keys = compare(sketches_[pair.first], sketches_[pair.second]);
      const auto shared = static_cast<double>(keys.shared);
      if (shared >= kLeastOverlap * static_cast<double>(keys.compared) &&
          static_cast<double>(keys.apart) >= kLeastApart * shared &&
          !checked_.contains(std::minmax(pair.first, pair.second))) {
        apart.emplace_back(pair, keys);
      }
    }
    std::ranges::stable_sort(apart, std::greater{}, [](const auto& each) { return figuresOf(each.second).keysApart; });
    for (std::size_t i = 0; i < apart.size(); ++i) {
      markTopics(apart[i].first, Grade::Note, "shares keys with {} but places them differently");
      if (i < limits::kJoinNotes) {
        reportApart(apart[i].first, apart[i].second, false);
      }
    }
    if (apart.size() > limits::kJoinNotes) {
      report_.findings.push_back({{Severity::Note, "joins-unlisted",
                                   fmt::format("{} more pairs of topics share keys and place them differently",
                                               withCommas(apart.size() - limits::kJoinNotes)),
                                   "name the joins that matter with --join"}});
    }
  }

 private:
  static JoinFigures figuresOf(const analysis::SharedKeys& keys) {
    const auto scaled = [&](std::uint64_t count) {
      return count == 0 ? 0 : static_cast<std::uint64_t>(std::llround(static_cast<double>(count) / keys.sampledShare));
    };
    return {scaled(keys.shared), scaled(keys.apart), keys.sampledShare < 1};
  }

  [[nodiscard]] std::vector<std::string> namesOf(TopicPair pair) const {
    return {report_.topics[pair.first].name(), report_.topics[pair.second].name()};
  }

  [[nodiscard]] std::string bothOf(TopicPair pair) const {
    return inQuotes(report_.topics[pair.first].name()) + " and " + inQuotes(report_.topics[pair.second].name());
  }

  void markTopics(TopicPair pair, Grade grade, fmt::format_string<std::string> clause) {
    raiseGrade(report_.topics[pair.first], grade, fmt::format(clause, inQuotes(report_.topics[pair.second].name())));
    raiseGrade(report_.topics[pair.second], grade, fmt::format(clause, inQuotes(report_.topics[pair.first].name())));
  }

  void reportUnknown(const JoinedTopics& join, const std::string& name) {
    Suggester suggester(name);
    for (const auto& [known, index] : byName_) {
      suggester.consider(known);
    }
    report_.findings.push_back(
        {{Severity::Warning, "join-unchecked", fmt::format("A join names {}, which was not found", inQuotes(name)),
          suggester.question()},
         join});
  }

  void reportApart(TopicPair pair, const analysis::SharedKeys& keys, bool declared) {
    const Topic& one = report_.topics[pair.first];
    const Topic& other = report_.topics[pair.second];
    const JoinFigures figures = figuresOf(keys);
    const std::string lead =
        keys.apart == 0
            ? fmt::format("{} are joined, but place keys differently", bothOf(pair))
            : fmt::format("{} share {}{}, and {} on different partitions, where {} join misses rows", bothOf(pair),
                          figures.estimated ? "about " : "", counted(figures.sharedKeys, "key"),
                          counted(figures.keysApart, "lies", "lie"), declared ? "their" : "a");
    std::vector<std::string> changes;
    if (countsDiffer(one, other)) {
      changes.emplace_back("one partition count");
    }
    if (changes.empty() || hashesDiffer(one, other)) {
      changes.emplace_back("one partitioner");
    }
    report_.findings.push_back(
        {{declared ? Severity::Error : Severity::Note, "not-co-partitioned",
          fmt::format("{}: {}, and {}", lead, describePlacing(one), describePlacing(other)),
          fmt::format("{}give both {}. Existing rows stay where they are, so they must be published again",
                      declared ? "" : "if they are joined, ", listInWords(changes))},
         namesOf(pair),
         figures});
  }

  void checkDeclaredPair(TopicPair pair) {
    if (!checked_.insert(std::minmax(pair.first, pair.second)).second) {
      return;
    }
    const Topic& one = report_.topics[pair.first];
    const Topic& other = report_.topics[pair.second];
    const analysis::SharedKeys keys = compare(sketches_[pair.first], sketches_[pair.second]);
    if (keys.apart > 0 || countsDiffer(one, other) || hashesDiffer(one, other)) {
      markTopics(pair, Grade::Error, "its join with {} misses rows");
      reportApart(pair, keys, true);
      return;
    }
    const auto isWhole = [](const Topic& topic) { return topic.coverage.extent() != sources::Extent::Sample; };
    const bool lacksKeys = keys.shared == 0 && keys.compared >= kFewestSharedKeys && isWhole(one) && isWhole(other);
    if (lacksKeys || (keys.shared < kFewestSharedKeys && !hashesAreKnown(one, other))) {
      markTopics(pair, Grade::Warning, "its join with {} is not confirmed");
      report_.findings.push_back(
          {{Severity::Warning, "join-unchecked",
            bothOf(pair) + (lacksKeys ? " are joined, but share no key" : " show too few keys to check their join"),
            lacksKeys ? "see whether both serialize the key alike: a schema id or a number's width changes its bytes"
                      : ""},
           namesOf(pair)});
      return;
    }
    report_.soundJoins.push_back(fmt::format("{} are co-partitioned: of {} compared, none lies apart.", bothOf(pair),
                                             counted(keys.shared, "shared key")));
  }

  /// In the order of their names, so that the result does not depend on the order of reading.
  [[nodiscard]] std::vector<TopicPair> likelyPairs() const {
    std::vector<std::size_t> topics;
    std::vector<std::pair<std::uint64_t, std::uint32_t>> holders;
    for (const auto& [name, index] : byName_) {
      if (!sketches_[index].commonplace && report_.topics[index].analysis.verdict != analysis::Verdict::KeysIgnored) {
        for (const analysis::KeySketch::Entry& entry : sketches_[index].entries) {
          holders.emplace_back(entry.hash, static_cast<std::uint32_t>(topics.size()));
        }
        topics.push_back(index);
      }
    }
    std::ranges::sort(holders);
    std::map<TopicPair, std::uint64_t> shared;
    for (std::size_t first = 0, at = 0; at < holders.size(); ++at) {
      first = holders[at].first == holders[first].first ? first : at;
      for (std::size_t partner = first; partner < std::min(at, first + kPartnersOfKey); ++partner) {
        ++shared[{holders[partner].second, holders[at].second}];
      }
    }
    std::vector<TopicPair> pairs;
    for (const auto& [pair, keys] : shared) {
      if (keys >= kFewestSharedKeys) {
        pairs.emplace_back(topics[pair.first], topics[pair.second]);
      }
    }
    return pairs;
  }

  std::span<const analysis::KeySketch> sketches_;
  Report& report_;
  std::map<std::string, std::size_t> byName_;
  std::set<TopicPair> checked_;
};

}  // namespace

std::vector<JoinedTopics> declaredJoins(const Options& options) {
  std::vector<JoinedTopics> joins = options.joins;
  for (const config::Join& join : options.file ? options.file->joins : std::span<const config::Join>()) {
    JoinedTopics topics;
    for (const config::Join::Member& member : join.members) {
      const config::Topic* const declared = options.file->findTopic(member.name);
      topics.push_back(declared != nullptr ? declared->name : member.name);
    }
    if (std::ranges::all_of(topics, [&](const std::string& name) { return options.wants(name); })) {
      joins.push_back(std::move(topics));
    }
  }
  return joins;
}

void compareJoins(std::span<const JoinedTopics> declared, std::span<const analysis::KeySketch> sketches,
                  Report& report) {
  JoinComparison comparison(sketches, report);
  for (const JoinedTopics& join : declared) {
    comparison.checkDeclared(join);
  }
  comparison.discover();
}

}  // namespace keyroute::audit::detail
