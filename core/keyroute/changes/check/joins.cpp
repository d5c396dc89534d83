#include <keyroute/changes/check/joins.hpp>

#include <fmt/format.h>

#include <keyroute/base/capped_findings.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::check {

std::optional<std::string> whyNotCoPartitioned(const config::RoutingFile& file, std::string_view one,
                                               std::string_view other) {
  const config::Topic* const left = file.findTopic(one);
  const config::Topic* const right = file.findTopic(other);
  if (left == nullptr || right == nullptr) {
    return std::nullopt;
  }
  if (left->segments || right->segments) {
    return fmt::format("{} is scalable, so its segments split and merge by themselves", left->segments ? one : other);
  }
  const std::uint32_t count = left->partitioning.partitions.value;
  if (count != right->partitioning.partitions.value) {
    return fmt::format("{} has {} and {} has {}", one, counted(count, "partition"), other,
                       withCommas(right->partitioning.partitions.value));
  }
  const partition::Partitioner& leftClient = *left->partitioning.partitioner.value;
  const partition::Partitioner& rightClient = *right->partitioning.partitioner.value;
  if (!partition::formulasAgree(leftClient.formula, rightClient.formula, count)) {
    return fmt::format("{} is placed by {} and {} by {}", one, leftClient.name, other, rightClient.name);
  }
  if (leftClient.formula.hash == partition::KeyHash::None && count > 1) {
    return fmt::format("{} ignores keys", leftClient.name);
  }
  return std::nullopt;
}

Findings checkJoins(const config::RoutingFile& file) {
  CappedFindings findings;
  for (const config::Join& join : file.joins) {
    const config::Join::Member* first = nullptr;
    for (const config::Join::Member& member : join.members) {
      if (first == nullptr) {
        first = file.findTopic(member.name) != nullptr ? &member : nullptr;
      } else if (const auto why = whyNotCoPartitioned(file, first->name, member.name)) {
        findings.add(Severity::Error, "join-mismatch",
                     fmt::format("the join of {} and {} misses rows, because {}", first->name, member.name, *why),
                     std::string(kJoinRemedy), member.node.place());
      }
    }
  }
  return findings.take();
}

}  // namespace keyroute::check
