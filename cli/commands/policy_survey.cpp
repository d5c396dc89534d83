#include "cli/commands/policy_survey.hpp"

#include <memory>

#include <fmt/format.h>

#include <keyroute/autoscale/policyedit/survey.hpp>
#include <keyroute/base/json/write.hpp>

#include "cli/commands/policy_edit.hpp"
#include "cli/support/pulsar_admin.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"

namespace keyroute::cli {
namespace {

struct SurveyOptions {
  std::string source;
  std::string namespaceName;
  std::vector<std::string> settings;
  PulsarAdmin admin;
  bool json = false;
};

/// The routing file that `import` would print.
config::RoutingFile fileOfCluster(std::vector<importer::Input> replies) {
  const importer::Imported imported = importer::importFiles(std::move(replies), {.keepState = true});
  for (const importer::InputReport& report : imported.inputs) {
    if (hasFault(report.findings)) {
      throw Failure("cannot use the broker's reply", report.name, report.findings);
    }
  }
  auto file = config::loadRoutingFile(imported.routingFile.value_or(""));
  if (!file) {
    throw Failure("the broker lists no namespace");
  }
  return std::move(*file);
}

void printSurveyedTopic(const policyedit::SurveyedTopic& topic, policy::Rules rules) {
  printLine();
  printLine({{topic.name, Style::Bold}, {topic.policy.valid() ? "" : " is invalid", Style::Bad}});
  std::vector<Line> rows;
  for (const policy::FieldInfo& info : policy::fieldsOf(rules)) {
    const auto& [value, source] = topic.policy[info.field];
    if (source > Layer::Defaults || value != info.builtIn) {
      rows.push_back({info.name, policy::formatValue(value), {layerName(source), Style::Accent}});
    }
  }
  printTable(rows, "lr");
  if (rows.empty()) {
    printParagraph({"Every field has Pulsar's default.", Style::Dim}, 2);
  }
  printViolations(topic.policy, Stream::Out);
  for (const std::string& change : topic.breakingChanges()) {
    printParagraph({"Invalid after a namespace change to " + change, Style::Caution}, 2);
  }
}

void printSurvey(const policyedit::Survey& survey) {
  printParagraph({survey.finding(), survey.foundFault() ? Style::Bad : Style::Bold});
  printInvalidated(survey.refused, Stream::Out);
  printInvalidated(survey.invalidated, Stream::Out);
  for (const std::string& gap : survey.gaps) {
    printParagraph({gap, Style::Caution}, 2);
  }
  for (const policyedit::SurveyedTopic& topic : survey.topics) {
    printSurveyedTopic(topic, survey.rules);
  }
}

Exit surveyPolicies(const SurveyOptions& options) {
  policyedit::SurveyRequest request{options.admin.tenant(), options.namespaceName};
  for (const std::string& setting : options.settings) {
    request.proposal.push_back(orFail(policyedit::parseAssignment(setting)));
  }
  const bool live = isUrl(options.source);
  importer::ClusterReplies cluster =
      live ? options.admin.read(options.source, options.namespaceName, {}) : importer::ClusterReplies();
  const config::RoutingFile file = live ? fileOfCluster(std::move(cluster.inputs)) : openRoutingFile(options.source);
  policyedit::Survey survey = orFail(policyedit::survey(file, request));
  survey.gaps = std::move(cluster.gaps);
  survey.brokerLayerAssumed = live && !options.admin.readsBrokerDefaults();
  if (options.json) {
    printJson(policyedit::toJson(survey));
  } else {
    printSurvey(survey);
  }
  return survey.foundFault() ? Exit::Fault : Exit::Fine;
}

}  // namespace

Action definePolicySurvey(CLI::App& app) {
  const auto options = std::make_shared<SurveyOptions>();
  app.add_option("SOURCE", options->source, "Pulsar's admin URL, or a routing file")->required();
  app.add_option("--namespace", options->namespaceName, "Only this namespace")->type_name("TENANT/NS");
  app.add_option("--set", options->settings, "Try this on each namespace's override; nothing is changed")
      ->type_name("FIELD=VALUE")
      ->allow_extra_args(false);
  addJsonFlag(app, options->json);
  options->admin.addTo(app);
  return [options] { return surveyPolicies(*options); };
}

}  // namespace keyroute::cli
