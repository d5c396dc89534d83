#include <keyroute/evidence/assignment/assignment.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/evidence/assignment/detail/model.hpp>

namespace keyroute::assignment {
namespace {

using detail::Model;

Verdict judge(const detail::Present& present, const tables::GroupFacts* facts, const Distribution& now) {
  const bool isSupposed = !now.members.empty() && !present.model.owners && !present.model.hasCountsOnly;
  if (!isSupposed && facts != nullptr && facts->state == tables::GroupState::Rebalancing) {
    return Verdict::Rebalancing;
  }
  if (facts != nullptr && facts->isShareGroup) {
    return Verdict::Shared;
  }
  if (now.members.empty()) {
    return facts != nullptr && facts->hasUnreadRows ? Verdict::Incomplete : Verdict::NoMembers;
  }
  if (present.isIncomplete) {
    return Verdict::Incomplete;
  }
  if (now.isEven()) {
    return Verdict::Even;
  }
  return now.idle.least > 0 || now.busiest.least > now.evenLimit ? Verdict::Uneven : Verdict::DependsOnHistory;
}

Result<void> checkChange(const Model& model, const Change& change, Verdict verdict) {
  if (verdict == Verdict::Shared) {
    return fail("a share group's members take records from the same partitions, so there is no assignment to change");
  }
  if (model.consumer->isStreams()) {
    return fail(
        "Kafka Streams deals out tasks by its own assignor, which cannot be changed or predicted. For another "
        "partition count, ask `keyroute plan`");
  }
  if (change.assignor != nullptr && model.own(change.assignor) == nullptr) {
    return fail(fmt::format("{} has no assignor that works as {} does", model.consumer->name, change.assignor->name));
  }
  if (model.group.topics.empty()) {
    return fail("a what-if needs the group's topics: add the table of --describe, or give --topic NAME=PARTITIONS");
  }
  if (model.group.members.empty() && !change.members) {
    return fail("the group has no members to assign to: give --to-members");
  }
  if (model.assignor == nullptr && change.assignor == nullptr) {
    return fail("the input does not show the group's assignor: name it with --assignor");
  }
  return assignors::checkSize(change.members.value_or(0),
                              std::uint64_t{change.partitions.value_or(0)} * model.group.topics.size());
}

void remarkOnResize(const Model& model, std::uint32_t partitions, Findings& remarks) {
  std::vector<std::string> shrunk;
  std::vector<std::string> withoutKeys;
  for (std::size_t index = 0; index < model.loads.size(); ++index) {
    const assignors::Topic& topic = model.group.topics[index];
    if (partitions < topic.partitions) {
      shrunk.push_back(topic.name);
    }
    if (partitions == topic.partitions) {
      continue;
    }
    if (!model.loads[index].hasKeys()) {
      withoutKeys.push_back(topic.name);
    } else if (const auto& part = model.loads[index].dump->report().hashedPart) {
      remarks.push_back({Severity::Note, "part-hashed",
                         fmt::format("The keys of {} stay together by {}, so the what-if hashes only that", topic.name,
                                     describe(*part))});
    }
  }
  const bool isIggys = model.consumer->isIggy();
  if (!shrunk.empty()) {
    remarks.push_back(
        {Severity::Warning, "partitions-removed",
         isIggys ? fmt::format("Iggy deletes the messages of the partitions that it removes from {}", listSome(shrunk))
                 : fmt::format("Kafka cannot remove partitions, so {} would have to be made anew", listSome(shrunk))});
  }
  if (!withoutKeys.empty() && model.measure() != Measure::Partitions) {
    remarks.push_back({Severity::Warning, "keys-unknown",
                       fmt::format("The load on {} partitions cannot be told without the keys of {} and their hash",
                                   partitions, listSome(withoutKeys)),
                       isIggys ? "add a list of the keys, since Iggy stores none"
                               : "add a dump of each topic, and -p if its records show no client"});
  }
}

/// A table of offsets that has lost the member with the highest partitions looks whole, and that one may be overloaded.
void remarkOnUnstatedSize(const tables::Snapshot& snapshot, const tables::GroupFacts& facts, Report& report) {
  const auto hasOwnCount = [&](const assignors::Topic& topic) {
    const auto found = snapshot.topics.find(topic.name);
    return found != snapshot.topics.end() && found->second.partitionCount;
  };
  if (!facts.memberCount && !std::ranges::all_of(report.now.topics, hasOwnCount)) {
    report.remarks.push_back({Severity::Note, "counts-assumed",
                              "Each topic is taken to end at its highest partition in the table. A table that has lost "
                              "the rows above that looks whole",
                              "add the output of kafka-consumer-groups --describe --state"});
  }
}

/// Idle members do not show in a table of offsets, so this is said before any are added.
void remarkOnRangeLimit(const Model& model, Report& report) {
  const std::uint32_t largest = model.largestCount();
  if (model.assignor != nullptr && model.assignor->cutsRanges() && model.group.topics.size() > 1 &&
      model.group.members.size() == largest && model.group.hasEqualSubscriptions()) {
    report.remarks.push_back(
        {Severity::Note, "range-limits-members",
         fmt::format("Range deals out each topic by itself, so it can use only {}, however many there are",
                     counted(largest, "member")),
         fmt::format("{}roundrobin in {} could use {}",
                     model.consumer->mayJoin() ? "unless the group joins these topics, " : "", model.consumer->setting,
                     model.group.partitionCount())});
  }
}

Result<void> addWhatIf(const detail::Present& present, Change change, Report& report) {
  const Model& model = present.model;
  KEYROUTE_RETURN_IF_ERROR(checkChange(model, change, report.verdict));
  if (change.partitions) {
    remarkOnResize(model, *change.partitions, report.remarks);
  }
  change.assignor = model.own(change.assignor);
  const Model changed = detail::changed(model, change);
  if (detail::partsJoin(model, changed)) {
    report.remarks.push_back({Severity::Warning, "join-parted",
                              "After the change, equal partition numbers of the topics go to different members. If "
                              "the group joins those topics, it then misses rows",
                              "keep range for a join"});
  }
  report.change = change;
  Distribution& after = report.after.emplace(detail::distribute(changed, present.members));
  for (MemberLoad& member : after.members) {
    const bool isKeptUpWith =
        report.keepsUp && after.measure == report.now.measure && member.load.most <= report.now.busiest.most;
    member.isOverloaded = member.isOverloaded && !isKeptUpWith;
  }
  return {};
}

KeyPlace placeOfKey(const Distribution& distribution, std::size_t topic, const partition::Partitioner* partitioner,
                    std::string_view bytes) {
  const assignors::Topic& declared = distribution.topics[topic];
  if (partitioner == nullptr) {
    return {};
  }
  KeyPlace place{.partition = partition::place(*partitioner, bytes, declared.partitions).partition()};
  for (std::size_t member = 0; place.partition && member < distribution.members.size(); ++member) {
    if (distribution.members[member].holds(declared.name, *place.partition)) {
      place.member = member;
    }
  }
  return place;
}

/// Each client that still writes the topic, or else the one that is named or assumed.
std::vector<const partition::Partitioner*> writersOf(const analysis::Analysis* dump, const Question& question) {
  if (dump == nullptr) {
    return {question.partitioner != nullptr ? question.partitioner : &partition::defaultPartitioner()};
  }
  const analysis::Report& report = dump->report();
  std::vector<const partition::Partitioner*> writers{report.current ? report.current->partitioner
                                                                    : question.partitioner};
  for (const analysis::FittedHash& producer : report.hashes) {
    const auto isListed = [&](const auto* writer) { return std::ranges::count(producer.partitioners, writer) > 0; };
    if (!producer.stopped && std::ranges::none_of(writers, isListed)) {
      writers.push_back(producer.partitioners.front());
    }
  }
  return writers;
}

void followKey(const Question& question, const std::string& key, const Model& model, Report& report) {
  report.key = key;
  for (std::size_t topic = 0; topic < model.loads.size(); ++topic) {
    const analysis::Analysis* const dump = model.loads[topic].dump;
    const std::string_view bytes = dump != nullptr ? dump->report().hashedBytes(key) : key;
    for (const partition::Partitioner* const writer : writersOf(dump, question)) {
      const bool isShown = dump != nullptr && !dump->report().hashes.empty();
      report.keyRoutes.push_back({model.group.topics[topic].name, writer,
                                  writer != nullptr && !isShown && question.partitioner == nullptr,
                                  placeOfKey(report.now, topic, writer, bytes),
                                  report.after ? placeOfKey(*report.after, topic, writer, bytes) : KeyPlace()});
    }
  }
}

/// Redpanda picks the partition by another hash, so only its own word counts there.
void locateOffsets(const Question& question, const tables::Snapshot& snapshot, const tables::GroupFacts* facts,
                   Report& report) {
  if (facts != nullptr && (facts->offsetsPartition || facts->isRedpandas || facts->isIggys)) {
    report.offsetsPartition = facts->offsetsPartition;
  } else if (!report.group.empty()) {
    const auto topic = snapshot.topics.find("__consumer_offsets");
    const std::uint32_t seen = topic == snapshot.topics.end() ? 0 : topic->second.partitionCount.value_or(0);
    const std::uint32_t count = question.offsetsPartitions.value_or(seen > 0 ? seen : assignors::kOffsetsPartitions);
    report.offsetsPartitions = count;
    report.offsetsPartition = assignors::offsetsPartition(report.group, count);
  }
}

}  // namespace

bool MemberLoad::holds(std::string_view topic, std::uint32_t partition) const {
  const auto held = std::ranges::lower_bound(holdings, topic, std::less(), &Holding::topic);
  return held != holdings.end() && held->topic == topic && std::ranges::binary_search(held->partitions, partition);
}

Result<const tables::ByName<tables::GroupFacts>::value_type*> chooseGroup(const tables::Snapshot& snapshot,
                                                                          const std::string& name) {
  const auto& groups = snapshot.groups;
  if (groups.empty()) {
    return nullptr;
  }
  if (const auto named = groups.find(name); named != groups.end() && !name.empty()) {
    return &*named;
  }
  if (groups.size() == 1 && (name.empty() || groups.begin()->first.empty())) {
    return &*groups.begin();
  }
  const std::vector<std::string> names = keysOf(groups);
  Suggester suggester(name);
  std::ranges::for_each(names, [&](const std::string& other) { suggester.consider(other); });
  if (name.empty()) {
    return fail(fmt::format("there are {}: {}. Choose one with --group, or give them all to `keyroute audit`",
                            counted(names.size(), "group"), listSome(names)));
  }
  return fail(
      fmt::format("there is no group {}; {}", inQuotes(name), suggester.question("there is " + listSome(names))));
}

Result<Report> examine(const Question& question, const tables::Snapshot& snapshot, const Dumps& dumps) {
  const auto group = chooseGroup(snapshot, question.group);
  KEYROUTE_RETURN_IF_ERROR(group);
  const tables::GroupFacts* const facts = *group != nullptr ? &(*group)->second : nullptr;
  Report report{.group = facts != nullptr && question.group.empty() ? (*group)->first : question.group};
  Result<detail::Present> present = detail::gather(question, snapshot, facts, dumps, report.remarks);
  KEYROUTE_RETURN_IF_ERROR(present);
  const Model& model = present->model;
  const bool asksOnlyForOffsets = !report.group.empty() && model.group.topics.empty() && present->members.empty();
  if (model.group.topics.empty() && !model.hasCountsOnly && (!asksOnlyForOffsets || question.key)) {
    const auto broken = std::ranges::find(snapshot.remarks, "table-incomplete", &Finding::code);
    return fail("nothing shows the group's topics: " +
                (broken != snapshot.remarks.end()
                     ? broken->message
                     : "give the table of kafka-consumer-groups --describe, or --topic NAME=PARTITIONS"));
  }
  if (facts == nullptr && present->members.empty() && !asksOnlyForOffsets) {
    return fail(
        "nothing shows the group's members: give the table of kafka-consumer-groups --describe, or --members N");
  }
  report.state = facts != nullptr ? facts->state : report.state;
  report.supposesMembers =
      facts != nullptr && facts->members.empty() && facts->memberCount.value_or(0) == 0 && !present->members.empty();
  report.hidesMembers = facts != nullptr && facts->hidesMembers;
  report.consumer = model.consumer;
  locateOffsets(question, snapshot, facts, report);
  report.now = detail::distribute(model, present->members);
  report.verdict = facts == nullptr && asksOnlyForOffsets ? Verdict::NotDescribed : judge(*present, facts, report.now);
  if (report.verdict == Verdict::Uneven || report.verdict == Verdict::DependsOnHistory) {
    report.causes = detail::findCauses(model, report.now);
    if (!model.hasCountsOnly && question.wantsRecommendation) {
      report.recommendation = detail::recommend(model, report.now);
    }
  } else {
    std::ranges::for_each(report.now.members, [](MemberLoad& member) { member.isOverloaded = false; });
  }
  if (facts != nullptr) {
    detail::judgeLag(snapshot, *facts, report);
  }
  if (facts != nullptr && report.now.basis == Basis::Observed && report.verdict == Verdict::Even) {
    remarkOnRangeLimit(model, report);
    remarkOnUnstatedSize(snapshot, *facts, report);
  }
  KEYROUTE_RETURN_IF_ERROR(question.change.empty() ? Result<void>() : addWhatIf(*present, question.change, report));
  if (question.key) {
    followKey(question, *question.key, model, report);
  }
  return report;
}

}  // namespace keyroute::assignment
