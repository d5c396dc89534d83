#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/topic_name.hpp>
#include <keyroute/changes/plan/reading.hpp>
#include <keyroute/evidence/audit/options.hpp>

#include "cli/report/assignment_report.hpp"
#include "cli/support/command.hpp"
#include "cli/support/source_input.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"
#include "native/cluster/groups.hpp"
#include "native/log_folders.hpp"

namespace keyroute::cli {
namespace {

struct PlanOptions {
  SourceInput input;
  std::vector<std::string> paths;
  KeyOptions keys;
  plan::Question question;
  std::vector<std::string> joins;
  std::optional<std::string> routingFile;
  bool json = false;
};

void listLiveCluster(native::KafkaClient& client, plan::Cluster& cluster) {
  for (const native::TopicInfo& topic : client.describe().topics) {
    cluster.topics[topic.name] = static_cast<std::uint32_t>(topic.leaders.size());
  }
  native::readAllGroups(client, cluster.snapshot);
  native::readOtherCommits(client, plan::possibleApplications(cluster.topics), cluster.snapshot);
  cluster.listsEveryTopic = true;
  cluster.readsEveryGroup = std::ranges::count(cluster.snapshot.remarks, "groups-unread", &Finding::code) == 0;
}

void printPlan(const plan::Plan& plan) {
  printParagraph({plan.headline, Style::Bold});
  printRemarks(plan.findings);
  for (const assignment::Report& group : plan.groups) {
    printWhatIf(group, group.group.empty() ? "" : fmt::format("Group {}. ", inQuotes(group.group)));
  }
  if (!plan.steps.empty()) {
    printLine();
  }
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    printParagraph(fmt::format("{}. {}", index + 1, plan.steps[index].text));
    for (const std::string& command : plan.steps[index].commands) {
      printLine({"     ", {command, Style::Accent}});
    }
  }
}

Exit runPlan(PlanOptions& options) {
  plan::Question question = options.question;
  if (const auto problem = kafkaNameProblem(question.topic)) {
    throw Failure(fmt::format("--topic: the name {} {}", inQuotes(question.topic), *problem));
  }
  if (std::ranges::any_of(options.paths, isUrl)) {
    throw Failure("this plans for a Kafka topic. For Pulsar and Iggy, use `keyroute diff`");
  }
  if (!question.toPartitions && question.toPartitioner == nullptr) {
    throw Failure("name the change with --to-partitions or --to-partitioner");
  }
  for (const std::string& text : options.joins) {
    const audit::JoinedTopics join = orFail(audit::parseJoin(text), "--join");
    if (std::ranges::count(join, question.topic) > 0) {
      question.joinedWith.insert(question.joinedWith.end(), join.begin(), join.end());
    }
  }
  const auto file = options.routingFile ? std::optional(openRoutingFile(*options.routingFile)) : std::nullopt;
  question.file = file ? &*file : nullptr;
  plan::Reading reading(question.topic,
                        options.input.hasPaths() ? orFail(native::findSources(options.paths)) : inputs::Found());
  options.input.collectTables(reading.cluster.snapshot);
  const Findings remarks = options.input.read(reading.sink());
  if (options.input.cluster().isGiven()) {
    listLiveCluster(*options.input.cluster().makeClient(), reading.cluster);
  }
  const plan::Plan plan = orFail(reading.finish(question, remarks), options.input.name());
  if (options.json) {
    printJson(plan::toJson(plan));
  } else {
    printPlan(plan);
  }
  return hasFault(plan.findings) ? Exit::Fault : Exit::Fine;
}

Result<const partition::Partitioner*> findKafkaClient(std::string_view name) {
  const Result<const partition::Partitioner*> client = partition::findPartitioner(name);
  return !client || (*client)->system == partition::System::Kafka
             ? client
             : fail(fmt::format("{} is no Kafka client. For Pulsar and Iggy, use `keyroute diff`", (*client)->name));
}

Action definePlan(CLI::App& app) {
  const auto options = std::make_shared<PlanOptions>();
  plan::Question& question = options->question;
  const CLI::Option* const paths = options->input.addTo(app)->description(
      "A broker's folders or dumps of the topic, and tables of groups and topics; - is standard input");
  app.add_option("--topic", question.topic, "The topic to change")->required()->type_name("TOPIC");
  addCount(app, "--to-partitions", question.toPartitions, limits::kDumpPartitions, "Its new partition count");
  addParsed(app, "--to-partitioner", "NAME", question.toPartitioner, findKafkaClient,
            "The client whose hash it is to have");
  addCount(app, "-n,--partitions", question.partitions, limits::kDumpPartitions,
           "Its present count, where nothing shows it");
  addParsed(app, "-p,--partitioner", "NAME", question.partitioner, findKafkaClient,
            "Its present client, where no records show it");
  addRepeatable(app, "--join", options->joins, "A,B", "Topics that must be co-partitioned. May be repeated");
  app.add_option("--file", options->routingFile, "A routing file, for its joins and what its Kafka filter enforces")
      ->type_name("ROUTING");
  options->keys.addTo(app);
  options->input.encodeKeysWith(options->keys);
  addJsonFlag(app, options->json);
  return [options, paths] {
    options->paths = paths->results();
    return runPlan(*options);
  };
}

const Command kPlanCommand{"plan", "Say what a new partition count or partitioner breaks, and give the safe steps",
                           definePlan};

}  // namespace
}  // namespace keyroute::cli
