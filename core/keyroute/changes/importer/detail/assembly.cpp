#include <keyroute/changes/importer/detail/assembly.hpp>

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/changes/check/check.hpp>
#include <keyroute/routing/config/rewrite.hpp>
#include <keyroute/routing/consumers/plan.hpp>

namespace keyroute::importer::detail {
namespace {

Json parseTrusted(std::string_view text) { return Json::parse(text, nullptr, false); }

std::string subjectOf(const Fact& fact) {
  std::string field = fmt::to_string(fmt::join(fact.path, "."));
  if (fact.owner == Fact::Owner::File || fact.owner == Fact::Owner::Namespace) {
    return field;
  }
  return fmt::format("{} of {} {}", field, fact.owner == Fact::Owner::Topic ? "topic" : "marker", inQuotes(fact.name));
}

/// A routing file may spell a class in lower case, or a producer's setting as a number.
bool meanTheSame(std::string_view field, const Json& one, const Json& other) {
  const auto spelling = [&](const Json& value) {
    const std::string text = value.is_string() ? value.get<std::string>() : json::compact(value);
    return field == "topicClass" || field == "defaultTopicClass" ? lowerCase(text) : text;
  };
  return one == other || spelling(one) == spelling(other);
}

void appendMember(std::string& path, const std::string& name) {
  if (name.find('.') != std::string::npos) {
    path += '[' + inQuotes(name) + ']';
  } else {
    path.append(path.empty() ? "" : ".").append(name);
  }
}

void dropNullMembers(Json& object) {
  for (auto member = object.begin(); member != object.end();) {
    member = member->is_null() ? object.erase(member) : std::next(member);
  }
}

}  // namespace

Assembly::Assembly(std::vector<InputReport>& reports, Prefer prefer) : reports_(reports), prefer_(prefer) {
  file_["version"] = config::kRoutingFileVersion;
  // Sections keep this order whatever the order of the inputs. Those that stay null are dropped.
  for (const char* const section : {"autoScaleRules", "layout", "defaults", "namespaces", "topicMapping", "producer"}) {
    file_[section] = nullptr;
  }
}

void Assembly::startFrom(config::RoutingFile base, std::size_t input) {
  json::Edit edit(base.document);
  config::writeImpliedIds(base, edit);
  config::redactSecrets(base.document.root(), edit);
  file_ = parseTrusted(edit.text());
  for (std::size_t index = 0; index < base.namespaces.size(); ++index) {
    const config::Namespace& declared = base.namespaces[index];
    nextStreamId_ = std::max(nextStreamId_, declared.id + 1);
    Space& space = spaces_[declared.name];
    space.index = index;
    for (std::uint32_t position = 0; position < declared.topicCount; ++position) {
      const config::Topic& topic = base.topics[declared.firstTopic + position];
      space.topics.emplace(topic.name, position);
      space.nextTopicId = std::max(space.nextTopicId, topic.id + 1);
    }
  }
  if (base.topicMapping) {
    for (const mapping::Rule& rule : base.topicMapping->rules()) {
      markers_.emplace(rule.marker, markers_.size());
    }
  }
  base_ = std::move(base);
  baseInput_ = input;
}

void Assembly::add(const Contribution& contribution, std::size_t input) {
  for (const Fact& fact : contribution.facts) {
    const Origin origin{input, fact.place};
    const std::string space = namespaceFor(contribution, fact);
    Cursor cursor{&file_, {}};
    if (fact.owner == Fact::Owner::Namespace) {
      cursor = namespaceEntry(space, origin);
    } else if (fact.owner == Fact::Owner::Topic) {
      cursor = topicEntry(space, fact.name, origin);
    } else if (fact.owner == Fact::Owner::Marker) {
      cursor = markerEntry(fact.name, origin);
    }
    if (!fact.path.empty()) {
      set(std::move(cursor), fact, origin, inheritedValue(space, fact));
    } else if (const std::string name = space + '/' + fact.name;
               contribution.metadata && (prefer_ == Prefer::Last || !state_.topics.contains(name))) {
      state_.topics.insert_or_assign(
          name, segments::Metadata{contribution.metadata->graph, contribution.metadata->properties, {}});
    }
  }
}

std::string Assembly::namespaceFor(const Contribution& contribution, const Fact& fact) const {
  if (!contribution.namespaceName.empty()) {
    return contribution.namespaceName;
  }
  if (!base_) {
    return "default";
  }
  if (const config::Topic* known = base_->findTopic(fact.name)) {
    return base_->namespaceOf(*known).name;
  }
  return base_->namespaces.size() == 1 ? base_->namespaces.front().name : "default";
}

Assembly::Cursor Assembly::namespaceEntry(const std::string& name, const Origin& origin) {
  Json& list = file_["namespaces"];
  const auto [space, isNew] = spaces_.try_emplace(name, Space{list.size(), 0, {}});
  std::string path = fmt::format("namespaces[{}]", space->second.index);
  if (isNew) {
    list.push_back({{"name", name}, {"id", nextStreamId_++}});
    origins_.emplace(path, origin);
  }
  return {&list[space->second.index], std::move(path)};
}

Assembly::Cursor Assembly::topicEntry(const std::string& space, const std::string& name, const Origin& origin) {
  const Cursor owner = namespaceEntry(space, origin);
  Space& known = spaces_[space];
  Json& list = (*owner.value)["topics"];
  const auto [topic, isNew] = known.topics.try_emplace(name, list.size());
  std::string path = fmt::format("{}.topics[{}]", owner.path, topic->second);
  if (isNew) {
    list.push_back({{"name", name}, {"id", known.nextTopicId++}});
    origins_.emplace(path, origin);
  }
  return {&list[topic->second], std::move(path)};
}

Assembly::Cursor Assembly::markerEntry(const std::string& marker, const Origin& origin) {
  Json& list = file_["topicMapping"]["mappings"];
  const auto [rule, isNew] = markers_.try_emplace(marker, list.size());
  std::string path = fmt::format("topicMapping.mappings[{}]", rule->second);
  if (isNew) {
    list.push_back(Json::object({{"marker", marker}}));
    origins_.emplace(path, origin);
  }
  return {&list[rule->second], std::move(path)};
}

/// What the file that we started from already means, without saying it at that place.
std::optional<Json> Assembly::inheritedValue(const std::string& space, const Fact& fact) const {
  if (!base_) {
    return std::nullopt;
  }
  if (const auto& mapped = base_->topicMapping; mapped && fact.path.back() == "defaultTopicClass") {
    return Json(mapping::className(mapped->defaultTarget().topicClass));
  }
  const config::Topic* topic = fact.path.back() == "partitions" ? base_->findTopic(space + '/' + fact.name) : nullptr;
  return topic != nullptr && !topic->segments ? std::optional<Json>(topic->partitioning.partitions.value)
                                              : std::nullopt;
}

void Assembly::set(Cursor cursor, const Fact& fact, const Origin& origin, const std::optional<Json>& inherited) {
  Json value = parseTrusted(fact.valueText);
  const Json* known = cursor.value;
  for (const std::string& name : fact.path) {
    known = known != nullptr && known->contains(name) && !(*known)[name].is_null() ? &(*known)[name] : nullptr;
    appendMember(cursor.path, name);
  }
  known = known == nullptr && inherited ? &*inherited : known;
  if (known != nullptr &&
      (meanTheSame(fact.path.back(), *known, value) || !settleConflict(fact, origin, *known, cursor.path))) {
    return;
  }
  if (fact.owner == Fact::Owner::Topic && fact.path.back() == "partitions") {
    mostPartitions_ = std::max(mostPartitions_, value.get<std::uint64_t>());
  }
  for (const std::string& name : fact.path) {
    cursor.value = &(*cursor.value)[name];
  }
  *cursor.value = std::move(value);
  origins_[cursor.path] = origin;
}

bool Assembly::settleConflict(const Fact& fact, const Origin& origin, const Json& known, const std::string& path) {
  const auto from = origins_.find(path);
  const Origin earlier = from != origins_.end() ? from->second : Origin{baseInput_, {}};
  const bool wins = prefer_ == (earlier.input <= origin.input ? Prefer::Last : Prefer::First);
  if (++conflicts_ <= limits::kFindingsPerCode) {
    const std::string other = json::compact(known);
    reports_[origin.input].findings.push_back(
        {prefer_ == Prefer::Neither ? Severity::Error : Severity::Warning, "inputs-conflict",
         fmt::format("{} is {} here, but {} in {}", subjectOf(fact), fact.valueText, other,
                     describePlace(earlier.place, reports_[earlier.input].name)),
         prefer_ == Prefer::Neither ? "drop the stale input, or give --prefer first or --prefer last"
                                    : fmt::format("make sure of {}, which is kept", wins ? fact.valueText : other),
         origin.place});
  }
  return wins;
}

/// A new file gets a layout that holds it. An existing one keeps its own, since widening would re-encode its ids.
void Assembly::widenLayout() {
  std::uint64_t mostTopics = 0;
  for (const auto& [name, space] : spaces_) {
    mostTopics = std::max(mostTopics, space.nextTopicId);
  }
  const auto widen = [&](const char* setting, std::uint64_t needed, std::uint64_t usual) {
    if (!base_ && needed > usual) {
      file_["layout"][setting] = std::bit_ceil(needed);
      reports_.front().findings.push_back({Severity::Note,
                                           "layout-widened",
                                           fmt::format("layout.{} is {} instead of Iggy's {}, to make room", setting,
                                                       withCommas(std::bit_ceil(needed)), withCommas(usual)),
                                           "raise it now if you expect more: doing so later re-encodes group ids",
                                           {}});
    }
  };
  widen("maxTopics", mostTopics, groupid::Maxima().topics);
  widen("maxPartitions", mostPartitions_, groupid::Maxima().partitions);
}

/// Moves a finding about the assembled file to the input that set the value, something inside it, or its owner.
void Assembly::attribute(Finding finding) {
  std::string_view path = finding.place.path;
  auto found = origins_.lower_bound(path);
  if (path.empty() || (found != origins_.end() && !found->first.starts_with(path))) {
    found = origins_.end();
  }
  while (found == origins_.end() && path.find_last_of(".[") != std::string_view::npos) {
    path = path.substr(0, path.find_last_of(".["));
    found = origins_.find(path);
  }
  const Origin origin = found != origins_.end() ? found->second : Origin{baseInput_, {0, 0, finding.place.path}};
  finding.place = origin.place;
  reports_[origin.input].findings.push_back(std::move(finding));
}

/// What `check` would say, as warnings: a file that loads is printed, even if `check` will fail on it.
Findings Assembly::review(config::RoutingFile file) {
  const auto groupsOf = [](const config::RoutingFile& each) {
    return consumers::planGroups(each.consumers).groups.size();
  };
  if (base_ && groupsOf(*base_) != groupsOf(file)) {
    reports_[baseInput_].findings.push_back({Severity::Warning, "secrets-merged",
                                             "topics that differ only in a secret now hold one placeholder, so they "
                                             "share a connection and later instance ids shift",
                                             "write the secrets back, or a different placeholder for each",
                                             base_->consumers.node.place()});
  }
  const bool isMappingAlone = file.topics.empty();
  Findings findings = routing::Table::compile(std::move(file)).map(check::checkTable).value_or(Findings());
  // The readers have already named what is not modelled.
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.code == "policy-not-modelled" || (finding.code == "undeclared-topic" && isMappingAlone);
  });
  for (Finding& finding : findings) {
    finding.severity = std::min(finding.severity, Severity::Warning);
  }
  return findings;
}

std::string Assembly::finish() {
  if (conflicts_ > limits::kFindingsPerCode) {
    const std::string unlisted = withCommas(conflicts_ - limits::kFindingsPerCode) + " more conflicts are not listed";
    reports_.back().findings.push_back({Severity::Warning, "inputs-conflict", unlisted, {}, {}});
  }
  widenLayout();
  dropNullMembers(file_);
  std::string text = json::pretty(file_) + '\n';
  auto loaded = config::loadRoutingFile(text);
  for (Finding& finding : loaded ? review(std::move(*loaded)) : std::move(loaded.error())) {
    attribute(std::move(finding));
  }
  return text;
}

}  // namespace keyroute::importer::detail
