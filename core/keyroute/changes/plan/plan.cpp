#include <keyroute/changes/plan/plan.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/changes/diff/movement.hpp>
#include <keyroute/changes/plan/detail/impact.hpp>
#include <keyroute/clients/roles/topic_role.hpp>

namespace keyroute::plan {
namespace {

using analysis::Scheme;

/// A change that leaves the heaviest load above this share of what it was is not worth its risk.
constexpr double kLeastRelief = 0.9;

bool isOfStreams(const std::optional<roles::Role>& role) {
  return role && (role->kind == roles::Kind::StreamsChangelog || role->kind == roles::Kind::StreamsRepartition ||
                  role->kind == roles::Kind::StreamsSubscription);
}

/// Of all possible keys.
std::optional<double> shareMovedBy(Scheme from, Scheme to) {
  const auto topicOn = [](Scheme scheme) {
    routing::Destination topic;
    topic.partitioning.partitions.value = scheme.partitions;
    topic.partitioning.partitioner.value = scheme.partitioner;
    return topic;
  };
  return diff::shareMoved(topicOn(from), topicOn(to));
}

class Planner {
 public:
  Planner(const Question& question, const Cluster& cluster)
      : question_(question),
        cluster_(cluster),
        name_(question.topic),
        report_(cluster.records != nullptr ? &cluster.records->report() : nullptr),
        counts_(cluster.topics) {
    for (const auto& [name, facts] : cluster.snapshot.topics) {
      counts_[name] = std::max(counts_[name], facts.leastCount());
    }
    groupIds_ = collect(cluster.snapshot.groups, [](const auto& group) { return std::string_view(group.first); });
  }

  Result<Plan> run() {
    KEYROUTE_RETURN_IF_ERROR(settleSchemes());
    if (!refuseFrameworksTopic()) {
      moveKeys();
      sortTopics();
      for (const auto& [name, group] : cluster_.snapshot.groups) {
        if (group.positions.contains(name_)) {
          addReader(name, group);
        }
      }
      addUnknownReaders();
      addDeclarations();
      chooseTopic();
    }
    append(plan_.findings, cluster_.snapshot.remarks);
    std::ranges::stable_sort(plan_.findings, std::greater(), &Finding::severity);
    plan_.headline = headline();
    plan_.steps = detail::stepsOf(plan_, impact_);
    return std::move(plan_);
  }

 private:
  void add(Severity severity, std::string code, std::string message, std::string fix = {}) {
    plan_.findings.push_back({severity, std::move(code), std::move(message), std::move(fix)});
  }

  [[nodiscard]] std::uint32_t countOf(std::string_view topic) const {
    const auto found = counts_.find(topic);
    return found == counts_.end() ? 0 : found->second;
  }

  [[nodiscard]] std::optional<roles::Role> roleOf(std::string_view topic) const {
    return roles::roleOf(topic, {.groupIds = groupIds_, .hasTopic = [&](auto name) { return counts_.contains(name); }});
  }

  /// The user's word comes first, then the cluster's, and last the routing file's, which may already hold the change.
  Result<void> settleSchemes() {
    const config::Topic* const declared = question_.file != nullptr ? question_.file->findTopic(name_) : nullptr;
    const std::uint32_t seen = std::max(countOf(name_), report_ != nullptr ? report_->partitions : 0);
    Scheme from{question_.partitioner, question_.partitions.value_or(seen)};
    if (from.partitioner == nullptr && report_ != nullptr && report_->current) {
      from.partitioner = report_->current->partitioner;
    }
    if (declared != nullptr) {
      from.partitions = from.partitions > 0 ? from.partitions : declared->partitioning.partitions.value;
      from.partitioner = from.partitioner != nullptr ? from.partitioner : declared->partitioning.partitioner.value;
    }
    from.partitioner = from.partitioner != nullptr ? from.partitioner : &partition::defaultPartitioner();
    plan_ = {name_,
             from,
             {question_.toPartitioner != nullptr ? question_.toPartitioner : from.partitioner,
              question_.toPartitions.value_or(from.partitions)}};
    const tables::TopicFacts* const facts = findIn(cluster_.snapshot.topics, name_);
    if ((facts != nullptr && facts->system != partition::System::Kafka) ||
        (declared != nullptr &&
         (declared->segments || declared->partitioning.partitioner.value->system != partition::System::Kafka))) {
      return fail(fmt::format("{} is no Kafka topic. For Pulsar and Iggy, use `keyroute diff`", name_));
    }
    if (from.partitions == 0) {
      Suggester suggester(name_);
      std::ranges::for_each(counts_, [&](const auto& other) {
        suggester.consider(other.first == name_ ? std::string_view() : other.first);
      });
      return fail(fmt::format("nothing shows the partitions of {}; {}", inQuotes(name_),
                              suggester.question("add its records or kafka-topics --describe, or give -n")));
    }
    if (from.partitions < seen) {
      return fail(fmt::format("-n {} cannot be right, because the input shows {}", from.partitions,
                              counted(seen, "partition")));
    }
    if (plan_.to.partitions == from.partitions && question_.toPartitioner == nullptr) {
      return fail(fmt::format("{} already has {}", name_, counted(from.partitions, "partition")));
    }
    return {};
  }

