#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/evidence/assignment/detail/model.hpp>

namespace keyroute::assignment::detail {
namespace {

using assignors::Assignor;
using assignors::kNobody;
using assignors::Rule;

std::uint32_t positionOf(const std::vector<assignors::Topic>& topics, std::string_view name) {
  const auto found =
      std::ranges::lower_bound(topics, name, {}, [](const auto& topic) -> std::string_view { return topic.name; });
  return found != topics.end() && found->name == name ? static_cast<std::uint32_t>(found - topics.begin()) : kNobody;
}

/// Gives each member the subscription of its list. An empty list is one to every topic.
void subscribe(assignors::Group& group, std::vector<std::vector<std::uint32_t>> topicsByMember) {
  group.subscribeToAll();
  std::map<std::vector<std::uint32_t>, std::uint32_t> known{{{}, 0}, {group.subscriptions.front(), 0}};
  for (std::size_t member = 0; member < topicsByMember.size(); ++member) {
    const auto [entry, isNew] =
        known.try_emplace(std::move(topicsByMember[member]), static_cast<std::uint32_t>(group.subscriptions.size()));
    if (isNew) {
      group.subscriptions.push_back(entry->first);
    }
    group.members[member].subscription = entry->second;
  }
}

/// Puts the members in this order for good: their ids now sort so under every assignor.
void reorder(Present& present, std::span<const std::uint32_t> order) {
  std::vector<assignors::Member> members;
  std::vector<MemberLoad> loads;
  std::vector<std::uint32_t> newPosition(order.size());
  for (const std::uint32_t old : order) {
    newPosition[old] = static_cast<std::uint32_t>(members.size());
    members.push_back({.id = idAt(members.size()), .subscription = present.model.group.members[old].subscription});
    loads.push_back(std::move(present.members[old]));
  }
  present.model.group.members = std::move(members);
  present.members = std::move(loads);
  if (present.model.owners) {
    for (std::vector<std::uint32_t>& topic : *present.model.owners) {
      std::ranges::transform(topic, topic.begin(),
                             [&](auto owner) { return owner == kNobody ? owner : newPosition[owner]; });
    }
  }
}

Result<void> supposeMembers(const Question& question, std::uint32_t count, Present& present) {
  assignors::Group& group = present.model.group;
  std::vector<std::vector<std::uint32_t>> topicsByMember;
  std::set<std::string_view> names;
  for (const NamedMember& named : question.members) {
    if (!names.insert(named.name).second) {
      return fail(fmt::format("two members are named {}", inQuotes(named.name)));
    }
    std::set<std::uint32_t> topics;
    for (const std::string& topic : named.topics) {
      if (*topics.insert(positionOf(group.topics, topic)).first == kNobody) {
        return fail(fmt::format("{} subscribes to {}, which is unknown: give it with --topic", inQuotes(named.name),
                                inQuotes(topic)));
      }
    }
    topicsByMember.emplace_back(topics.begin(), topics.end());
    group.members.push_back({named.name, named.isStatic ? std::optional(named.name) : std::nullopt});
    present.members.push_back({.name = named.name, .facts = {.instanceId = named.isStatic ? named.name : ""}});
  }
  for (std::uint32_t position = 0; position < count; ++position) {
    group.members.push_back({.id = idAt(position)});
    present.members.push_back({.name = fmt::format("member-{}", position + 1)});
  }
  subscribe(group, std::move(topicsByMember));
  return {};
}

void addRealMembers(const tables::GroupFacts& facts, Present& present) {
  tables::ByName<std::uint32_t> uses;
  const auto shortName = [](const tables::MemberFacts& member) {
    return member.instanceId.empty() ? member.clientId : member.instanceId;
  };
  for (const auto& [id, member] : facts.members) {
    ++uses[shortName(member)];
  }
  Model& model = present.model;
  tables::ByName<std::uint32_t> positions;
  for (const auto& [id, member] : facts.members) {
    const std::string name = shortName(member);
    positions[id] = static_cast<std::uint32_t>(present.members.size());
    present.members.push_back({name.empty() || uses[name] > 1 ? id : name, id, member});
    for (const auto& [topic, partitions] : member.shared) {
      present.members.back().holdings.push_back({topic, partitions});
    }
    model.group.members.push_back({id, member.instanceId.empty() ? std::nullopt : std::optional(member.instanceId)});
  }
  model.group.subscribeToAll();
  assignors::Owners owners;
  bool hasOwner = false;
  for (const assignors::Topic& topic : model.group.topics) {
    std::vector<std::uint32_t>& owner = owners.emplace_back(topic.partitions, kNobody);
    if (const auto listed = facts.positions.find(topic.name); listed != facts.positions.end()) {
      for (const auto& [partition, position] : listed->second) {
        owner[partition] = position.owner.empty() ? kNobody : positions[position.owner];
        hasOwner = hasOwner || !position.owner.empty();
      }
    }
  }
  model.hasCountsOnly = !hasOwner;
  if (hasOwner) {
    model.owners = std::move(owners);
  }
}

/// The broker's word, in which KIP-848's `range` and the clients' have one name.
const Assignor* statedAssignor(const tables::GroupFacts& facts) {
  constexpr std::size_t kServerIdSize = 22;  // A UUID in base64. The older protocol's ids end in one of 36 characters.
  const Assignor* const named = assignors::findAssignor(facts.assignor).value_or(nullptr);
  const bool onServer =
      facts.isServerAssigned || (!facts.members.empty() && std::ranges::all_of(facts.members, [](const auto& member) {
        return member.first.size() == kServerIdSize && !member.first.starts_with(member.second.clientId);
      }));
  if (onServer && facts.assignor.empty()) {
    return assignors::assignorFor(Rule::Sticky, assignors::Host::Broker);
  }
  return onServer && named != nullptr && named->cutsRanges()
             ? assignors::assignorFor(Rule::Range, assignors::Host::Broker)
             : named;
}

std::vector<std::vector<std::uint32_t>> topicsHeld(const assignors::Owners& owners, std::size_t members) {
  std::vector<std::vector<std::uint32_t>> held(members);
  for (std::uint32_t topic = 0; topic < owners.size(); ++topic) {
    for (const std::uint32_t owner : owners[topic]) {
      if (owner != kNobody && (held[owner].empty() || held[owner].back() != topic)) {
        held[owner].push_back(topic);
      }
    }
  }
  return held;
}

/// The order of the members in which the assignor gives these owners. Empty if there is none.
std::vector<std::uint32_t> orderThatFits(const Assignor& assignor, bool isStated, assignors::Group group,
                                         const assignors::Owners& owners) {
  std::vector<std::uint32_t> order = assignors::memberOrder(assignor, group);
  if (assignor.rule == Rule::Sticky) {
    const assignors::Weights ones = assignors::unitWeights(group);
    const bool fits = std::ranges::equal(
        assignors::loadsOf(owners, ones, order.size()), assignors::boundsOf(assignor, group, ones).members,
        [](auto count, Interval bound) { return count >= bound.least && count <= bound.most; });
    return fits ? order : std::vector<std::uint32_t>();
  }
  if (assignors::assign(assignor, group) == owners) {
    return order;
  }
  // A table of offsets hides instance ids, which decide the order. With equal subscriptions, both range and round robin
  // reach their members for the first time in order.
  std::vector<std::uint64_t> first(order.size(), kNobody);
  std::uint64_t seen = 0;
  for (const std::uint32_t owner : std::views::join(owners)) {
    if (owner != kNobody) {
      first[owner] = std::min(first[owner], seen++);
    }
  }
  std::ranges::stable_sort(order, {}, [&](std::uint32_t member) { return first[member]; });
  for (std::size_t position = 0; position < order.size(); ++position) {
    group.members[order[position]] = {idAt(position), {}, group.members[order[position]].subscription};
  }
  // Any order is too weak a sign of an unnamed rule.
  const bool isTelling = isStated || (assignor.cutsRanges() && group.partitionCount() > order.size());
  return isTelling && assignors::assign(assignor, group) == owners ? order : std::vector<std::uint32_t>();
}

/// Works out the subscriptions, the assignor and the order of the members, which no table states, from the real owners.
/// Gives no order if they do not show it.
std::vector<std::uint32_t> explainOwners(Model& model, const assignors::Owners& owners, Findings& remarks) {
  std::vector<const Assignor*> candidates{model.assignor};
  if (model.assignor == nullptr) {
    candidates = collect(std::array{Rule::Range, Rule::RoundRobin, Rule::Sticky},
                         [&](Rule rule) { return model.consumer->assignorFor(rule); });
  }
  std::vector<std::uint32_t> order;
  const auto findFitting = [&] {
    const auto found = std::ranges::find_if(candidates, [&](const Assignor* each) {
      return each != nullptr && !(order = orderThatFits(*each, model.assignor != nullptr, model.group, owners)).empty();
    });
    return found == candidates.end() ? nullptr : *found;
  };
  const Assignor* fitting = findFitting();
  if (fitting == nullptr) {
    subscribe(model.group, topicsHeld(owners, model.group.members.size()));
    fitting = findFitting();
  }
  if (fitting == nullptr) {
    remarks.push_back({Severity::Note, "assignment-unexplained",
                       fmt::format("This is not what {} would give. Racks, another assignor or subscriptions that "
                                   "the table does not show may be behind it",
                                   model.assignor != nullptr ? model.assignor->name : "any known assignor")});
  } else if (model.assignor == nullptr) {
    remarks.push_back(
        {Severity::Note, "assignor-assumed",
         fmt::format("The assignor is taken to be {}, which gives this assignment. Others may too", fitting->name),
         "name it with --assignor, or add the output of kafka-consumer-groups --describe --state"});
    model.assignor = fitting;
  }
  if (!model.group.hasEqualSubscriptions()) {
    remarks.push_back({Severity::Note, "subscriptions-assumed",
                       "The members' subscriptions seem to differ. Each is taken to read only the topics that it has "
                       "partitions of"});
  }
  return order;
}

/// A table of offsets leaves out idle members, but their number may be known from the group's state.
void accountForUnlisted(const tables::GroupFacts& facts, Present& present, Findings& remarks) {
  const std::size_t listed = present.members.size();
  const std::size_t stated = facts.memberCount.value_or(static_cast<std::uint32_t>(listed));
  // Beside a member with two partitions of a topic, no assignor leaves a subscriber without any.
  bool mayHideIdle = !facts.listsIdleMembers && present.model.owners && !present.isIncomplete;
  for (std::vector<std::uint32_t> owners : present.model.owners.value_or(assignors::Owners())) {
    std::ranges::sort(owners);
    mayHideIdle = mayHideIdle && std::ranges::adjacent_find(owners) == owners.end();
  }
  if (stated > listed && mayHideIdle) {
    for (std::size_t count = 1; count <= stated - listed; ++count) {
      present.members.push_back({.name = fmt::format("unlisted-{}", count)});
      present.model.group.members.push_back({.id = "\x7f" + idAt(count)});
    }
  } else if (stated != listed) {
    present.isIncomplete = true;
    remarks.push_back({Severity::Warning, "table-incomplete",
                       fmt::format("The group has {}, but the tables show {}", counted(stated, "member"), listed),
                       "take them again, at one time"});
  } else if (mayHideIdle && !facts.memberCount) {
    remarks.push_back({Severity::Warning, "idle-members-hidden",
                       "This table has no row for a member without partitions, so there may be idle members too",
                       "add the output of kafka-consumer-groups --describe --members"});
  }
  if (facts.hasRivalOwners) {
    remarks.push_back({Severity::Warning, "table-incomplete", "The tables give one partition to different members",
                       "take them again, at one time"});
  }
  present.isIncomplete = present.isIncomplete || facts.hasRivalOwners || facts.hasUnreadRows;
}

}  // namespace

std::string idAt(std::size_t position) { return fmt::format("{:08}", position); }

Result<void> gatherMembers(const Question& question, const tables::GroupFacts* facts, Present& present,
                           Findings& remarks) {
  const tables::GroupFacts none;
  const tables::GroupFacts& group = facts != nullptr ? *facts : none;
  Model& model = present.model;
  model.consumer = &assignors::consumerOf(group.isIggys ? "iggy" : group.assignor,
                                          group.members.empty() ? "" : group.members.begin()->second.clientId);
  const Assignor* const named = question.assignor != nullptr ? question.assignor : statedAssignor(group);
  model.assignor = model.own(named) != nullptr ? model.own(named) : named;
  model.assignor = model.consumer->isStreams() ? &assignors::kStreamsAssignor : model.assignor;
  const std::uint32_t supposed = question.memberCount.value_or(
      question.members.empty() && !group.isShareGroup ? group.memberCount.value_or(0) : 0);
  KEYROUTE_RETURN_IF_ERROR(
      assignors::checkSize(std::max<std::size_t>({supposed, group.members.size(), question.members.size()}), 0));
  std::vector<std::uint32_t> order;
  if (group.members.empty()) {
    KEYROUTE_RETURN_IF_ERROR(supposeMembers(question, supposed, present));
    if (model.assignor == nullptr && (!present.members.empty() || question.change.members)) {
      model.assignor = assignors::assignorFor(Rule::Range);
      remarks.push_back({Severity::Note, "assignor-assumed",
                         "The assignor is taken to be range, the default of Java and librdkafka",
                         "name the assignor, if the group has another"});
    }
  } else if (!question.members.empty() || question.memberCount.value_or(0) > 0) {
    return fail("the table already shows the group's members. For a what-if, give --to-members");
  } else {
    addRealMembers(group, present);
    accountForUnlisted(group, present, remarks);
    if (model.owners && !present.isIncomplete && group.state != tables::GroupState::Rebalancing &&
        !model.consumer->isStreams()) {
      order = explainOwners(model, *model.owners, remarks);
    }
  }
  if (order.empty()) {
    order = assignors::memberOrder(model.assignor != nullptr ? *model.assignor : assignors::allAssignors().front(),
                                   model.group);
  }
  reorder(present, order);
  return {};
}

}  // namespace keyroute::assignment::detail
