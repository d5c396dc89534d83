#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/routing/config/detail/sections.hpp>

namespace keyroute::config::detail {
namespace {

void readJoinMembers(json::Reader& reader, const RoutingFile& file, json::Node topics, Join& join) {
  if (topics.size() < 2 || topics.size() > Join::kMostTopics) {
    reader.error(topics, "out-of-range",
                 fmt::format("a join has 2 to {} topics, and this one has {}", Join::kMostTopics, topics.size()));
    return;
  }
  for (const json::Node node : topics) {
    if (!node.string()) {
      reader.wrongType(node, "a string");
      continue;
    }
    const Topic* const declared = referencedTopic(reader, file, node);
    std::string name(declared != nullptr ? declared->displayName() : trim(*node.string()));
    if (std::ranges::count(join.members, name, &Join::Member::name) > 0) {
      reader.error(node, "unknown-value", fmt::format("the join has {} already", inQuotes(name)), "name another topic");
    }
    join.members.push_back({std::move(name), node});
  }
}

}  // namespace

void readJoins(json::Reader& reader, RoutingFile& file) {
  const json::Node joins = file.document.root()["joins"];
  for (const json::Node node : reader.array(joins) ? joins : json::Node()) {
    if (!reader.full() && reader.element(node, {"topics"})) {
      if (const json::Node topics = reader.required(node, "topics"); reader.array(topics)) {
        readJoinMembers(reader, file, topics, file.joins.emplace_back());
      }
    }
  }
}

}  // namespace keyroute::config::detail
