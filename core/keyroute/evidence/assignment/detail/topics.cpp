#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/assignment/detail/model.hpp>
#include <keyroute/evidence/tables/counts.hpp>

namespace keyroute::assignment::detail {
namespace {

using Positions = std::map<std::uint32_t, tables::Position>;

bool hasOwner(const Positions& positions) {
  return std::ranges::any_of(positions, [](const auto& entry) { return !entry.second.owner.empty(); });
}

class TopicGatherer {
 public:
  TopicGatherer(const Question& question, const tables::Snapshot& snapshot, const tables::GroupFacts* facts,
                Findings& remarks)
      : question_(question), snapshot_(snapshot), facts_(facts), remarks_(remarks) {}

  Result<Present> gather(const Dumps& dumps) {
    const std::set<std::string> names = topicNames(dumps);
    for (const std::string& name : names) {
      const auto dump = dumps.find(name);
      KEYROUTE_RETURN_IF_ERROR(addTopic(name, dump == dumps.end() ? nullptr : dump->second));
    }
    for (const auto& [name, dump] : dumps) {
      if (!names.contains(name)) {
        remarks_.push_back({Severity::Warning, "dump-unused",
                            fmt::format("The group does not read {}, so its records are left out", inQuotes(name)),
                            "a dump that names no topic is taken for the topic of its file's name"});
      }
    }
    addRemarks();
    return gatherMembers(question_, facts_, present_, remarks_).map([&] { return std::move(present_); });
  }

 private:
  [[nodiscard]] std::set<std::string> topicNames(const Dumps& dumps) const {
    std::vector<std::string> names = keysOf(question_.topics);
    if (facts_ != nullptr && !facts_->positions.empty()) {
      const bool isSettled =
          facts_->state != tables::GroupState::Rebalancing &&
          std::ranges::any_of(facts_->positions, [](const auto& topic) { return hasOwner(topic.second); });
      for (const auto& [name, positions] : facts_->positions) {
        if (!isSettled || hasOwner(positions)) {
          names.push_back(name);
        }
      }
    } else if (names.empty()) {
      names = keysOf(snapshot_.topics);
      append(names, keysOf(dumps));
      std::erase_if(names, [](const std::string& name) { return name.starts_with("__"); });
    }
    return {names.begin(), names.end()};
  }

  Result<void> addTopic(const std::string& name, analysis::Analysis* dump) {
    const tables::TopicFacts none;
    const auto found = snapshot_.topics.find(name);
    const tables::TopicFacts& topic = found == snapshot_.topics.end() ? none : found->second;
    const std::uint32_t seen = std::max(topic.leastCount(), dump != nullptr ? dump->report().partitions : 0);
    const auto given = question_.topics.find(name);
    const std::uint32_t count = given != question_.topics.end() && given->second > 0 ? given->second : seen;
    if (count == 0) {
      return fail(fmt::format("nothing shows the partition count of {0}: give it as --topic {0}=N", name));
    }
    if (count < seen) {
      return fail(fmt::format("{} cannot have {}, because the input shows {}. For a what-if, give --to-partitions",
                              name, counted(count, "partition"), seen));
    }
    partitions_ += count;
    KEYROUTE_RETURN_IF_ERROR(assignors::checkSize(0, partitions_));
    TopicLoad load{Figures(count), Figures(count), Figures(count), dump, topic.isCompacted()};
    for (const auto& [partition, figures] : topic.partitions) {
      load.records[partition] = snapshot_.records(figures);
      load.bytes[partition] = figures.bytes;
    }
    if (hasAnyFigure(load.records)) {
      byOffsets_.push_back(name);
    }
    if (dump != nullptr) {
      addDump(name, dump->report(), load);
    }
    addPositions(name, load);
    present_.model.group.topics.push_back({name, count});
    present_.model.loads.push_back(std::move(load));
    return {};
  }