  bool refuseFrameworksTopic() {
    const std::optional<roles::Role> role = roleOf(name_);
    if (isOfStreams(role)) {
      add(Severity::Error, "streams-state-breaks",
          fmt::format("{} is an internal topic of Kafka Streams, which sizes it by its inputs and stops if it differs",
                      name_),
          "plan the change for the application's input topic");
    } else if (role && role->kind == roles::Kind::Mirror) {
      add(Severity::Error, "mirror-follows-source",
          fmt::format("{} is a mirror. MirrorMaker copies each record to the partition that it has in the source",
                      name_),
          "plan the change for the source topic");
    } else if (sources::isInternalTopic(name_) ||
               (role && (role->kind == roles::Kind::Connect || role->kind == roles::Kind::MirrorMaker))) {
      add(Severity::Error, "rows-stranded",
          fmt::format("{} holds the offsets or settings of Kafka's own tools, which would read stale ones", name_));
    }
    impact_.isNotOurs = !plan_.findings.empty();
    return impact_.isNotOurs;
  }

  void moveKeys() {
    const tables::TopicFacts* const facts = findIn(cluster_.snapshot.topics, name_);
    const bool knowsPolicy = facts != nullptr && facts->cleanupPolicy;
    impact_.isCompacted = knowsPolicy ? facts->isCompacted() : report_ != nullptr && report_->compaction;
    impact_.hashesPart = report_ != nullptr && report_->hashedPart;
    impact_.namesClient = question_.toPartitioner != nullptr;
    impact_.hasSplitKeys = report_ != nullptr && report_->splitKeyCount > 0;
    const bool hasRecords = report_ != nullptr && report_->total.records > 0;
    const bool isUnkeyed =
        hasRecords && (report_->nullKeys == report_->total.records ||
                       (report_->verdict == analysis::Verdict::KeysIgnored && question_.toPartitioner == nullptr));
    const bool knowsHash = hasRecords && !isUnkeyed && (report_->current || question_.toPartitioner != nullptr);
    const Result<analysis::Projection> projection = knowsHash ? cluster_.records->project(plan_.to) : fail("");
    const std::optional<double> share = shareMovedBy(plan_.from, plan_.to);
    std::string moved = share ? fmt::format("About {} of the keys", percent(*share)) : "An unknown share of the keys";
    impact_.movesKeys = !isUnkeyed && share != 0;
    if (projection && projection->total.keys > 0) {
      plan_.moved = projection->moved;
      impact_.movesKeys = projection->moved.keys > 0 || (report_->current && impact_.movesKeys);
      moved = fmt::format(
          "{} of the {} that were read ({})", withCommas(projection->moved.keys),
          counted(projection->total.keys, "key"),
          percent(static_cast<double>(projection->moved.keys) / static_cast<double>(projection->total.keys)));
      judgeRelief(*projection);
    } else if (!isUnkeyed && question_.partitioner == nullptr) {
      add(Severity::Note, "partitioner-assumed",
          fmt::format("No records show the hash of {}, so it is taken to be that of {}", name_,
                      plan_.from.partitioner->name),
          "add its records, or name its client with -p");
    }
    if (!impact_.movesKeys) {
      add(Severity::Note, "keys-stay",
          isUnkeyed ? "The records are not placed by key, so no order is lost" : "Every key stays where it is");
      return;
    }
    add(Severity::Warning, "keys-moved",
        moved + " go to another partition, where their new records can overtake the old");
    if (impact_.isCompacted) {
      add(Severity::Error, "rows-stranded",
          fmt::format("{} {}, and a key that moves leaves its last value on its old partition, where no later value or "
                      "tombstone replaces it",
                      name_, knowsPolicy ? "is compacted" : "has tombstones, so it may be compacted"));
    } else if (!knowsPolicy) {
      add(Severity::Warning, "policy-unknown",
          fmt::format("Nothing shows whether {} is compacted. If it is, each key that moves leaves a stale row", name_),
          "plan with -b, or add a broker's metadata folder");
    }
    suggestMultiple(share);
  }

