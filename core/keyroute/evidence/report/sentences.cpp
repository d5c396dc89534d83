#include <keyroute/evidence/report/sentences.hpp>

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/report/phrases.hpp>
#include <keyroute/evidence/report/wording.hpp>

namespace keyroute::audit {
namespace {

using analysis::Verdict;
using detail::Sentences;

constexpr std::size_t kNamedTopics = 5;

std::string listTopics(std::span<const std::string> names) {
  return listSome(collect(names, [](const std::string& name) { return inQuotes(name); }), kNamedTopics);
}

/// `murmur2 on 6 partitions`.
std::string describePlacing(const Topic& topic) {
  const analysis::Report& report = topic.analysis;
  return (report.hashes.empty() ? "no known hash" : analysis::detail::nameHash(report, report.established())) +
         (provenCount(topic) ? " on " + counted(*provenCount(topic), "partition") : "");
}

/// Why the two place their keys differently, and what follows from that.
Sentences causeOfKeysApart(const Fields& fields, const Topic& one, const Topic& other) {
  const std::string again = ", and publish the rows again: those that exist stay where they are";
  if (fields.names.size() == 2) {
    return {fmt::format("They serialize the key under two schema ids, {} and {}", fields.names[0], fields.names[1]),
            "give both one key schema id (use.schema.id)" + again};
  }
  const std::string placings = fmt::format("{} has {}, and {} has {}", inQuotes(one.name()), describePlacing(one),
                                           inQuotes(other.name()), describePlacing(other));
  if (hashesDiffer(one, other)) {
    const bool movesOther = other.analysis.established().settingToMatch(one.analysis.established()) != nullptr;
    const Topic& moved = movesOther ? other : one;
    return {placings,
            detail::settingFor(moved.analysis.established(), (movesOther ? one : other).analysis.established(),
                               "the producer of " + inQuotes(moved.name())) +
                (countsDiffer(one, other) ? ", give both one partition count" : "") + again};
  }
  if (countsDiffer(one, other)) {
    return {placings, "give both one partition count" + again};
  }
  for (const Topic* topic : {&one, &other}) {
    if (!topic->analysis.hashes.empty() && topic->analysis.writersDisagree()) {
      return {fmt::format("The writers of {} disagree", inQuotes(topic->name())), "mend that topic" + again};
    }
  }
  if (one.analysis.hashes.empty() || other.analysis.hashes.empty() ||
      one.analysis.hashes.size() + other.analysis.hashes.size() == 2) {
    return {placings, "have both hash the same bytes of the key" + again};
  }
  return {
      fmt::format("Both have {} now, but older rows lie where an earlier count or hash put them", describePlacing(one)),
      "publish those rows again, or wait until they expire"};
}

Sentences wordKeysApart(const SharedFinding& shared, std::span<const Topic* const> topics, Reader reader) {
  const bool isDeclared = shared.finding.is(Case::JoinBroken);
  if (topics.size() != 2) {
    std::map<std::string, std::vector<std::string>> byPlacing;
    for (const Topic* topic : topics) {
      byPlacing[describePlacing(*topic)].push_back(topic->name());
    }
    std::vector<std::string> ways;
    for (const auto& [placing, names] : byPlacing) {
      ways.push_back(fmt::format("{} {} {}", listTopics(names), names.size() == 1 ? "has" : "have", placing));
    }
    return {fmt::format("{} share keys, and some lie on different partitions, where a join would miss rows: {}",
                        counted(topics.size(), "topic"), fmt::join(ways, "; ")),
            reader == Reader::Command ? "check any that are joined with --join A,B"
                                      : "check any that are joined under Joined topics"};
  }
  const JoinFigures figures = shared.join.value_or(JoinFigures());
  const Sentences cause = causeOfKeysApart(*shared.finding.fields, *topics[0], *topics[1]);
  const std::string lead = figures.keysApart == 0
                               ? "are joined, but place keys differently"
                               : fmt::format("share {}{}, and {} on different partitions, where {} join misses rows",
                                             figures.estimated ? "about " : "", counted(figures.sharedKeys, "key"),
                                             counted(figures.keysApart, "lies", "lie"), isDeclared ? "their" : "a");
  return {fmt::format("{} {}. {}", listTopics(shared.topics), lead, cause.message),
          (isDeclared ? "" : "if they are joined, ") + cause.fix};
}

/// Nothing if it is about a topic that a link has left out.
std::optional<Sentences> wordShared(const SharedFinding& shared, const std::map<std::string_view, const Topic*>& byName,
                                    Reader reader) {
  const Fields& fields = *shared.finding.fields;
  const std::string topics = listTopics(shared.topics);
  switch (fields.what) {
    case Case::JoinLacksTopic:
      return Sentences{
          fmt::format("A join names {}, which was not found",
                      inQuotes(fields.names.empty() ? "" : fields.names.front())),
          fields.names.size() > 1 ? fmt::format("did you mean {}?", inQuotes(fields.names[1])) : "correct its name"};
    case Case::JoinSharesNoKey:
      return Sentences{topics + " are joined, but share no key",
                       "see whether both serialize the key alike: a schema id or a number's width changes its bytes"};
    case Case::JoinTooSmall:
      return Sentences{topics + " show too few keys to check their join", "check it again when they have more"};
    case Case::NoSuchTopic:
      return Sentences{"No topic matches " + topics, "correct the name; * stands for any text"};
    case Case::TopicMissing:
      return Sentences{"The routing file declares topics that were not found: " + topics,
                       "create them, or take them out of the file"};
    default:
      std::vector<const Topic*> found;
      for (const std::string& name : shared.topics) {
        if (!byName.contains(name)) {
          return std::nullopt;
        }
        found.push_back(byName.at(name));
      }
      return wordKeysApart(shared, found, reader);
  }
}

std::string joinClause(const SharedFinding& shared, const std::string& topic) {
  std::vector<std::string> others = shared.topics;
  std::erase(others, topic);
  const std::string names = others.size() == 1 ? listTopics(others) : counted(others.size(), "topic");
  if (shared.finding.severity == Severity::Note) {
    return fmt::format("shares keys with {} but places them differently", names);
  }
  return fmt::format("its join with {} {}", names,
                     shared.finding.severity == Severity::Error ? "misses rows" : "is not confirmed");
}

std::string roleClause(roles::Kind role) {
  constexpr std::array<std::string_view, 8> kClauses{"a Streams changelog, placed by task",
                                                     "a Streams repartition topic",
                                                     "a Streams subscription topic",
                                                     "Connect's own",
                                                     "MirrorMaker's own",
                                                     "a mirror",
                                                     "a retry topic",
                                                     "a dead-letter topic"};
  return std::string(kClauses[static_cast<std::size_t>(role)]);
}

std::string verdictClause(const analysis::Report& report) {
  if (report.keyFormatHint) {
    return "not judged: the dump shows its keys decoded";
  }
  if (report.verdict == Verdict::Grown) {
    return fmt::format("grew from {} to {} partitions", report.growth.front().from, report.growth.back().to);
  }
  if (!report.hashes.empty()) {
    return fmt::format("{}, {}{}", report.hashes.size() == 1 ? "one hash" : "several hashes or counts",
                       analysis::shortName(report.established()), report.hashedPart ? ", over a part of the key" : "");
  }
  constexpr std::array<std::string_view, 8> kWithoutHash{"keys are ignored",
                                                         "no known hash",
                                                         "not judged: too few keys to name a client",
                                                         "all on one partition",
                                                         "not judged: the export lost the keys",
                                                         "no record has a key",
                                                         "not judged: no partitions to go by",
                                                         "empty"};
  return std::string(
      kWithoutHash[static_cast<std::size_t>(report.verdict) - static_cast<std::size_t>(Verdict::KeysIgnored)]);
}

void wordTopic(Topic& topic, const SharedFinding* join, Reader reader) {
  const analysis::Report& report = topic.analysis;
  std::vector<std::string> clauses;
  const auto say = [&](bool holds, std::string clause) {
    if (holds && !clause.empty()) {
      appendOnce(clauses, std::move(clause));
    }
  };
  say(topic.coverage.isIncomplete(), "incomplete");
  say(topic.role.has_value(), roleClause(topic.role.value_or(roles::Kind())));
  const bool isByTask = topic.role && roles::placedBy(*topic.role) == roles::PlacedBy::Task;
  const bool namesHashes = std::ranges::any_of(topic.findings, [](const TypedFinding& each) {
    return each.fields && each.fields->what >= Case::StrayClient && each.fields->what <= Case::PlacedOnPurpose &&
           each.fields->what != Case::CountsUnordered;
  });
  const bool wasNotRead = report.total.records == 0 && topic.coverage.extent() == sources::Extent::Sample;
  say(!isByTask && !namesHashes && !wasNotRead, verdictClause(report));
  for (TypedFinding& finding : topic.findings) {
    if (finding.fields) {
      Sentences sentences = detail::wordTopicFinding(*finding.fields, report, reader);
      finding.message = std::move(sentences.message);
      finding.fix = std::move(sentences.fix);
      say(true, std::move(sentences.clause));
    } else if (isTypedCode(finding.code)) {
      return;  // Release 0.2 saved it, with its summary.
    }
  }
  const bool isInDoubt = topic.has(Case::ErasedOtherwise) || topic.has(Case::ErasedUnchecked);
  if (const auto& rows = report.compaction; rows && rows->erasedButLive == 0U && !isInDoubt) {
    say(true, rows->erasedKeys == 0U ? "the list of erased keys is empty" : "no erased key is live");
  }
  say(report.splitKeyCount > 0 && !isByTask,
      fmt::format("{}{} of {} split", report.estimate ? "about " : "", withCommas(report.splitKeyCount),
                  counted(report.keys, "key")));
  say(!topic.coverage.omissions.empty(), "read in part");
  say(report.input.brokenRows > 0, counted(report.input.brokenRows, "broken row"));
  say(join != nullptr, join != nullptr ? joinClause(*join, topic.name()) : "");
  topic.summary = fmt::to_string(fmt::join(clauses, "; "));
}

/// Each warning and error, with its topic's name if it has one.
void forEachFault(const Report& report, const auto& visit) {
  const auto offer = [&](const std::string& subject, const TypedFinding& finding) {
    if (finding.severity > Severity::Note && finding.change) {
      visit(subject, finding);
    }
  };
  for (const Topic& topic : report.topics) {
    std::ranges::for_each(topic.findings, [&](const TypedFinding& finding) { offer(topic.name(), finding); });
  }
  std::ranges::for_each(report.findings, [&](const SharedFinding& shared) { offer("", shared.finding); });
}

}  // namespace

void word(Report& report, Reader reader) {
  std::map<std::string_view, const Topic*> byName;
  for (const Topic& topic : report.topics) {
    byName[topic.name()] = &topic;
  }
  std::map<std::string_view, const SharedFinding*> worstJoins;
  for (SharedFinding& shared : report.findings) {
    if (std::optional<Sentences> sentences =
            shared.finding.fields ? wordShared(shared, byName, reader) : std::nullopt) {
      shared.finding.message = std::move(sentences->message);
      shared.finding.fix = std::move(sentences->fix);
    }
    for (const std::string& name : isAboutJoin(shared) ? shared.topics : std::span<const std::string>()) {
      worstJoins.emplace(name, &shared);
    }
  }
  for (Topic& topic : report.topics) {
    wordTopic(topic, worstJoins[topic.name()], reader);
  }
}

std::string describeChanges(const Report& report) {
  if (!report.mended) {
    return {};
  }
  std::array<std::uint64_t, 3> counts{};
  forEachFault(report,
               [&](const std::string&, const TypedFinding& each) { ++counts[static_cast<std::size_t>(*each.change)]; });
  return fmt::format("Against the baseline: {} new, {} worse, {} mended and {} known.", withCommas(counts[0]),
                     withCommas(counts[1]), withCommas(report.mended->size()), withCommas(counts[2]));
}

std::vector<std::string> listChanges(const Report& report) {
  std::vector<std::string> lines;
  for (const Change change : {Change::New, Change::Worse}) {
    forEachFault(report, [&](const std::string& topic, const TypedFinding& finding) {
      if (finding.change == change) {
        lines.push_back(fmt::format("{}{}: {}.", change == Change::New ? "New" : "Worse",
                                    topic.empty() ? "" : " in " + inQuotes(topic), finding.message));
      }
    });
  }
  for (const Mended& mended : report.mended.value_or(std::vector<Mended>())) {
    lines.push_back(
        fmt::format("Mended{}: {}.", mended.subject.empty() ? "" : " in " + inQuotes(mended.subject), mended.code));
  }
  return lines;
}

std::string headline(const Report& report) {
  std::uint64_t records = report.unlisted.records;
  std::uint64_t partial = report.unlisted.partialTopics;
  for (const Topic& topic : report.topics) {
    records += topic.analysis.total.records;
    partial += topic.coverage.extent() == sources::Extent::Sample ? 1 : 0;
  }
  std::vector<std::string> counts;
  for (const Grade grade : {Grade::Error, Grade::Warning, Grade::Note, Grade::Ok}) {
    if (const std::uint64_t topics = report.topicsWith(grade)) {
      counts.push_back(withCommas(topics) + (grade == Grade::Ok ? " ok" : fmt::format(" with {}s", gradeName(grade))));
    }
  }
  return fmt::format(
      "{} and {}{}{}.{}{}", counted(report.topics.size() + sumOf(report.unlisted.topics), "topic"),
      counted(records, "record"), counts.empty() ? "" : ": ", listInWords(counts),
      partial > 0 ? fmt::format(" {} read only in part.", counted(partial, "topic was", "topics were")) : "",
      report.groups == 0 ? ""
                         : fmt::format(" {}: {} with warnings.", counted(report.groups, "consumer group"),
                                       report.unevenGroups() + report.unlisted.unevenGroups));
}

std::string describeUnlisted(const Report& report) {
  std::vector<std::string> parts;
  if (const std::uint64_t topics = sumOf(report.unlisted.topics)) {
    parts.push_back(fmt::format("the worst {} of {}", withCommas(report.topics.size()),
                                counted(report.topics.size() + topics, "topic")));
  }
  if (const std::uint64_t listed = report.findings.size() + report.soundJoins.size(); report.unlisted.findings > 0) {
    parts.push_back(fmt::format("the worst {} of {} across topics", withCommas(listed),
                                counted(listed + report.unlisted.findings, "finding")));
  }
  return parts.empty() ? "" : fmt::format("A link has room for only {}.", listInWords(parts));
}

}  // namespace keyroute::audit