  /// Offsets come first, because a dump may be a sample that takes as much from a cold partition as from a hot one.
  void addDump(const std::string& name, const analysis::Report& report, TopicLoad& load) {
    const auto fill = [&](Figures& figures, std::uint64_t analysis::Load::* measure) {
      for (std::size_t partition = 0; partition < figures.size() && !report.perPartition.empty(); ++partition) {
        figures[partition] = partition < report.perPartition.size() ? report.perPartition[partition].*measure : 0;
      }
      for (const std::uint32_t partition : report.missingPartitions) {
        if (partition < figures.size()) {
          figures[partition].reset();
        }
      }
    };
    if (!hasAnyFigure(load.bytes) && !hasAnyFigure(load.records) && report.hasValueSizes) {
      fill(load.bytes, &analysis::Load::bytes);
    }
    if (!hasAnyFigure(load.records)) {
      fill(load.records, &analysis::Load::records);
      byDumps_.push_back(name);
      return;
    }
    const std::uint64_t offsets = sumOf(load.records, [](const auto& records) { return records.value_or(0); });
    if (offsets != report.total.records) {
      remarks_.push_back(
          {Severity::Note, "dump-scaled",
           fmt::format("{} has {} by its offsets and {} in the dump. Loads are those of the offsets, and "
                       "the dump's keys are scaled to them, partition by partition",
                       name, counted(offsets, "record"), withCommas(report.total.records))});
    } else if (!hasAnyFigure(load.bytes) && report.hasValueSizes) {
      fill(load.bytes, &analysis::Load::bytes);
    }
  }

  void addPositions(const std::string& name, TopicLoad& load) {
    const Positions none;
    const bool isListed = facts_ != nullptr && facts_->positions.contains(name);
    const Positions& positions = isListed ? facts_->positions.at(name) : none;
    std::size_t owned = 0;
    for (const auto& [partition, position] : positions) {
      load.lag[partition] = position.lag;
      owned += position.owner.empty() ? 0U : 1U;
    }
    const auto unknown = [](const Figures& figures) {
      return static_cast<std::size_t>(std::ranges::count(figures, std::optional<std::uint64_t>()));
    };
    if (owned > 0 && owned < load.lag.size()) {
      gaps_.push_back(
          fmt::format("{} of the {} of {}", load.lag.size() - owned, counted(load.lag.size(), "partition"), name));
    }
    if (hasAnyFigure(load.records) && unknown(load.records) > 0) {
      uncounted_.push_back(name);
    }
    unknownLags_ += hasAnyFigure(load.lag) ? unknown(load.lag) : 0;
  }

  void addRemarks() {
    const auto add = [&](bool applies, Severity severity, std::string code, std::string message, std::string fix) {
      if (applies) {
        remarks_.push_back({severity, std::move(code), std::move(message), std::move(fix)});
      }
    };
    const bool mixesUnits = !byOffsets_.empty() && !byDumps_.empty();
    present_.isIncomplete = !gaps_.empty() || !uncounted_.empty();
    add(!gaps_.empty(), Severity::Warning, "table-incomplete",
        fmt::format("No member is shown for {}", listSome(gaps_)),
        "the table may be cut off, or from the middle of a rebalance: take it again");
    add(!uncounted_.empty() && gaps_.empty(), Severity::Warning, "table-incomplete",
        fmt::format("The records of some partitions of {} are unknown", listSome(uncounted_)),
        facts_ != nullptr && facts_->isIggys ? "add the topic's whole reply"
                                             : "add the whole output of kafka-get-offsets");
    add(unknownLags_ > 0 && gaps_.empty(), Severity::Note, "lag-unknown",
        fmt::format("Lag leaves out {} without a committed offset", counted(unknownLags_, "partition")), {});
    add(mixesUnits, Severity::Warning, "loads-unlike",
        fmt::format("The records of {} are counted in a dump, and the others by offsets, which may span another time",
                    listSome(byDumps_)),
        "give offsets for every topic");
    add(!byDumps_.empty() && !mixesUnits, Severity::Note, "counts-only",
        "Records are counted in the dumps. One that takes equally many from each partition hides any skew",
        "add the output of kafka-get-offsets");
    if (!byOffsets_.empty()) {
      remarks_.push_back(tables::offsetsCaveat(snapshot_, byOffsets_));
    }
  }

  const Question& question_;
  const tables::Snapshot& snapshot_;
  const tables::GroupFacts* facts_;
  Findings& remarks_;
  Present present_;
  std::uint64_t partitions_ = 0;
  std::uint64_t unknownLags_ = 0;
  std::vector<std::string> gaps_;
  std::vector<std::string> uncounted_;
  std::vector<std::string> byOffsets_;
  std::vector<std::string> byDumps_;
};

}  // namespace

Result<Present> gather(const Question& question, const tables::Snapshot& snapshot, const tables::GroupFacts* facts,
                       const Dumps& dumps, Findings& remarks) {
  return TopicGatherer(question, snapshot, facts, remarks).gather(dumps);
}

}  // namespace keyroute::assignment::detail
