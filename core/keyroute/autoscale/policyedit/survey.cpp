#include <keyroute/autoscale/policyedit/survey.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::policyedit {

namespace {

/// A broker checks a namespace's override without its topics. So only an invariant between two fields can break
/// unseen, and only where the topic sets one of them and inherits the other.
std::vector<Clash> clashesOf(const policy::Resolution& resolution) {
  std::vector<Clash> clashes;
  const auto consider = [&](policy::Field upper, policy::Field lower, bool mayBeEqual) {
    const bool setsUpper = resolution[upper].source == Layer::Topic;
    const bool setsLower = resolution[lower].source == Layer::Topic;
    if (setsUpper && !setsLower) {
      clashes.push_back({lower, mayBeEqual ? ">" : ">=", resolution[upper].value});
    } else if (setsLower && !setsUpper) {
      clashes.push_back({upper, mayBeEqual ? "<" : "<=", resolution[lower].value});
    }
  };
  consider(policy::Field::MaxSegments, policy::Field::MinSegments, true);
  for (std::size_t metric = 0; metric < policy::kMetricCount; ++metric) {
    consider(policy::splitThreshold(metric), policy::mergeThreshold(metric), false);
  }
  return clashes;
}

Invalidated brokenBy(Scope scope, const policy::Resolution& resolution) {
  const policy::Violation& first = resolution.violations.front();
  return {std::move(scope), first.message(), resolution.explain(first)};
}

void surveyNamespace(const config::RoutingFile& file, const config::Namespace& space,
                     std::span<const Assignment> proposal, Survey& survey) {
  const policy::Override& defaults = file.defaults.autoScale;
  policy::Override proposed = space.settings.autoScale;
  for (const Assignment& assignment : proposal) {
    proposed.set(assignment.field, assignment.value);
  }
  // A broker never checks the removal of an override.
  const policy::Resolution checked = policy::resolve(defaults, proposed);
  const bool accepted = checked.valid() || proposed.empty();
  if (survey.hasProposal && !accepted) {
    survey.refused.push_back(brokenBy({Layer::Namespace, space.name}, checked));
  }
  ++survey.namespaces;
  for (const config::Topic& topic : std::span(file.topics).subspan(space.firstTopic, space.topicCount)) {
    if (!topic.segments) {
      continue;
    }
    SurveyedTopic& surveyed = survey.topics.emplace_back(SurveyedTopic{topic.fullName, file.policyOf(topic)});
    if (!surveyed.policy.valid()) {
      continue;
    }
    surveyed.clashes = clashesOf(surveyed.policy);
    surveyed.needsNamespaceOverride = !policy::resolve(defaults, {}, topic.settings.autoScale).valid();
    if (const auto next = policy::resolve(defaults, proposed, topic.settings.autoScale); accepted && !next.valid()) {
      survey.invalidated.push_back(brokenBy({Layer::Topic, topic.fullName}, next));
    }
  }
}

std::size_t invalidTopicsOf(const Survey& survey) {
  return static_cast<std::size_t>(
      std::ranges::count_if(survey.topics, [](const SurveyedTopic& topic) { return !topic.policy.valid(); }));
}

}  // namespace

std::vector<std::string> SurveyedTopic::breakingChanges() const {
  std::vector<std::string> changes;
  changes.reserve(clashes.size() + 1);
  for (const Clash& clash : clashes) {
    changes.push_back(
        fmt::format("{} {} {}", policy::infoOf(clash.field).name, clash.comparison, policy::formatValue(clash.value)));
  }
  if (needsNamespaceOverride) {
    changes.emplace_back("no override at all");
  }
  return changes;
}

bool Survey::foundFault() const {
  return invalidTopicsOf(*this) > 0 || !refused.empty() || !invalidated.empty() || !gaps.empty();
}

std::string Survey::finding() const {
  const std::size_t invalid = invalidTopicsOf(*this);
  std::string text =
      fmt::format("{} in {}", counted(topics.size(), "scalable topic"), counted(namespaces, "namespace"));
  if (invalid > 0) {
    text += fmt::format("; auto split/merge is off for {}, by an invalid policy", withCommas(invalid));
  } else if (!topics.empty()) {
    text += "; no policy is invalid";
  }
  if (!refused.empty()) {
    text += fmt::format(". A broker would refuse the change for {}", counted(refused.size(), "namespace"));
  }
  if (hasProposal && refused.size() < namespaces) {
    text += fmt::format(". {} would invalidate {}", refused.empty() ? "The change" : "Elsewhere it",
                        invalidated.empty() ? "no topic" : counted(invalidated.size(), "topic"));
  }
  if (!gaps.empty()) {
    text += fmt::format(". {} could not be read", counted(gaps.size(), "more topic"));
  }
  return text +
         (brokerLayerAssumed ? ". The broker's layer was not read, and is taken to hold Pulsar's defaults." : ".");
}

Result<Survey> survey(const config::RoutingFile& file, const SurveyRequest& request) {
  if (!request.namespaceName.empty()) {
    if (const auto space = file.requireNamespace(request.namespaceName); !space) {
      return fail(space.error().message);
    }
  }
  Survey result{.rules = file.broker.rules, .hasProposal = !request.proposal.empty()};
  for (const config::Namespace& space : file.namespaces) {
    if ((request.tenant.empty() || space.name.starts_with(request.tenant + "/")) &&
        (request.namespaceName.empty() || space.name == request.namespaceName)) {
      surveyNamespace(file, space, request.proposal, result);
    }
  }
  if (result.namespaces == 0 && !request.tenant.empty()) {
    return fail(fmt::format("tenant {} has no namespace{}", inQuotes(request.tenant),
                            request.namespaceName.empty() ? "" : " " + inQuotes(request.namespaceName)));
  }
  return result;
}

Json toJson(const Survey& survey) {
  Json topics = Json::array();
  for (const SurveyedTopic& topic : survey.topics) {
    Json entry = Json::object();
    entry["topic"] = topic.name;
    entry.update(policy::toJson(topic.policy, survey.rules));
    entry["clashes"] = Json::array();
    for (const Clash& clash : topic.clashes) {
      entry["clashes"].push_back({{"field", policy::infoOf(clash.field).name},
                                  {"comparison", clash.comparison},
                                  {"value", policy::toJson(clash.value)}});
    }
    entry["needsNamespaceOverride"] = topic.needsNamespaceOverride;
    topics.push_back(std::move(entry));
  }
  return {{"finding", survey.finding()},
          {"topics", std::move(topics)},
          {"refused", toJson(survey.refused)},
          {"invalidated", toJson(survey.invalidated)},
          {"gaps", survey.gaps}};
}

}  // namespace keyroute::policyedit
