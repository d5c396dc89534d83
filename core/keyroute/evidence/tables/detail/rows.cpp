#include <keyroute/evidence/tables/detail/rows.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/topic_name.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::tables::detail {
namespace {

bool isTopicName(std::string_view name) { return name != "-" && !kafkaNameProblem(name); }

std::optional<std::uint32_t> partitionIn(std::string_view cell) {
  const auto partition = parseInteger<std::uint32_t>(cell);
  return partition && *partition < limits::kDumpPartitions ? partition : std::nullopt;
}

/// Nothing for `-`, and for the negative numbers that stand for an unknown one.
std::optional<std::uint64_t> figureIn(std::string_view cell) {
  const auto figure = parseInteger<std::uint64_t>(cell);
  return figure && *figure <= limits::kTableFigure ? figure : std::nullopt;
}

bool isFigure(std::string_view cell) {
  return cell == "-" || cell == "unknown" || figureIn(cell) || parseInteger<std::int64_t>(cell).value_or(0) < 0;
}

std::string_view textIn(std::string_view cell) { return cell == "-" ? std::string_view() : cell; }

GroupFacts& groupOf(const Columns& row, const Context& context, Snapshot& snapshot) {
  return snapshot.groups[row.has("GROUP") ? std::string(row["GROUP"]) : context.group];
}

MemberFacts& noteMember(const Columns& row, std::string_view id, GroupFacts& group) {
  MemberFacts& member = group.members[std::string(id)];
  const auto fill = [](std::string& field, std::string_view cell) {
    field = textIn(cell).size() > field.size() ? textIn(cell) : field;  // The last row may be cut short.
  };
  fill(member.instanceId, row[row.has("INSTANCE-ID") ? "INSTANCE-ID" : "GROUP-INSTANCE-ID"]);
  fill(member.clientId, row["CLIENT-ID"]);
  fill(member.host, row["HOST"]);
  return member;
}

Position& notePosition(GroupFacts& group, std::string_view topic, std::uint32_t partition, std::string_view owner) {
  Position& position = group.positions[std::string(topic)][partition];
  if (!owner.empty()) {
    group.hasRivalOwners = group.hasRivalOwners || (!position.owner.empty() && position.owner != owner);
    position.owner = owner;
  }
  return position;
}

using Held = std::vector<std::pair<std::string_view, std::uint32_t>>;

/// `a:0,1;b:2` since Kafka 4.0, and `a(0,1), b(2)` before. Some versions leave the names out.
std::optional<Held> parseAssignment(std::string_view cell) {
  const bool inBrackets = cell.ends_with(')');
  Held held;
  for (std::string_view entry : split(textIn(cell), inBrackets ? ')' : ';')) {
    takeRun(entry, ", ");
    if (entry.empty()) {
      continue;
    }
    const auto [topic, numbers] = splitOnce(entry, inBrackets ? '(' : ':');
    for (const std::string_view number : split(numbers, ',')) {
      const auto partition = partitionIn(number);
      if (!partition || (!topic.empty() && !isTopicName(topic))) {
        return std::nullopt;
      }
      held.emplace_back(topic, *partition);
    }
  }
  return held;
}

}  // namespace

std::optional<ListedOffset> parseListedOffset(std::string_view line) {
  const std::vector<std::string_view> parts = split(trim(line), ':');
  if (parts.size() != 3 || !isTopicName(parts[0]) || !(parts[2].empty() || isFigure(parts[2]))) {
    return std::nullopt;
  }
  const auto partition = partitionIn(parts[1]);
  return partition ? std::optional(ListedOffset{parts[0], *partition, figureIn(parts[2])}) : std::nullopt;
}

void addListedOffset(const ListedOffset& listed, Snapshot& snapshot) {
  PartitionFacts& facts = snapshot.topics[std::string(listed.topic)].partitions[listed.partition];
  if (!listed.offset) {
    return;
  }
  facts.lowestListed = facts.listings++ == 0 ? *listed.offset : std::min(facts.lowestListed, *listed.offset);
  facts.highestListed = std::max(facts.highestListed, *listed.offset);
  facts.end = std::max(facts.end, listed.offset);
  snapshot.spansTwoListings = snapshot.spansTwoListings || facts.lowestListed != facts.highestListed;
}

GroupState parseState(std::string_view name) {
  if (name == "Stable") {
    return GroupState::Stable;
  }
  if (name == "Empty" || name == "Dead") {
    return GroupState::Empty;
  }
  const bool isMoving = name.ends_with("Rebalance") || name == "Assigning" || name == "Reconciling";
  return isMoving ? GroupState::Rebalancing : GroupState::Unknown;
}