  /// Only a multiple of the count keeps each new partition's keys from one old partition.
  void suggestMultiple(std::optional<double> share) {
    const std::uint32_t from = plan_.from.partitions;
    const Scheme multiple{plan_.to.partitioner, (plan_.to.partitions + from - 1) / from * from};
    const std::optional<double> fewer = shareMovedBy(plan_.from, multiple);
    if (multiple.partitions > from && share && fewer && *fewer < *share) {
      add(Severity::Note, "better-count",
          fmt::format("{} partitions, a multiple of {}, would move about {} of the keys in place of {}",
                      multiple.partitions, from, percent(*fewer), percent(*share)),
          fmt::format("--to-partitions {}", multiple.partitions));
    }
  }

  void judgeRelief(const analysis::Projection& projection) {
    if (plan_.to.partitions <= plan_.from.partitions || report_->perPartition.empty() || report_->hotKeys.empty()) {
      return;
    }
    const std::uint64_t before = std::ranges::max(report_->perPartition, {}, &analysis::Load::records).records;
    const std::uint64_t after = std::ranges::max(projection.perPartition, {}, &analysis::Flow::records).records;
    const std::uint64_t hottest = report_->hotKeys.front().load.records;
    const bool isOneKey = hottest * 2 > after && hottest > 1;
    if (static_cast<double>(after) > kLeastRelief * static_cast<double>(before) || (isOneKey && hottest * 2 > before)) {
      add(Severity::Warning, "no-relief",
          fmt::format("The change would not help much: the busiest partition has {} now, and would have {}{}",
                      counted(before, "record"), withCommas(after),
                      isOneKey ? fmt::format(". One key has {}, and no count splits a key", withCommas(hottest)) : ""),
          isOneKey ? "give that key's records a finer key, or a topic of their own" : "");
    }
  }

  /// Streams gives an internal topic the highest count among the inputs of its part of the topology.
  [[nodiscard]] bool maySizeByTopic(std::uint32_t count) const {
    return count == 0 || count == plan_.from.partitions ||
           (count > plan_.from.partitions && count < plan_.to.partitions);
  }

  void sortTopics() {
    for (const auto& [name, count] : counts_) {
      const std::optional<roles::Role> role = roleOf(name);
      if (isOfStreams(role)) {
        std::vector<std::string>& ofApplication = internalTopics_[std::string(role->application)];
        if (maySizeByTopic(count)) {
          ofApplication.push_back(name);
        }
      } else if (role && role->source == name_ && role->kind == roles::Kind::Mirror) {
        add(Severity::Warning, "mirror-affected",
            fmt::format("{} mirrors it partition by partition, so its own readers and compacted rows fare the same",
                        name),
            "check its readers too, and have MirrorMaker copy any new topic");
      } else if (role && role->source == name_ && count >= plan_.from.partitions && count < plan_.to.partitions) {
        impact_.followers.push_back(name);
      }
    }
  }

