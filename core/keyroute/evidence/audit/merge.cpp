#include <keyroute/evidence/audit/merge.hpp>

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/evidence/audit/detail/joins.hpp>

namespace keyroute::audit {
namespace {

Result<void> checkShards(const std::vector<SavedPart>& parts) {
  const auto first = std::ranges::find_if(parts, [](const SavedPart& part) { return part.report.shard.has_value(); });
  if (first == parts.end()) {
    return {};
  }
  const std::uint32_t count = first->report.shard->count;
  std::map<std::uint32_t, std::string_view> names;
  for (const auto& [name, report] : parts) {
    if (!report.shard || report.shard->count != count) {
      return fail(fmt::format("{} is one of {} shards, and {} is not", first->name, count, name));
    }
    if (const auto [known, isNew] = names.emplace(report.shard->index, name); !isNew) {
      return fail(
          fmt::format("shard {}/{} is given twice: {} and {}", report.shard->index, count, known->second, name));
    }
  }
  std::uint32_t missing = 0;
  while (names.contains(missing)) {
    ++missing;
  }
  if (missing < count) {
    return fail(fmt::format("shard {}/{} is missing, so its topics would pass unread", missing, count));
  }
  return {};
}

}  // namespace

Result<Report> merge(std::vector<SavedPart> parts, Reader reader) {
  KEYROUTE_RETURN_IF_ERROR(checkShards(parts));
  Report merged;
  std::map<std::string, std::string_view> sources;
  std::set<std::string> said;
  for (auto& [name, report] : parts) {
    if (!describeUnlisted(report).empty()) {
      return fail(name + " is from a link, and has only the worst topics");
    }
    for (Topic& topic : report.topics) {
      if (const auto [known, isNew] = sources.emplace(topic.name(), name); !isNew) {
        return fail(fmt::format("{} and {} both have the topic {}. To compare two audits, give one as the baseline",
                                known->second, name, inQuotes(topic.name())));
      }
      std::ranges::for_each(topic.findings, [](TypedFinding& finding) { finding.change.reset(); });
      merged.topics.push_back(std::move(topic));
    }
    for (SharedFinding& shared : report.findings) {
      shared.finding.change.reset();
      // Each shard makes the same remarks on the cluster.
      if (said.insert(shared.finding.message).second) {
        merged.findings.push_back(std::move(shared));
      }
    }
    std::ranges::move(report.soundJoins, std::back_inserter(merged.soundJoins));
    merged.groups += report.groups;
  }
  detail::findRelatedTopics(merged);
  merged.rank();
  word(merged, reader);
  return merged;
}

}  // namespace keyroute::audit
