#include <keyroute/changes/check/joins.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <keyroute/changes/diff/detail/comparison.hpp>
#include <keyroute/changes/diff/movement.hpp>

namespace keyroute::diff::detail {
namespace {

/// Each two topics of a join, in the order of their names, with the later one's node.
using JoinedPairs = std::map<std::pair<std::string_view, std::string_view>, json::Node>;

JoinedPairs joinedPairsOf(const config::RoutingFile& file) {
  JoinedPairs pairs;
  for (const config::Join& join : file.joins) {
    for (std::size_t later = 1; later < join.members.size(); ++later) {
      for (const config::Join::Member& earlier : std::span(join.members).first(later)) {
        pairs.emplace(std::minmax<std::string_view>({earlier.name, join.members[later].name}),
                      join.members[later].node);
      }
    }
  }
  return pairs;
}

}  // namespace

void compareJoins(Comparison& comparison) {
  std::set<std::string_view> moved;
  for (const TopicPair& pair : comparison.topics.pairs) {
    if (!comparison.after.joins.empty() && keysCanMove(*pair.before, *pair.after)) {
      moved.insert(pair.after->name);
    }
  }
  JoinedPairs before = joinedPairsOf(comparison.before);
  for (const auto& [names, node] : joinedPairsOf(comparison.after)) {
    const auto [one, other] = names;
    const bool wasBroken = before.erase(names) > 0 && check::whyNotCoPartitioned(comparison.before, one, other);
    const auto why = check::whyNotCoPartitioned(comparison.after, one, other);
    if (why && !wasBroken) {
      if (Finding* finding = comparison.open(Severity::Breaking, "join-broken", node)) {
        finding->message = fmt::format("the join of {} and {} now misses rows, because {}", one, other, *why);
        finding->fix = check::kJoinRemedy;
      }
    } else if (!why && (moved.contains(one) || moved.contains(other))) {
      if (Finding* finding = comparison.open(Severity::Caution, "join-moved", node)) {
        finding->message =
            fmt::format("{} and {} agree on new rows, but their join misses those written before", one, other);
        finding->fix = "publish the existing rows again";
      }
    }
  }
  for (const auto& [names, node] : before) {
    if (Finding* finding =
            comparison.open(Severity::Caution, "join-removed", comparison.after.document.root()["joins"])) {
      const auto why = check::whyNotCoPartitioned(comparison.after, names.first, names.second);
      finding->message = fmt::format("the join of {} and {} is no longer guarded{}", names.first, names.second,
                                     why ? ", and " + *why : "");
      finding->fix = "make sure that nothing joins them any more";
    }
  }
}

}  // namespace keyroute::diff::detail
