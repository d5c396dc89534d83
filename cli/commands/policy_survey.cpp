
#include <algorithm>
#include <filesystem>
#include <memory>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/changes/settings/model.hpp>
#include <keyroute/changes/settings/survey.hpp>

#include "cli/commands/policy_edit.hpp"
#include "cli/support/cluster_options.hpp"
#include "cli/support/pulsar_admin.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"
#include "native/cluster/configs.hpp"
#include "native/files.hpp"

namespace keyroute::cli {
namespace {

/// Longer lists are for `--json`.
constexpr std::size_t kListedTopics = 20;

struct SurveyOptions {
  std::vector<std::string> sources;
  std::string namespaceName;
  std::vector<std::string> patterns;
  std::vector<std::string> assignments;
  PulsarAdmin admin;
  ClusterOptions kafka;
  bool all = false;
  bool capture = false;
  bool json = false;

  [[nodiscard]] bool isLive() const { return kafka.isGiven() || (sources.size() == 1 && isUrl(sources.front())); }
};

void captureCluster(const SurveyOptions& options, const settings::TextSink& sink) {
  if (options.kafka.isGiven()) {
    native::captureSettings(*options.kafka.makeClient(), options.patterns, sink);
  } else {
    const auto [get, scope] = options.admin.connect(options.sources.front(), options.namespaceName);
    orFail(settings::capturePulsar(get, scope, options.patterns, sink));
  }
}

settings::Cluster readSettings(const SurveyOptions& options) {
  settings::Reader reader;
  if (options.isLive()) {
    captureCluster(options, [&](std::string_view text) { reader.feed("the cluster", text); });
    orFail(reader.endFile());
    return orFail(std::move(reader).finish());
  }
  for (const std::string& path : options.sources) {
    native::Input input(path);
    std::string text(input.read());
    if (!trim(decodeStart(text)).starts_with('{')) {
      for (std::string_view chunk = text; !chunk.empty(); chunk = input.read()) {
        reader.feed(input.name(), chunk);
      }
    } else {
      for (std::string_view chunk = input.read(); !chunk.empty() && text.size() <= limits::kDocumentBytes;
           chunk = input.read()) {
        text += chunk;
      }
      const std::string unnamed = "unnamed/" + std::filesystem::path(path).stem().string();
      const auto reply = settings::asCapture(json::Document::parse(text).value_or(json::Document()).root(),
                                             options.namespaceName.empty() ? unnamed : options.namespaceName);
      if (!reply && options.sources.size() == 1) {
        return settings::clusterOf(loadRoutingFile(std::move(text), path));
      }
      reader.feed(input.name(), reply.value_or(""));
    }
    orFail(reader.endFile(), input.name());
  }
  return orFail(std::move(reader).finish());
}

void printEffects(std::string_view title, std::span<const settings::Effect> effects, Style style) {
  std::vector<Line> rows;
  for (const auto& [topic, setting, from, to] : firstFew(effects, kListedTopics)) {
    const std::string change = from == to.value ? "stays " : settings::readable(*setting, from) + " to ";
    rows.push_back({topic->name,
                    setting->name,
                    change + settings::readable(*setting, to.value),
                    {settings::sourceName(to.source), Style::Accent}});
  }
  if (!rows.empty()) {
    printLine();
    printLine({{title, style},
               effects.size() > rows.size()
                   ? fmt::format(", the first {} of {}", rows.size(), withCommas(effects.size()))
                   : ""});
    printTable(rows);
  }
}

void printSurveyedTopic(const settings::Resolver& topic, bool all) {
  printSection(topic.topic().name);
  printSettings(topic, all);
  if (topic.family().system != settings::System::Autoscale) {
    return;
  }
  for (const auto& [field, comparison, value] : settings::clashesOf(settings::autoscalePolicy(topic))) {
    printParagraph({fmt::format("Invalid after a namespace change to {} {} {}", policy::infoOf(field).name, comparison,
                                policy::formatValue(value)),
                    Style::Caution},
                   2);
  }
  if (settings::needsNamespaceOverride(topic)) {
    printParagraph({"Invalid without its namespace's override", Style::Caution}, 2);
  }
}

void printSurvey(const settings::Survey& survey, const SurveyOptions& options) {
  const settings::Cluster& cluster = *survey.cluster;
  printParagraph({survey.finding(), survey.foundFault() ? Style::Bad : Style::Bold});
  for (const auto* list : {&survey.refused, &survey.invalidated, &survey.cautions}) {
    printInvalidated(*list, Stream::Out);
  }
  std::ranges::for_each(cluster.gaps,
                        [](const std::string& gap) { printParagraph({"Not read: " + gap, Style::Caution}, 2); });
  std::ranges::for_each(cluster.notes, [](const std::string& note) { printParagraph({note + ".", Style::Dim}, 2); });
  for (const settings::Survey::Shared& shared : survey.findings) {
    printLine();
    const auto& [severity, code, message, detail, fix, isRefused] = shared.problem;
    printFindings({{severity, std::string(code), fmt::format("{}: {}", message, detail), fix}}, shared.topicsInWords());
  }
  printEffects("Deletes data sooner", survey.losesData, Style::Bad);
  printEffects("Reached", survey.reached, Style::Bold);
  printEffects("Shielded by an override", survey.shielded, Style::Bold);
  if (!survey.commands.empty()) {
    printSection("Nothing was changed. To make the change:");
    std::ranges::for_each(survey.commands, [](const std::string& command) { printLine({"  ", command}); });
  }
  for (const settings::Topic& topic :
       options.assignments.empty() ? cluster.topics : std::span<const settings::Topic>()) {
    printSurveyedTopic({cluster.scopes, topic}, options.all);
  }
}

Exit surveyPolicies(const SurveyOptions& options) {
  if (options.kafka.isGiven() != options.sources.empty() || (options.capture && !options.isLive())) {
    throw Failure(options.capture ? "--capture needs -b or Pulsar's admin URL"
                                  : "give either -b, Pulsar's admin URL, or files");
  }
  if (options.capture) {
    captureCluster(options, printRaw);
    return Exit::Fine;
  }
  settings::Cluster cluster = readSettings(options);
  orFail(settings::narrow(cluster, {options.admin.tenant(), options.namespaceName}, options.patterns));
  const settings::Survey survey =
      orFail(settings::survey(cluster, options.assignments, !options.patterns.empty()), "--set");
  if (options.json) {
    settings::writeJson(survey, options.all, printRaw);
  } else {
    printSurvey(survey, options);
  }
  return survey.foundFault() ? Exit::Fault : Exit::Fine;
}

}  // namespace

void printSettings(const settings::Resolver& topic, bool all) {
  const std::vector<settings::Problem> problems = topic.problems();
  std::vector<Line> rows{headings({"setting", "value", "set by", "overrides"})};
  for (const settings::Setting& setting : topic.family().settings) {
    const std::vector<settings::Resolver::Value> stack = topic.stack(setting.name);
    std::string losers;
    for (const auto& [value, source] : std::span(stack).subspan(1)) {
      losers += fmt::format("{}{} {}", losers.empty() ? "" : ", ", settings::sourceName(source),
                            settings::readable(setting, value));
    }
    const bool isBroken =
        std::ranges::any_of(problems, [&](const auto& problem) { return problem.isAbout(setting.name); });
    if (const auto [value, source] = stack.front(); all || source != Layer::BuiltIn) {
      rows.push_back({setting.name,
                      {settings::readable(setting, value), isBroken ? Style::Bad : Style::Plain},
                      {settings::sourceName(source), source == Layer::BuiltIn ? Style::Dim : Style::Accent},
                      {losers, Style::Dim}});
    }
  }
  printTable(rows.size() > 1 ? rows : std::vector<Line>{{{"Every setting has its built-in value.", Style::Dim}}}, "lr");
}

Action definePolicySurvey(CLI::App& app) {
  const auto options = std::make_shared<SurveyOptions>();
  app.add_option("SOURCE", options->sources,
                 "Pulsar's admin URL, a routing file, or captures such as kafka-configs output");
  app.add_option("--namespace", options->namespaceName, "Only this namespace")->type_name("TENANT/NS");
  addRepeatable(app, "--topic", options->patterns, "PATTERN", "Only topics that match, with * and ?");
  addRepeatable(app, "--set", options->assignments, "[LAYER:[WHERE:]]NAME=VALUE",
                "Try this change; nothing is changed");
  app.add_flag("--all", options->all, "Also show what has its built-in value");
  app.add_flag("--capture", options->capture, "Print what is read of a live cluster, to survey it later or in the app");
  addJsonFlag(app, options->json);
  options->admin.addTo(app);
  options->kafka.addTo(app);
  options->kafka.shareTimeoutOf(app);
  return [options] { return surveyPolicies(*options); };
}

}  // namespace keyroute::cli
