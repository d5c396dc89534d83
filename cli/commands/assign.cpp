#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/topic_name.hpp>
#include <keyroute/clients/limits.hpp>
#include <keyroute/evidence/assignment/recorded_topics.hpp>
#include <keyroute/evidence/assignment/wording.hpp>

#include "cli/report/assignment_report.hpp"
#include "cli/support/command.hpp"
#include "cli/support/source_input.hpp"
#include "cli/support/terminal.hpp"
#include "native/cluster/groups.hpp"

namespace keyroute::cli {
namespace {

struct AssignOptions {
  SourceInput input;
  KeyOptions keys;
  assignment::Question question;
  pulsar::Question keyShared;
  std::optional<std::string> key;
  bool asksForRecords = false;  ///< An option for reading a cluster's records is given.
  bool json = false;
};

void addAssignedTopic(assignment::Question& question, std::string_view text) {
  const auto [name, number] = splitOnce(text, '=');
  const auto count = parseInteger<std::uint32_t>(number);
  if (const auto problem = kafkaNameProblem(name); problem && name.find('/') == std::string_view::npos) {
    throw Failure(fmt::format("--topic: the name {} {}. Write NAME=PARTITIONS", inQuotes(name), *problem));
  }
  if (name != text && (!count || *count == 0 || *count > limits::kDumpPartitions)) {
    throw Failure(fmt::format("--topic: {} is not a partition count from 1 to {}", inQuotes(number),
                              withCommas(limits::kDumpPartitions)));
  }
  if (!question.topics.emplace(name, count.value_or(0)).second) {
    throw Failure(fmt::format("--topic: {} is given twice", inQuotes(name)));
  }
}

assignment::NamedMember parseNamedMember(std::string_view text, bool isStatic) {
  const auto [name, topics] = splitOnce(text, '=');
  if (name.empty()) {
    throw Failure("a member needs a name: write NAME, or NAME=TOPIC,TOPIC");
  }
  assignment::NamedMember member{.name = std::string(name), .isStatic = isStatic};
  if (name != text) {
    const std::vector<std::string_view> names = split(topics, ',');
    member.topics.assign(names.begin(), names.end());
  }
  return member;
}

/// A cluster's records are read only for a question that needs keys, and only where no dump is given.
void readAssignInput(AssignOptions& options, tables::Snapshot& snapshot, assignment::RecordedTopics& recorded) {
  const assignment::Question& question = options.question;
  std::vector<std::string>& keys = options.keyShared.keys;
  std::size_t keyBytes = 0;
  const auto add = [&](std::span<const dump::Record> records) {
    if (recorded.needs(records.front().topic, question, snapshot)) {
      recorded.add(records);
    }
    // Key_Shared needs the keys themselves. Until a table has come through its pipe, it may be the one.
    const bool mayBeKeyShared = !snapshot.keyShared.empty() || snapshot.groups.empty();
    for (const dump::Record& record : mayBeKeyShared ? records : records.first(0)) {
      if (record.key && !record.keyLost && keys.size() < limits::kListedKeys && keyBytes < limits::kDocumentBytes) {
        keyBytes += keys.emplace_back(*record.key).size();
      }
    }
  };
  TopicSink sink{.add = add,
                 .finish = [&](sources::Coverage coverage) { orFail(recorded.close(std::move(coverage))); }};
  const bool isLive = options.input.cluster().isGiven();
  if (isLive ? question.group.empty() : options.asksForRecords) {
    throw Failure(isLive ? "name the group to read with --group. `keyroute audit -b` looks at every group"
                         : "--sample, --whole and --save are for a cluster: name one with -b");
  }
  const auto client = isLive ? options.input.cluster().makeClient() : nullptr;
  if (client) {
    native::readGroup(*client, question.group, snapshot);
  }
  Findings remarks;
  if (options.input.hasPaths()) {
    remarks = options.input.readFiles(sink);
    if (client) {  // Again, since it wins over any table of the group.
      std::erase_if(snapshot.remarks, [](const Finding& remark) { return remark.code == "groups-unread"; });
      native::readGroup(*client, question.group, snapshot);
    }
  } else if (client && (options.asksForRecords || options.key || question.change.partitions)) {
    sink.named = keysOf(snapshot.groups.at(question.group).positions);
    sink.wants = [&](std::string_view topic) { return std::ranges::count(sink.named, topic) > 0; };
    remarks = options.input.read(sink);
  }
  append(snapshot.remarks, std::move(remarks));
}

Exit runKeyShared(AssignOptions& options, const tables::Snapshot& snapshot) {
  const assignment::Question& given = options.question;
  if (given.assignor != nullptr || given.change.assignor != nullptr || given.change.partitions || given.memberCount ||
      !given.members.empty()) {
    throw Failure(
        "Key_Shared has no assignor, and its stats show the consumers. For a what-if, give --joining, --leaving or "
        "--to-members");
  }
  pulsar::Question& question = options.keyShared;
  question.subscription = given.group;
  question.members = given.change.members;
  question.key = given.key;
  question.partitioner = given.partitioner;
  const pulsar::Report report = orFail(pulsar::examine(snapshot.keyShared, question), options.input.name());
  if (options.json) {
    printJson(pulsar::toJson(report));
  } else {
    printKeyShared(report);
  }
  return Exit::Fine;
}

Exit runAssign(AssignOptions& options) {
  assignment::Question& question = options.question;
  if (options.key) {
    question.key = orFail(options.keys.encode(*options.key), "--key");
  }
  tables::Snapshot snapshot;
  assignment::RecordedTopics recorded;
  options.input.collectTables(snapshot);
  const bool isPulsar =
      options.input.takePulsarStats(question.topics.empty() ? "" : question.topics.begin()->first, snapshot);
  readAssignInput(options, snapshot, recorded);
  if (isPulsar || !snapshot.keyShared.empty() || !options.keyShared.joining.empty() ||
      !options.keyShared.leaving.empty()) {
    return runKeyShared(options, snapshot);
  }
  if (question.partitioner == nullptr && !snapshot.groups.empty() && snapshot.groups.begin()->second.isIggys) {
    question.partitioner = *partition::findPartitioner("iggy");
  }
  const assignment::Dumps dumps = recorded.analyse(question, snapshot);
  assignment::Report report = orFail(assignment::examine(question, snapshot, dumps), options.input.name());
  report.remarks.insert(report.remarks.begin(), snapshot.remarks.begin(), snapshot.remarks.end());
  if (options.json) {
    printJson(assignment::toJson(report));
  } else {
    printAssignment(report);
  }
  return Exit::Fine;
}

void addGroupDescription(CLI::App& app, assignment::Question& question) {
  app.add_option("--group", question.group, "The group, among several in a table or on the cluster")
      ->type_name("GROUP");
  const auto names =
      collect(assignors::allAssignors(), [](const auto& assignor) { return std::string(assignor.name); });
  addParsed(app, "--assignor", "NAME", question.assignor, assignors::findAssignor,
            "The group's assignor: " + listInWords(names, "or"));
  addVerbatim(
      app, "--topic", [&question](const std::string& text) { addAssignedTopic(question, text); },
      "A topic that the group reads, and its count unless a file shows it. May be repeated")
      ->type_name("NAME=PARTITIONS");
  CLI::Option* const count = addCount(app, "--members", question.memberCount, limits::kGroupMembers,
                                      "How many members, where no table shows them");
  for (const bool isStatic : {false, true}) {
    addVerbatim(
        app, isStatic ? "--static-member" : "--member",
        [&question, isStatic](const std::string& text) {
          question.members.push_back(parseNamedMember(text, isStatic));
        },
        isStatic ? "The same, by its group.instance.id"
                 : "One member by its client id, and its topics unless it reads all. May be repeated")
        ->type_name("ID[=TOPIC,...]")
        ->excludes(count);
  }
}

Action defineAssign(CLI::App& app) {
  const auto options = std::make_shared<AssignOptions>();
  assignment::Question& question = options->question;
  options->input.addTo(app)->description(
      "Output of Kafka's tools, rpk, kafkactl, kaf, Burrow or a lag exporter; Pulsar's stats or admin URL; Iggy's "
      "replies; dumps of the group's topics; - is standard input");
  addGroupDescription(app, question);
  addCount(app, "--to-partitions", question.change.partitions, limits::kDumpPartitions,
           "Show the group with this count for each topic");
  addCount(app, "--to-members", question.change.members, limits::kGroupMembers,
           "Show the group with this many members");
  addRepeatable(app, "--joining", options->keyShared.joining, "NAME[=FIRST-LAST,...]",
                "Key_Shared: a consumer that joins, in sticky mode with its ranges. May be repeated");
  addRepeatable(app, "--leaving", options->keyShared.leaving, "NAME",
                "Key_Shared: a consumer that leaves. May be repeated");
  addParsed(app, "--to-assignor", "NAME", question.change.assignor, assignors::findAssignor,
            "Show the group with this assignor");
  addVerbatim(
      app, "--key",
      [&key = options->key](std::string text) {
        if (std::exchange(key, std::move(text))) {
          throw Failure("--key is given twice");
        }
      },
      "Name the member that gets this key")
      ->type_name("KEY");
  addParsed(app, "-p,--partitioner", "NAME", question.partitioner, findHashingClient,
            "The client that places keys, where no dump shows it; else kafka-java");
  options->keys.addTo(app);
  options->input.encodeKeysWith(options->keys);
  addCount(app, "--offsets-partitions", question.offsetsPartitions, limits::kPartitions,
           "The partition count of __consumer_offsets; else 50");
  addJsonFlag(app, options->json);
  app.footer(
      "To capture a group:\n  kafka-consumer-groups --bootstrap-server BROKER --describe --group GROUP > group.txt");
  return [options, &app] {
    options->asksForRecords = app.count("--sample") + app.count("--whole") + app.count("--save") > 0;
    return runAssign(*options);
  };
}

const Command kAssignCommand{
    "assign", "Show which partitions are behind, which consumer is overloaded or idle, and why", defineAssign};

}  // namespace
}  // namespace keyroute::cli