bool addPositionRow(const Columns& row, const Context& context, Snapshot& snapshot) {
  const bool isRpk = row.has("MEMBER-ID");
  const std::string_view memberCell = row[isRpk ? "MEMBER-ID" : "CONSUMER-ID"];
  // A later cell shows that the member's id is whole. rpk leaves them all blank for a partition without a member.
  const bool isWhole = !row["HOST"].empty() || !row["CLIENT-ID"].empty() || (isRpk && memberCell.empty()) ||
                       (!isRpk && !row.has("CONSUMER-ID"));
  if (!isWhole || !isFigure(row["CURRENT-OFFSET"]) || !isFigure(row["LOG-END-OFFSET"]) || !isFigure(row["LAG"])) {
    return false;
  }
  const std::string_view member = textIn(memberCell);
  const auto partition = partitionIn(row["PARTITION"]);
  const bool isIdleMember = row["TOPIC"] == "-" && row["PARTITION"] == "-";
  if (!isIdleMember && (!partition || !isTopicName(row["TOPIC"]))) {
    return false;
  }
  GroupFacts& group = groupOf(row, context, snapshot);
  group.isRedpandas = group.isRedpandas || isRpk;
  if (!member.empty()) {
    noteMember(row, member, group);
  }
  if (partition) {
    PartitionFacts& facts = snapshot.topics[std::string(row["TOPIC"])].partitions[*partition];
    facts.start = std::max(facts.start, figureIn(row["LOG-START-OFFSET"]));
    facts.end = std::max(facts.end, figureIn(row["LOG-END-OFFSET"]));
    notePosition(group, row["TOPIC"], *partition, member).lag =
        row["LOG-END-OFFSET"] == "0" ? std::optional<std::uint64_t>(0) : figureIn(row["LAG"]);
  }
  return true;
}

bool addMemberRow(const Columns& row, const Context& context, Snapshot& snapshot) {
  const std::string_view column = row.has("ASSIGNMENT") ? "ASSIGNMENT" : "CURRENT-ASSIGNMENT";
  const auto count = parseInteger<std::uint32_t>(row["#PARTITIONS"]);
  const std::optional<Held> held = parseAssignment(row[column]);
  if (!count || !held || textIn(row["CONSUMER-ID"]).empty() || (row.has(column) && held->size() != *count)) {
    return false;
  }
  GroupFacts& group = groupOf(row, context, snapshot);
  group.listsIdleMembers = true;
  noteMember(row, row["CONSUMER-ID"], group).partitionCount = count;
  for (const auto& [topic, partition] : *held) {
    if (!topic.empty()) {
      snapshot.topics[std::string(topic)].partitions.try_emplace(partition);
      notePosition(group, topic, partition, row["CONSUMER-ID"]);
    }
  }
  const auto epoch = figureIn(row["CURRENT-EPOCH"]);
  const auto targetEpoch = figureIn(row["TARGET-EPOCH"]);
  group.isServerAssigned = group.isServerAssigned || epoch;
  if (epoch && targetEpoch && epoch != targetEpoch) {
    group.state = GroupState::Rebalancing;
  }
  return true;
}

bool addStateRow(const Columns& row, const Context& context, Snapshot& snapshot) {
  const auto members = parseInteger<std::uint32_t>(row["#MEMBERS"]);
  if (!members || parseState(row["STATE"]) == GroupState::Unknown) {
    return false;
  }
  GroupFacts& group = groupOf(row, context, snapshot);
  group.state = std::max(group.state, parseState(row["STATE"]));
  group.assignor = textIn(row["ASSIGNMENT-STRATEGY"]);
  group.memberCount = members;
  group.isServerAssigned = group.isServerAssigned || figureIn(row["GROUP-EPOCH"]);
  return true;
}

bool addWatermarkRow(const Columns& row, const Context& context, Snapshot& snapshot) {
  const auto partition = partitionIn(row["PARTITION"]);
  if (!partition || !isFigure(row["LOG-START-OFFSET"]) || !isFigure(row["HIGH-WATERMARK"])) {
    return false;
  }
  PartitionFacts& facts = snapshot.topics[context.topic].partitions[*partition];
  facts.start = std::max(facts.start, figureIn(row["LOG-START-OFFSET"]));
  facts.end = std::max(facts.end, figureIn(row["HIGH-WATERMARK"]));
  return true;
}

Result<void> addLogDirs(json::Node root, Snapshot& snapshot) {
  if (!root["brokers"].isArray()) {
    return fail("the JSON is not that of `kafka-log-dirs`: it has no list of brokers");
  }
  const auto addReplica = [&](json::Node replica) {
    const std::string_view name = replica["partition"].string().value_or("");
    const std::string_view topic = name.substr(0, name.rfind('-'));
    const auto partition = partitionIn(name.substr(name.rfind('-') + 1));
    const auto size = figureIn(replica["size"].exists() ? replica["size"].source() : "");
    const bool isSound = partition && size && topic != name && isTopicName(topic);
    if (isSound && !replica["isFuture"].boolean().value_or(false)) {  // A future replica is a move under way.
      std::optional<std::uint64_t>& bytes = snapshot.topics[std::string(topic)].partitions[*partition].bytes;
      bytes = std::max(bytes, size);
    }
    return isSound;
  };
  std::size_t failedFolders = 0;
  for (const json::Node broker : root["brokers"]) {
    for (const json::Node folder : broker["logDirs"]) {
      failedFolders += folder["error"].isSet() ? 1U : 0U;
      for (const json::Node replica : folder["partitions"]) {
        if (!addReplica(replica)) {
          return fail(fmt::format("{} is not a partition with a size", inQuotes(replica.source())));
        }
      }
    }
  }
  if (failedFolders > 0) {
    snapshot.remarks.push_back({Severity::Warning, "table-incomplete",
                                fmt::format("The brokers could not read {}", counted(failedFolders, "log folder"))});
  }
  return {};
}

}  // namespace keyroute::tables::detail