  void addReader(const std::string& name, const tables::GroupFacts& group) {
    assignment::Question asked{.group = name, .topics = {{name_, plan_.from.partitions}}, .wantsRecommendation = false};
    const Result<assignment::Report> now = assignment::examine(asked, cluster_.snapshot);
    const bool isStreams = (now && now->consumer->isStreams()) || (!name.empty() && internalTopics_.contains(name));
    std::vector<std::string> inputs = keysOf(group.positions);
    std::erase_if(inputs, [&](const std::string& topic) { return isOfStreams(roleOf(topic)); });
    std::vector<std::string> alike = inputs;
    std::erase_if(alike,
                  [&](const std::string& topic) { return topic == name_ || countOf(topic) != plan_.from.partitions; });
    if (isStreams && addApplication({name, std::move(inputs)}, alike)) {
      return;
    }
    impact_.groups.push_back(name);
    if (!now || isStreams || now->verdict == assignment::Verdict::Shared) {
      return;
    }
    const assignors::Assignor* const assignor = now->now.assignor;
    if (impact_.movesKeys && !alike.empty() && now->consumer->mayJoin() &&
        (assignor == nullptr || assignor->cutsRanges())) {
      impact_.partners.insert(alike.begin(), alike.end());
      add(assignor != nullptr ? Severity::Error : Severity::Warning, "join-breaks",
          fmt::format("Group {} reads {} with {}{}. If it joins them, a key's records would reach different members",
                      inQuotes(name), name_, listSome(alike),
                      assignor != nullptr ? " by range, which gives equal partition numbers to one member"
                                          : ", which have the same count"));
    }
    asked.change = {.partitions = plan_.to.partitions, .topic = name_, .partitioner = question_.toPartitioner};
    const assignment::Dumps dumps =
        cluster_.records != nullptr ? assignment::Dumps{{name_, cluster_.records}} : assignment::Dumps();
    if (Result<assignment::Report> changed = assignment::examine(asked, cluster_.snapshot, dumps)) {
      addLoads(std::move(*changed));
    }
  }

  void addLoads(assignment::Report group) {
    const assignment::Distribution& after = group.after.value_or(group.now);
    if (plan_.to.partitions > plan_.from.partitions && after.measure == group.now.measure &&
        after.measure != assignment::Measure::Partitions &&
        static_cast<double>(after.busiest.least) > kLeastRelief * static_cast<double>(group.now.busiest.most)) {
      add(Severity::Note, "no-relief",
          fmt::format("By itself, the change does not relieve the busiest member of group {}", inQuotes(group.group)),
          "try more members with `keyroute assign --to-members`");
    }
    plan_.groups.push_back(std::move(group));
  }

  /// False if it has no state that the change could break.
  bool addApplication(detail::Application application, const std::vector<std::string>& alike) {
    const std::vector<std::string>& internal = internalTopics_[application.id];
    const bool isResized = plan_.to.partitions != plan_.from.partitions;
    if ((internal.empty() && cluster_.listsEveryTopic) || (!isResized && !impact_.movesKeys)) {
      return false;
    }
    add(Severity::Error, "streams-state-breaks",
        fmt::format("The Kafka Streams application {} reads {}. {}{}", inQuotes(application.id), name_,
                    isResized
                        ? "It would stop at its next start or rebalance, since its internal topics keep the old count"
                        : "Keys would reach tasks that do not have their state",
                    internal.empty() ? "" : ". These may depend on it: " + listInWords(internal)));
    if (!alike.empty()) {
      impact_.partners.insert(alike.begin(), alike.end());
      add(Severity::Warning, "join-breaks",
          fmt::format("{} also reads {}. Any of them that it joins with {} must keep the same count and partitioner",
                      inQuotes(application.id), listInWords(alike), name_));
    }
    impact_.applications.push_back(std::move(application));
    return true;
  }

  /// With no group in sight, state of the same count cannot be taken for another topic's.
  void addUnknownReaders() {
    std::vector<std::string> unclaimed;
    for (const auto& [application, topics] : internalTopics_) {
      std::ranges::copy_if(topics, std::back_inserter(unclaimed), [&, &id = application](const std::string& topic) {
        return countOf(topic) > 0 && (id.empty() || !cluster_.snapshot.groups.contains(id));
      });
    }
    const bool seesGroups = !cluster_.snapshot.groups.empty() || cluster_.readsEveryGroup;
    impact_.lacksReaders = !cluster_.readsEveryGroup && (!seesGroups || !unclaimed.empty());
    if (!unclaimed.empty() && (impact_.movesKeys || plan_.to.partitions != plan_.from.partitions)) {
      add(seesGroups ? Severity::Warning : Severity::Error, seesGroups ? "streams-unknown" : "streams-state-breaks",
          fmt::format(
              "Kafka Streams keeps state in {}, and no group shows what that is built from. An application that "
              "reads {} would break",
              listSome(unclaimed), name_));
    } else if (!seesGroups) {
      add(Severity::Warning, "readers-unknown",
          fmt::format("Nothing shows who reads {}, so a Kafka Streams application or a join may break", name_));
    }
  }

