#include <keyroute/evidence/findings/rules.hpp>

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/clients/fit/fit.hpp>

namespace keyroute::audit {
namespace {

using analysis::FittedHash;
using analysis::SkewCause;
using analysis::Standing;
using analysis::Verdict;

/// At three times its share, one consumer lags while the others idle.
constexpr double kHotRatio = 3;
/// Any consumer reads less than this at once, so it cannot fall behind for it.
constexpr std::uint64_t kFewestHotRecords = 200;
constexpr std::uint64_t kFewestHotBytes = limits::kMiB;

class TopicRules {
 public:
  TopicRules(const analysis::Report& report, const Context& context) : report_(report), context_(context) {}

  TypedFindings apply() && {
    const roles::PlacedBy placedBy = context_.role ? roles::placedBy(context_.role->kind) : roles::PlacedBy::Key;
    // A changelog's rows belong to the task that wrote them, whatever their keys.
    if (placedBy != roles::PlacedBy::Task) {
      if (!context_.placedOnPurpose) {
        findHashes();
        findUnexplained();
        findCountChanges(placedBy == roles::PlacedBy::Key);
        findUnevenLoad();
      }
      findRows();
    }
    if (placedBy == roles::PlacedBy::Source) {
      pointToSource();
    }
    if (context_.placedOnPurpose) {
      add({.what = Case::PlacedOnPurpose, .names = {std::string(*context_.placedOnPurpose)}});
    }
    findCaveats();
    std::ranges::stable_sort(found_, {}, [](const TypedFinding& each) { return each.fields->what; });
    std::ranges::copy(dump::warnings(report_.input), std::back_inserter(found_));
    sortWorstFirst(found_);
    return std::move(found_);
  }

 private:
  void add(Fields fields) { found_.emplace_back(std::move(fields)); }
  void addIf(bool holds, Case what) {
    if (holds) {
      add({what});
    }
  }
  void addCount(Case what, std::uint64_t count, std::uint64_t total = 0) {
    if (count > 0) {
      add({what, count, total});
    }
  }

  void findRows() {
    if (const auto& keys = report_.logicalKeys) {
      add(keys->split > 0 ? Fields{Case::EncodingsSplitKeys, keys->split}
                          : Fields{Case::EncodingChanged, keys->reencoded});
    }
    if (const auto& rows = report_.compaction) {
      const Case unproven = rows->deletedButLive > rows->maybeMoved ? Case::DeletedButLive : Case::DeletedOrCleared;
      // The user's own records outrank what the tombstones suggest.
      addCount(rows->erasedButLive ? Case::DeletedButNotErased : unproven, rows->deletedButLive, rows->missedAtHome);
      addCount(Case::DeleteUndecided, rows->erasedButLive ? 0 : rows->undecided);
      addCount(Case::StaleValues, rows->staleValues);
      addCount(Case::EmptyNotTombstone, rows->emptyValues);
      addCount(Case::Recreated, rows->recreated);
      addCount(Case::CopiesCleared, rows->erasedButLive ? 0 : rows->cleared);
    }
  }

  [[nodiscard]] Case caseOf(std::size_t index) const {
    const FittedHash& hash = report_.hashes[index];
    if (hash.isAtFault()) {
      return hash.standing == Standing::Stray ? Case::StrayClient : Case::StrayOrReplacement;
    }
    const bool wasReplaced = std::ranges::count(report_.switches, index, &analysis::Switch::from) > 0;
    return hash.standing != Standing::Past || wasReplaced ? Case::ClientReplaced : Case::StrayStopped;
  }

  void findHashes() {
    for (std::size_t i = 0; i < report_.hashes.size(); ++i) {
      const FittedHash& hash = report_.hashes[i];
      const bool hasLargerCount = i + 1 < report_.hashes.size() && hash.hashesLike(report_.hashes[i + 1]);
      if (hash.standing == Standing::StaleCount) {
        add({.what = Case::StaleCount, .count = hash.splitKeys, .hash = i});
      } else if (hash.standing != Standing::Established && !hasLargerCount) {
        add({.what = caseOf(i), .count = hash.splitKeys, .hash = i});
      }
    }
    const auto weak = std::ranges::find_if(report_.hashes, [](const FittedHash& each) {
      return fit::mixesPoorly(each.partitioners.front()->formula.hash, each.partitions);
    });
    if (weak != report_.hashes.end()) {
      add({.what = Case::WeakHash, .hash = static_cast<std::size_t>(weak - report_.hashes.begin())});
    }
    Fields strays{Case::StrayWriter};
    for (const analysis::Writer& writer : report_.attribution.writers) {
      if (writer.stray == true && writer.hashes.empty() && report_.attribution.writers.size() > 1) {
        strays.count += writer.misplacedKeys;
        strays.total += writer.sampledKeys;
      }
    }
    addCount(strays.what, strays.count, strays.total);
  }

