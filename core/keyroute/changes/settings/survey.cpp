#include <keyroute/changes/settings/survey.hpp>

#include <algorithm>
#include <limits>
#include <ranges>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::settings {
namespace {

/// The changes, by the scope that they are made in.
using Touched = std::map<Scope, std::vector<const Change*>>;

/// A new override of Pulsar's starts from the values in effect there, so that it erases none.
void apply(const Change& change, Scopes& scopes) {
  const Family& family = *change.place.family;
  const Resolver before(scopes, change.place, change.layer);
  Values& values = scopes[before.scopeAt(change.layer)];
  const bool isWhole = change.layer >= Layer::Namespace;
  for (const Setting& field : family.settings) {
    const bool isSibling = isWhole && objectOf(family, field.name) == objectOf(family, change.setting);
    const bool sharesKey =
        !isWhole && !field.brokerKey.empty() && field.brokerKey == family.find(change.setting)->brokerKey;
    if (!change.value && (isSibling || sharesKey)) {
      values.erase(field.name);
    } else if (change.value && (field.name == change.setting || sharesKey)) {
      values[field.name] = *change.value;
    } else if (isSibling) {
      const std::string_view inherited = before[field.name].value;
      // One limit of 0 would cancel the other.
      const bool cancels = field.name.starts_with("retention.") && inherited == "0" && change.value != "0";
      values.emplace(field.name, cancels ? "-1" : inherited);
    }
  }
}

/// Gives each change its command, and takes back those that a broker would refuse.
Result<Touched> makeChanges(std::span<const Change> changes, Survey& survey) {
  const Scopes& original = survey.cluster->scopes;
  Touched touched;
  for (const Change& change : changes) {
    apply(change, survey.changed);
    touched[Resolver(original, change.place).scopeAt(change.layer)].push_back(&change);
  }
  std::set<std::string> commands;
  for (auto& [scope, made] : touched) {
    std::vector<std::string> wanted;
    const std::size_t refusedBefore = survey.refused.size();
    for (const Change* change : made) {
      const Resolver changed(survey.changed, change->place, change->layer);
      const Result<std::string> command = changed.family().command(changed, *changed.family().find(change->setting));
      KEYROUTE_RETURN_IF_ERROR(command);
      wanted.push_back(*command);
      for (const Problem& problem : changed.problems()) {
        const bool isAboutIt =
            changed.family().system == System::Autoscale || (change->value && problem.isAbout(change->setting));
        if (problem.isRefused && isAboutIt && scope.layer > Layer::Defaults && survey.refused.size() == refusedBefore) {
          survey.refused.push_back({scope, problem.message, problem.detail});
        }
      }
    }
    if (survey.refused.size() > refusedBefore) {
      survey.changed[scope] = original.contains(scope) ? original.at(scope) : Values();
      made.clear();
    } else {
      std::ranges::copy_if(wanted, std::back_inserter(survey.commands),
                           [&](const std::string& command) { return commands.insert(command).second; });
    }
  }
  return touched;
}

double keptBy(const Resolver& topic, const Expiry& expiry) {
  const double amount = topic.amount(expiry.setting);
  return topic.holds(expiry.when) && amount >= expiry.least ? amount : std::numeric_limits<double>::infinity();
}

/// A Kafka topic is reached if it is on any broker that may lead it.
void traceChanges(const Resolver& today, const Touched& touched, Survey& survey) {
  const Topic& topic = today.topic();
  std::map<std::string_view, Effect> reached;
  std::map<std::string_view, Effect> shielded;
  std::map<std::string_view, Effect> losing;
  for (std::size_t broker = 0; broker < std::max<std::size_t>(topic.brokers.size(), 1); ++broker) {
    const Resolver before = today.onBroker(broker);
    const Resolver after(survey.changed, topic, Layer::Topic, broker);
    const auto note = [&](std::map<std::string_view, Effect>& effects, std::string_view name) {
      effects.emplace(name, Effect{&topic,
                                   topic.family->find(name),
                                   std::string(before[name].value),
                                   {std::string(after[name].value), after[name].source}});
    };
    for (const Layer layer : topic.family->layers) {
      const auto made = touched.find(before.scopeAt(layer));
      for (const Change* change : made == touched.end() ? std::span<const Change* const>() : made->second) {
        if (change->place.family == topic.family) {
          note(after[change->setting].source > layer ? shielded : reached, change->setting);
        }
      }
    }
    for (const Expiry& expiry : topic.family->expiries) {
      if (keptBy(after, expiry) < keptBy(before, expiry)) {
        note(losing, before.holds(expiry.when) ? expiry.setting : expiry.when.setting);
      }
    }
  }
  std::erase_if(shielded, [&](const auto& entry) { return reached.contains(entry.first); });
  std::ranges::copy(std::views::values(reached), std::back_inserter(survey.reached));
  std::ranges::copy(std::views::values(shielded), std::back_inserter(survey.shielded));
  std::ranges::copy(std::views::values(losing), std::back_inserter(survey.losesData));
}

void addNewProblems(const Topic& topic, const std::vector<Problem>& present, Survey& survey) {
  bool isInvalid = std::ranges::count(present, "policy-invalid", &Problem::code) > 0;
  for (const Problem& problem : Resolver(survey.changed, topic).problems()) {
    const bool isError = problem.severity == Severity::Error;
    if (std::ranges::count(present, problem.message, &Problem::message) == 0 &&
        !(isError && std::exchange(isInvalid, true))) {
      (isError ? survey.invalidated : survey.cautions)
          .push_back({{Layer::Topic, topic.name}, problem.message, problem.detail});
    }
  }
}

std::string topicsIn(const std::vector<Effect>& effects) {
  std::set<const Topic*> topics;
  std::ranges::for_each(effects, [&](const Effect& effect) { topics.insert(effect.topic); });
  return topics.empty() ? "no topic" : counted(topics.size(), "topic");
}

}  // namespace

