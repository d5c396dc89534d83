#include <keyroute/evidence/audit/detail/claims.hpp>

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/pattern.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/wording.hpp>

namespace keyroute::audit::detail {
namespace {

/// A value that the file leaves to the built-in default is a weaker claim than one that it writes.
Severity severityOfClaim(Layer source) { return source == Layer::BuiltIn ? Severity::Warning : Severity::Error; }

void findOtherCount(const Topic& topic, const config::Topic& declared, Findings& found) {
  const auto [claimed, source] = declared.partitioning.partitions;
  const analysis::Report& report = topic.analysis;
  const auto couldBeClaimed = [claimed](const analysis::Producer& producer) {
    return std::ranges::count(producer.otherCounts, claimed) > 0;
  };
  std::string fact;
  Severity severity = severityOfClaim(source);
  if (topic.coverage.partitionCount) {
    fact = "the topic has " + withCommas(*topic.coverage.partitionCount);
  } else if (std::ranges::any_of(report.producers, couldBeClaimed)) {
    return;
  } else if (report.partitions > claimed) {
    fact = "the records show at least " + withCommas(report.partitions);
  } else if (!report.producers.empty()) {
    // The topic may have grown since its last record.
    fact = "the keys were placed on " + withCommas(report.partitions);
    severity = Severity::Warning;
  }
  if (!fact.empty() && claimed != topic.coverage.partitionCount.value_or(report.partitions)) {
    found.push_back({severity, "count-differs",
                     fmt::format("The routing file gives {}, from {}, but {}", counted(claimed, "partition"),
                                 describeLayer(source), fact),
                     "correct `partitions`: whatever routes by the file sends keys elsewhere", declared.node.place()});
  }
}

void findOtherPartitioner(const Topic& topic, const config::Topic& declared, Findings& found) {
  const partition::Partitioner& claimed = *declared.partitioning.partitioner.value;
  const Layer source = declared.partitioning.partitioner.source;
  const analysis::Report& report = topic.analysis;
  std::vector<std::string> facts;
  for (std::size_t i = 0; i < report.producers.size(); ++i) {
    const analysis::Producer& producer = report.producers[i];
    const bool wasReplaced = std::ranges::any_of(report.switches, [&](const analysis::Switch& change) {
      return producer.stopped && producer.hashesLike(report.producers[change.from]);
    });
    if (wasReplaced ||
        std::ranges::count(producer.partitioners, claimed.formula, &partition::Partitioner::formula) > 0) {
      continue;
    }
    const std::optional<std::string> writers = analysis::nameWritersOf(report, i);
    std::string fact = fmt::format("as by {}{}", analysis::shortName(producer), writers ? " from " + *writers : "");
    if (std::ranges::count(facts, fact) == 0) {
      facts.push_back(std::move(fact));
    }
  }
  if (report.hashedPart && facts.empty()) {
    facts.push_back("by " + analysis::describe(*report.hashedPart));
  }
  const bool fitsNoHash = report.verdict == analysis::Verdict::KeysIgnored ||
                          (report.verdict == analysis::Verdict::NoKnownHash && !report.keyFormatHint);
  if (fitsNoHash && claimed.formula.computable()) {
    facts.emplace_back("otherwise");
  }
  if (!facts.empty()) {
    found.push_back({severityOfClaim(source), "partitioner-differs",
                     fmt::format("The routing file gives {}, from {}, but keys are placed {}", claimed.name,
                                 describeLayer(source), listInWords(facts)),
                     "change the producer, or correct `partitioner`", declared.node.place()});
  }
}

void reportAbsent(const std::vector<std::string>& names, std::string_view code, std::string_view lead, Report& report) {
  constexpr std::size_t kNamedAbsent = 5;
  std::vector<std::string> shown;
  for (const std::string& name : std::span(names).first(std::min(kNamedAbsent, names.size()))) {
    shown.push_back(inQuotes(name));
  }
  if (names.size() > kNamedAbsent) {
    shown.push_back(withCommas(names.size() - kNamedAbsent) + " more");
  }
  if (!names.empty()) {
    report.findings.push_back({{Severity::Warning, std::string(code), std::string(lead) + listInWords(shown)}, names});
  }
}

}  // namespace

void findBrokenClaims(const Options& options, const Topic& topic, Findings& found) {
  if (!options.file) {
    return;
  }
  const config::Topic* const declared = options.file->findTopic(topic.name());
  if (declared == nullptr) {
    found.push_back({Severity::Note, "topic-undeclared",
                     options.file->topicIndex(topic.name()) != nullptr
                         ? "Several namespaces of the routing file have this name, so it is compared with none"
                         : "The routing file does not declare this topic"});
  } else if (!declared->segments) {
    findOtherCount(topic, *declared, found);
    findOtherPartitioner(topic, *declared, found);
  }
}

void findAbsentTopics(const Options& options, Report& report) {
  std::vector<std::string> unmatched = options.patterns;
  std::set<const config::Topic*> seen;
  for (const Topic& topic : report.topics) {
    std::erase_if(unmatched, [&](const std::string& pattern) { return matchesPattern(pattern, topic.name()); });
    seen.insert(options.file ? options.file->findTopic(topic.name()) : nullptr);
  }
  reportAbsent(unmatched, "no-such-topic", "No topic matches ", report);
  if (!options.file) {
    return;
  }
  std::vector<std::string> absent;
  for (const config::Topic& declared : options.file->topics) {
    if (!declared.segments && declared.nameIsUnique && !seen.contains(&declared) && options.wants(declared.name)) {
      absent.push_back(declared.name);
    }
  }
  reportAbsent(absent, "topic-missing", "The routing file declares topics that were not found: ", report);
}

}  // namespace keyroute::audit::detail