  void findUnexplained() {
    const Verdict verdict = report_.verdict;
    if (report_.keyFormatHint) {
      add({.what = Case::KeysDecoded, .names = {report_.keyFormatHint->format}});
    } else if (verdict == Verdict::NoKnownHash) {
      add({report_.followsKeyNumbers ? Case::NumberedKeys : Case::NoKnownHash});
    } else if (verdict == Verdict::TooFewKeys && context_.isAlone) {
      add({Case::TooFewKeys, report_.keys, report_.keysAreExhausted || report_.hashedPart ? report_.keys : 0});
    } else if (!report_.hashes.empty() && report_.unexplainedRecords > 0) {
      const std::optional<std::uint32_t> only = report_.unexplainedPartition;
      add({.what = Case::UnexplainedRecords,
           .count = report_.unexplainedRecords,
           .names = only ? std::vector{std::to_string(*only)} : std::vector<std::string>()});
    }
    addIf(verdict == Verdict::KeysIgnored, Case::KeysIgnored);
    addIf(verdict == Verdict::OnePartition && (report_.partitions > 1 || report_.partitionsAreLowerBound),
          Case::OnePartition);
  }

  /// A retry topic may keep its source's partition, and so its source's count.
  void findCountChanges(bool hasOwnCount) {
    const bool hasGrown = !report_.growth.empty() || !report_.lateArrivals.empty();
    addIf(!report_.growth.empty() && (report_.verdict != Verdict::Grown || report_.splitKeyCount == 0),
          Case::TopicGrew);
    addIf(!report_.lateArrivals.empty(), Case::TopicSeemsGrown);
    addCount(Case::KeysLeftBehind, hasGrown ? report_.splitKeyCount : 0);
    if (!hasOwnCount) {
      std::erase_if(found_, [](const TypedFinding& each) { return each.is(Case::StaleCount); });
      return;
    }
    const bool isStale = std::ranges::count(report_.hashes, Standing::StaleCount, &FittedHash::standing) > 0;
    addIf(report_.verdict == Verdict::SeveralCounts && !isStale, Case::CountsUnordered);
    const auto isSmaller = [&](const FittedHash& hash) { return hash.partitions < report_.partitions; };
    addIf(!report_.hashes.empty() && std::ranges::all_of(report_.hashes, isSmaller), Case::CountUnused);
  }

  void findUnevenLoad() {
    // Connect and MirrorMaker key their bookkeeping by connector, and read all of it in each worker.
    const auto kind = context_.role ? std::optional(context_.role->kind) : std::nullopt;
    if (kind == roles::Kind::Connect || kind == roles::Kind::MirrorMaker || report_.verdict == Verdict::OnePartition) {
      return;
    }
    if (!report_.idlePartitions.empty()) {
      addCount(Case::IdlePartitions, report_.idlePartitions.size());
      return;
    }
    for (const bool inBytes : {false, true}) {
      const analysis::Skew& skew = inBytes ? report_.byteSkew : report_.recordSkew;
      const bool matters =
          inBytes ? report_.hasValueSizes && skew.peak >= kFewestHotBytes : skew.peak >= kFewestHotRecords;
      // After a resize the old partitions hold more, and that mends itself.
      if (matters && skew.ratio >= kHotRatio && skew.isBeyondChance && skew.cause != SkewCause::Growth) {
        add({.what = skew.cause == SkewCause::Keyless ? Case::KeylessBurst : Case::HotPartition,
             .count = static_cast<std::uint64_t>(skew.ratio * 100),
             .names = {inBytes ? "bytes" : "records"}});
        return;
      }
    }
  }

  /// A mirror copies each record to the partition that it had, so nothing here can be mended.
  void pointToSource() {
    const bool isAtFault =
        std::ranges::any_of(found_, [](const TypedFinding& each) { return each.severity > Severity::Note; });
    found_.clear();
    if (isAtFault) {
      add({.what = Case::MirroredFault,
           .count = report_.splitKeyCount,
           .names = {std::string(context_.role->source), std::string(context_.role->cluster)}});
    }
  }

