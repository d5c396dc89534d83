// Uses each public header of release 0.2.

#include <iostream>
#include <memory>
#include <string>

#include <keyroute/analysis.hpp>
#include <keyroute/audit.hpp>
#include <keyroute/autoscale.hpp>
#include <keyroute/changes.hpp>
#include <keyroute/group_id.hpp>
#include <keyroute/import.hpp>
#include <keyroute/json.hpp>
#include <keyroute/keys.hpp>
#include <keyroute/partition.hpp>
#include <keyroute/policy.hpp>
#include <keyroute/routing.hpp>

// clang-format off
namespace names_in_keyroute {
namespace k = keyroute;
using k::Key, k::Step;
}
namespace names_in_analysis {
namespace k = keyroute::analysis;
using k::Analysis, k::Options, k::causeName, k::describe, k::describeClients, k::describeEvidence, k::describeSkew,
    k::describeTime, k::encodingCauseName, k::findings, k::headline, k::shortName, k::toJson, k::verdictName;
}
namespace names_in_audit {
namespace k = keyroute::audit;
using k::Audit, k::RepairList, k::repairList, k::toHtml;
}
namespace names_in_autoscale {
namespace k = keyroute::autoscale;
using k::Action, k::ActiveSegment, k::Decision, k::Hold, k::Pass, k::Reason, k::Snapshot, k::actionName,
    k::assumeBuckets, k::evaluate, k::explain, k::holdName, k::holdsToJson, k::pulsar5Difference, k::toJson;
}
namespace names_in_check {
namespace k = keyroute::check;
using k::checkFile, k::checkTable;
}
namespace names_in_config {
namespace k = keyroute::config;
using k::Join, k::Namespace, k::Partitioning, k::RouteTest, k::RoutingFile, k::Settings, k::Topic,
    k::kRoutingFileVersion, k::loadRoutingFile;
}
namespace names_in_diff {
namespace k = keyroute::diff;
using k::Options, k::compare, k::compareWithBroken, k::fails, k::summarise;
}
namespace names_in_dump {
namespace k = keyroute::dump;
using k::KeyEncoder, k::ReadOptions, k::Reader;
}
namespace names_in_groupid {
namespace k = keyroute::groupid;
using k::Field, k::GroupId, k::Kind, k::Layout, k::Maxima, k::Parts, k::bitsOf, k::describe, k::format, k::hasParts,
    k::kSentinelBit, k::kindName, k::ownerOf, k::parseGroupId, k::shardOf, k::showPacking, k::showShard, k::toJson;
}
namespace names_in_importer {
namespace k = keyroute::importer;
using k::Format, k::Imported, k::Input, k::InputReport, k::Options, k::Prefer, k::describe, k::detectFormat,
    k::importFiles, k::whyNotRead;
}
namespace names_in_json {
namespace k = keyroute::json;
using k::compact, k::orNull, k::pretty, k::toJson;
}
namespace names_in_keys {
namespace k = keyroute::keys;
using k::Framing, k::KeyFormat, k::allKeyFormats, k::displayKey, k::encodeKey, k::findKeyFormat;
}
namespace names_in_partition {
namespace k = keyroute::partition;
using k::Agreement, k::Hashes, k::Keyless, k::Outcome, k::Partitioner, k::Placement, k::System, k::admit,
    k::allPartitioners, k::compareClients, k::defaultPartitioner, k::describe, k::explain, k::explainKey,
    k::findPartitioner, k::isRare, k::kIggyKeyBytes, k::place, k::segmentHash, k::settingToMatch, k::shortNames,
    k::suggestPartitioner, k::summarise, k::systemName, k::whyNoPartition;
}
namespace names_in_policy {
namespace k = keyroute::policy;
using k::Policy, k::Resolution, k::Violation, k::isViolated, k::resolve, k::thresholdsCross, k::toJson;
}
namespace names_in_routing {
namespace k = keyroute::routing;
using k::DecidedBy, k::Destination, k::Message, k::Route, k::Status, k::Table, k::cautions, k::explain, k::statusName,
    k::summarise, k::whyNotPlaced;
}
namespace names_in_simulate {
namespace k = keyroute::simulate;
using k::ConsumerStep, k::Event, k::Lifetime, k::Sample, k::Scenario, k::Simulation, k::Totals, k::Trap, k::compare,
    k::run, k::scenarioFor, k::toJson;
}
// clang-format on

int main() {
  using namespace keyroute;
  const std::string key = keys::encodeKey("42", *keys::findKeyFormat("int64").value()).value();
  const partition::Partitioner& java = *partition::findPartitioner("kafka-java").value();
  std::cout << partition::place(java, key, 12).partition().value() << '\n';

  audit::Options options;
  options.joins.push_back(audit::parseJoin("orders,customers").value());
  audit::Audit audit(options);
  for (const auto& [topic, client] : {std::pair("orders", "kafka-java"), std::pair("customers", "librdkafka")}) {
    for (int number = 0; number < 200; ++number) {
      const std::string customer = "customer-" + std::to_string(number);
      const auto placed = partition::place(*partition::findPartitioner(client).value(), customer, 6).partition();
      const dump::Record record{.key = customer, .topic = topic, .partition = placed};
      audit.add({&record, 1});
    }
    audit.close({.topic = topic, .summary = {.records = 200}, .fromDumpsOnly = true});
    while (audit.step()) {
    }
  }
  const audit::Report report = audit.finish();
  const audit::SharedFinding& join = report.findings.at(0);
  std::cout << audit::gradeName(report.worst()) << ' ' << join.finding.code << ' ' << join.join.value().keysApart << ' '
            << json::compact(audit::toJson(report).at("findings").at(0).at("topics")) << ' '
            << audit::toHtml(report).empty() << '\n';
}
