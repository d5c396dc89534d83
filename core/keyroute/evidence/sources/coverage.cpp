#include <keyroute/evidence/sources/coverage.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/date.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>

namespace keyroute::sources {

void Reasons::add(std::string reason) {
  constexpr std::size_t kListedReasons = 3;
  if (++count <= kListedReasons) {
    first.push_back(std::move(reason));
  }
}

void Reasons::add(const Reasons& others) {
  for (const std::string& reason : others.first) {
    add(reason);
  }
  count += others.count - others.first.size();
}

std::string Reasons::text() const {
  const std::string listed = fmt::format("{}", fmt::join(first, "; "));
  return count > first.size() ? fmt::format("{}; and {} more", listed, withCommas(count - first.size())) : listed;
}

Extent Coverage::extent() const {
  if (!omissions.empty() || !faults.empty()) {
    return Extent::Sample;
  }
  return fromDumpsOnly ? Extent::Unknown : Extent::Whole;
}

Findings findings(const Coverage& coverage, bool asksWhatIsLive) {
  Findings found;
  if (coverage.isIncomplete()) {
    found.push_back({Severity::Warning, "incomplete",
                     "The result is incomplete, and holds only for what could be read: " + coverage.faults.text()});
  }
  if (!coverage.omissions.empty()) {
    found.push_back({Severity::Note, "sample",
                     fmt::format("Only part of the topic was read: {}. That shows how these records were placed. It "
                                 "cannot rule out a writer, a split key or a missed delete among the others",
                                 coverage.omissions.text())});
  }
  if (coverage.replicaEndsAtMs && (asksWhatIsLive || coverage.hasTombstones)) {
    found.push_back({Severity::Note, "lone-replica",
                     fmt::format("These files show the topic as it was at {}, the time of their newest record. Another "
                                 "replica may have later ones",
                                 formatDate(*coverage.replicaEndsAtMs))});
  }
  return found;
}

std::string namePartitions(std::span<const std::uint32_t> partitions) {
  constexpr std::size_t kNamedPartitions = 8;
  const auto named = firstFew(partitions, kNamedPartitions);
  return fmt::format(
      "partition{} {}{}", partitions.size() == 1 ? "" : "s", fmt::join(named, ", "),
      named.size() < partitions.size() ? fmt::format(" and {} more", partitions.size() - named.size()) : "");
}

bool isInternalTopic(std::string_view name) {
  return name == "__consumer_offsets" || name == "__transaction_state" || name == "__share_group_state" ||
         name == "__cluster_metadata" || name == "__remote_log_metadata";
}

}  // namespace keyroute::sources