  void findCaveats() {
    const analysis::LabelledWriters& writers = report_.attribution;
    if (writers.unusableLabel) {
      add({.what = Case::LabelUnusable,
           .count = writers.labelLooksSecret ? 1U : 0U,
           .names = {writers.unusableLabel->header.value_or("")}});
    }
    addCount(Case::WritersUnlisted, writers.unlistedRecords);
    addCount(Case::SeveralTopics, report_.otherTopics.size());
    addCount(Case::CountRefuted, report_.refutedPartitions.value_or(0));
    addCount(Case::PartialDump, report_.coverageIsKnown ? 0 : report_.missingPartitions.size());
    addIf(std::ranges::any_of(report_.hashes, [](const FittedHash& each) { return !each.otherCounts.empty(); }),
          Case::CountUncertain);
    const bool isKeyList = report_.verdict == Verdict::NoPartitions;
    addIf(isKeyList && context_.isAlone && !report_.current, Case::CountUnknown);
    addIf(!context_.isAlone && (isKeyList || report_.verdict == Verdict::KeysLost), Case::NotJudged);
    addCount(Case::EmptyKeys, report_.emptyKeys, report_.emptyKeyPartitions);
    const auto isCut = [](const analysis::KeyCount& key) { return key.fullSize.has_value(); };
    addIf(std::ranges::any_of(report_.hotKeys, isCut) || std::ranges::any_of(report_.splitKeys, isCut), Case::LongKeys);
    addIf(report_.estimate.has_value(), Case::Estimated);
  }

  const analysis::Report& report_;
  const Context& context_;
  TypedFindings found_;
};

TypedFindings findErased(Topic& topic, bool dumpsAreWhole) {
  std::set<std::uint32_t> live;
  std::set<std::uint32_t> otherwise;
  std::set<std::uint32_t> present;
  std::uint64_t copies = 0;
  for (const search::Place& place : *topic.erased) {
    present.insert(place.match.key);
    if (place.live) {
      (place.match.isExact ? live : otherwise).insert(place.match.key);
      copies += place.match.isExact ? 1 : 0;
    }
  }
  std::optional<analysis::Compaction>& rows = topic.analysis.compaction;
  (rows ? *rows : rows.emplace()).erasedButLive = copies;
  rows->erasedKeys = topic.erasedKeys;
  rows->erasedAbsent = topic.erasedKeys - present.size();
  TypedFindings found;
  if (copies > 0) {
    found.emplace_back(Fields{Case::ErasedButLive, copies, live.size()});
  }
  if (!otherwise.empty()) {
    found.emplace_back(Fields{Case::ErasedOtherwise, otherwise.size()});
  }
  if (!whyNotWhole(topic, dumpsAreWhole).empty()) {
    found.emplace_back(Fields{Case::ErasedUnchecked});
  }
  return found;
}

}  // namespace

void sortWorstFirst(TypedFindings& findings) { std::ranges::stable_sort(findings, std::greater{}, &Finding::severity); }

TypedFindings findingsOf(const analysis::Report& report, const Context& context) {
  return TopicRules(report, context).apply();
}

std::string whyNotWhole(const Topic& topic, bool dumpsAreWhole) {
  const sources::Coverage& coverage = topic.coverage;
  const analysis::Report& report = topic.analysis;
  if (coverage.isIncomplete()) {
    return "is incomplete: " + coverage.faults.text();
  }
  if (coverage.extent() == sources::Extent::Sample) {
    return "was read only in part, as a sample: " + coverage.omissions.text();
  }
  if (report.lostKeys > 0 || report.input.brokenRows > 0 || report.keyFormatHint ||
      std::ranges::count(dump::warnings(report.input), Severity::Warning, &Finding::severity) > 0) {
    return "has rows or keys that could not be read";
  }
  if (report.verdict == Verdict::NoPartitions) {
    return "comes without its partitions";
  }
  return coverage.extent() == sources::Extent::Unknown && !dumpsAreWhole ? "comes from a dump, which may be a sample"
                                                                         : "";
}

void judge(Topic& topic, const Context& context, bool dumpsAreWhole) {
  analysis::Report& report = topic.analysis;
  topic.role = context.role ? std::optional(context.role->kind) : std::nullopt;
  if (topic.role && roles::placedBy(*topic.role) == roles::PlacedBy::Task && report.compaction) {
    report.compaction = {.tombstones = report.compaction->tombstones};
  }
  // Folders do not say how many partitions there are, but the hash does, and a dump's gaps are found the same way.
  if (!report.missingPartitions.empty() && topic.coverage.extent() != sources::Extent::Sample) {
    topic.coverage.omissions.add(fmt::format("the keys were placed on {}, and nothing was given for {}",
                                             counted(report.partitions, "partition"),
                                             sources::namePartitions(report.missingPartitions)));
  }
  topic.findings = topic.erased ? findErased(topic, dumpsAreWhole) : TypedFindings();
  std::ranges::copy(sources::findings(topic.coverage, topic.erased.has_value()), std::back_inserter(topic.findings));
  std::ranges::move(findingsOf(report, context), std::back_inserter(topic.findings));
  if (report.total.records == 0 && topic.coverage.fromDumpsOnly) {
    topic.findings.emplace_back(Fields{Case::EmptyDump});
  }
  sortWorstFirst(topic.findings);
}

}  // namespace keyroute::audit