  void addDeclarations() {
    std::set<std::string> joined(question_.joinedWith.begin(), question_.joinedWith.end());
    if (const config::RoutingFile* const file = question_.file) {
      for (const config::Join& join : file->joins) {
        if (std::ranges::count(join.members, name_, &config::Join::Member::name) > 0) {
          std::ranges::for_each(join.members, [&](const auto& member) { joined.insert(member.name); });
        }
      }
      impact_.isEnforced = file->kafkaFilter.ruleFor(name_).mode == kafka::Mode::Enforce;
    }
    const bool changesHash = plan_.to.partitioner->formula != plan_.from.partitioner->formula;
    joined.erase(name_);
    for (const std::string& other : joined) {
      if (impact_.movesKeys && (changesHash || countOf(other) != plan_.to.partitions)) {
        impact_.partners.insert(other);
        add(Severity::Error, "join-breaks",
            fmt::format("{} is joined with {}, and the join misses each key that moves in only one of them", name_,
                        other));
      }
    }
    if (impact_.isEnforced && impact_.movesKeys) {
      add(changesHash ? Severity::Error : Severity::Warning, "filter-refuses",
          changesHash ? "The Kafka filter enforces the routing file's partitioner, and refuses batches of any other"
                      : fmt::format("The Kafka filter enforces {}, and refuses a producer that keeps the old count for "
                                    "more than {}",
                                    name_, counted(question_.file->kafkaFilter.resizeGraceSeconds, "second")));
    }
  }

  void chooseTopic() {
    const bool shrinks = plan_.to.partitions < plan_.from.partitions;
    if (shrinks) {
      add(Severity::Error, "partitions-removed", "Kafka cannot remove partitions");
    }
    if (shrinks || (impact_.isCompacted && impact_.movesKeys) || !impact_.applications.empty()) {
      for (std::uint32_t version = 2; impact_.newTopic.empty() || counts_.contains(impact_.newTopic); ++version) {
        impact_.newTopic = fmt::format("{}-v{}", name_, version);
      }
    }
  }

  [[nodiscard]] std::string headline() const {
    std::vector<std::string> changes;
    if (plan_.to.partitions != plan_.from.partitions) {
      changes.push_back(fmt::format("from {} to {}", plan_.from.partitions, counted(plan_.to.partitions, "partition")));
    }
    if (question_.toPartitioner != nullptr) {
      changes.push_back(fmt::format("to {}", plan_.to.partitioner->name));
    }
    const std::string change = fmt::format("{} {}", name_, listInWords(changes));
    if (!hasFault(plan_.findings)) {
      return fmt::format("Nothing that the input shows breaks if the steps below take {}.", change);
    }
    const std::string_view instead = impact_.newTopic.empty() ? " by itself" : " in place: move to a new topic";
    return fmt::format("Do not take {}{}.", change, impact_.isNotOurs ? "" : instead);
  }

  const Question& question_;
  const Cluster& cluster_;
  const std::string& name_;
  const analysis::Report* report_;
  tables::ByName<std::uint32_t> counts_;
  std::vector<std::string_view> groupIds_;
  tables::ByName<std::vector<std::string>> internalTopics_;  ///< By application: those that may follow from the topic.
  Plan plan_;
  detail::Impact impact_;
};

}  // namespace

Result<Plan> make(const Question& question, const Cluster& cluster) { return Planner(question, cluster).run(); }

std::set<std::string> possibleApplications(const tables::ByName<std::uint32_t>& topics) {
  std::set<std::string> ids;
  for (const auto& [name, count] : topics) {
    for (std::size_t dash = name.find('-', 1); dash != std::string::npos && isOfStreams(roles::roleOf(name));
         dash = name.find('-', dash + 1)) {
      ids.insert(name.substr(0, dash));
    }
  }
  return ids;
}

}  // namespace keyroute::plan