Result<Survey> survey(const Cluster& cluster, std::span<const std::string> changes, bool areForTopics) {
  Survey result{.cluster = &cluster, .changed = changes.empty() ? Scopes() : cluster.scopes};
  std::vector<Change> parsed;
  Result<void> added;
  for (const std::string& change : changes) {
    added = added.and_then([&] { return addChanges(cluster, change, areForTopics, parsed); });
  }
  const Result<Touched> touched = added.and_then([&] { return makeChanges(parsed, result); });
  KEYROUTE_RETURN_IF_ERROR(touched);
  std::map<std::string, std::size_t> positions;
  for (const Topic& topic : cluster.topics) {
    const Resolver today(cluster.scopes, topic);
    const std::vector<Problem> problems = today.problems();
    for (const Problem& problem : problems) {
      const auto [position, isNew] = positions.emplace(problem.message + problem.detail, result.findings.size());
      (isNew ? result.findings.emplace_back(Survey::Shared{problem}) : result.findings[position->second])
          .topics.push_back(&topic);
    }
    if (!changes.empty()) {
      traceChanges(today, *touched, result);
      addNewProblems(topic, problems, result);
    }
  }
  std::ranges::stable_partition(result.findings,
                                [](const auto& shared) { return shared.problem.severity == Severity::Error; });
  return result;
}

std::string Survey::Shared::topicsInWords() const {
  constexpr std::size_t kNamed = 3;
  return listSome(collect(firstFew(topics, kNamed), &Topic::name), kNamed, topics.size());
}

bool Survey::foundFault() const {
  return (!findings.empty() && findings.front().problem.severity == Severity::Error) || !refused.empty() ||
         !invalidated.empty() || !losesData.empty() || !cluster->gaps.empty();
}

std::string Survey::finding() const {
  std::set<const Topic*> troubled;
  std::ranges::for_each(findings,
                        [&](const Shared& shared) { troubled.insert(shared.topics.begin(), shared.topics.end()); });
  std::string text =
      fmt::format("{}; {}.", counted(cluster->topics.size(), "topic"),
                  troubled.empty() ? "no layers conflict" : "layers conflict on " + withCommas(troubled.size()));
  if (!refused.empty()) {
    text +=
        fmt::format(" A broker would refuse the change for {}.",
                    counted(refused.size(), refused.front().scope.layer == Layer::Namespace ? "namespace" : "topic"));
  }
  if (!commands.empty()) {
    std::vector<std::string> parts{"reach " + topicsIn(reached)};
    const auto add = [&](bool holds, const std::string& part) { parts.insert(parts.end(), holds ? 1 : 0, part); };
    add(!invalidated.empty(), "invalidate " + counted(invalidated.size(), "topic"));
    add(!losesData.empty(), "delete data sooner on " + topicsIn(losesData));
    text += fmt::format(" {} would {}{}.", refused.empty() ? "The change" : "Elsewhere it", listInWords(parts),
                        shielded.empty() ? "" : "; an override shields " + topicsIn(shielded));
  }
  return cluster->gaps.empty() ? text : text + " Not all could be read, so this answer is partial.";
}

}  // namespace keyroute::settings
