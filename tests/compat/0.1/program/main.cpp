// Written against release 0.1: it includes every header of that release, and names all that they declared.

#include <iostream>

#include <keyroute/admin/access.hpp>
#include <keyroute/admin/autoscaler.hpp>
#include <keyroute/admin/deployment.hpp>
#include <keyroute/admin/http.hpp>
#include <keyroute/admin/journal.hpp>
#include <keyroute/admin/load_board.hpp>
#include <keyroute/admin/service.hpp>
#include <keyroute/admin/target.hpp>
#include <keyroute/admin/transaction.hpp>
#include <keyroute/analysis/analysis.hpp>
#include <keyroute/analysis/census.hpp>
#include <keyroute/analysis/generated.hpp>
#include <keyroute/analysis/projection.hpp>
#include <keyroute/analysis/report.hpp>
#include <keyroute/analysis/report_json.hpp>
#include <keyroute/analysis/wording.hpp>
#include <keyroute/autoscale/broker_settings.hpp>
#include <keyroute/autoscale/controller.hpp>
#include <keyroute/autoscale/enforce.hpp>
#include <keyroute/autoscale/evaluator.hpp>
#include <keyroute/autoscale/findings.hpp>
#include <keyroute/autoscale/load.hpp>
#include <keyroute/autoscale/pulsar_import.hpp>
#include <keyroute/autoscale/snapshot_json.hpp>
#include <keyroute/autoscale/time.hpp>
#include <keyroute/base/capped_findings.hpp>
#include <keyroute/base/elementary.hpp>
#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/finding.hpp>
#include <keyroute/base/layered.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/name_index.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/property_lines.hpp>
#include <keyroute/base/random.hpp>
#include <keyroute/base/result.hpp>
#include <keyroute/base/secrets.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/batch/batch.hpp>
#include <keyroute/batch/keys.hpp>
#include <keyroute/check/check.hpp>
#include <keyroute/check/report.hpp>
#include <keyroute/config/rewrite.hpp>
#include <keyroute/config/routing_file.hpp>
#include <keyroute/consumers/config.hpp>
#include <keyroute/consumers/plan.hpp>
#include <keyroute/consumers/report.hpp>
#include <keyroute/consumers/settings.hpp>
#include <keyroute/diff/diff.hpp>
#include <keyroute/diff/movement.hpp>
#include <keyroute/diff/recorded_keys.hpp>
#include <keyroute/dump/format.hpp>
#include <keyroute/dump/reader.hpp>
#include <keyroute/dump/record.hpp>
#include <keyroute/dump/summary.hpp>
#include <keyroute/generate/key_generator.hpp>
#include <keyroute/generate/zipf.hpp>
#include <keyroute/groupid/layout.hpp>
#include <keyroute/hash/hashes.hpp>
#include <keyroute/importer/importer.hpp>
#include <keyroute/importer/properties.hpp>
#include <keyroute/json/document.hpp>
#include <keyroute/json/edit.hpp>
#include <keyroute/json/fwd.hpp>
#include <keyroute/json/reader.hpp>
#include <keyroute/json/write.hpp>
#include <keyroute/keys/key_format.hpp>
#include <keyroute/layout/capacity.hpp>
#include <keyroute/layout/change.hpp>
#include <keyroute/layout/spread.hpp>
#include <keyroute/mapping/topic_mapping.hpp>
#include <keyroute/mapping/topic_name.hpp>
#include <keyroute/metrics/series.hpp>
#include <keyroute/partition/formula.hpp>
#include <keyroute/partition/partitioner.hpp>
#include <keyroute/partition/placement.hpp>
#include <keyroute/policy/fields.hpp>
#include <keyroute/policy/override.hpp>
#include <keyroute/policy/resolve.hpp>
#include <keyroute/policyedit/edit.hpp>
#include <keyroute/producer/settings.hpp>
#include <keyroute/proxy/protocol.hpp>
#include <keyroute/proxy/request.hpp>
#include <keyroute/proxy/router.hpp>
#include <keyroute/proxy/settings.hpp>
#include <keyroute/proxy/verdict.hpp>
#include <keyroute/routing/explain.hpp>
#include <keyroute/routing/route_json.hpp>
#include <keyroute/routing/route_tests.hpp>
#include <keyroute/routing/segment_range.hpp>
#include <keyroute/routing/table.hpp>
#include <keyroute/routing/tally.hpp>
#include <keyroute/segments/graph.hpp>
#include <keyroute/segments/metadata.hpp>
#include <keyroute/segments/state_file.hpp>
#include <keyroute/share/link.hpp>
#include <keyroute/simulate/recording.hpp>
#include <keyroute/simulate/simulation.hpp>
#include <keyroute/simulate/workload.hpp>
#include <keyroute/strategy/catalogue.hpp>
#include <keyroute/strategy/partition_list.hpp>
#include <keyroute/strategy/simulation.hpp>
#include <keyroute/strategy/strategies.hpp>
#include <keyroute/strategy/workload.hpp>

// clang-format off
namespace names_in_keyroute {
namespace k = keyroute;
using k::Base64Style, k::CappedFindings, k::DecodedText, k::Error, k::Finding, k::Findings, k::Json, k::Key, k::Layer,
    k::Layered, k::LineIndex, k::NameIndex, k::Place, k::PropertyLine, k::PropertyLines, k::Random, k::Result,
    k::Severity, k::Step, k::Suggester, k::TextEncoding, k::Utf16Decoder, k::appendUtf8, k::byteSize, k::counted,
    k::decodeText, k::describe, k::describeFirst, k::describeLayer, k::describePlace, k::detectEncoding, k::encodeText,
    k::equalsIgnoringCase, k::exponential, k::exponentialSlope, k::fail, k::forEachUtf16Unit, k::fromBase64, k::fromHex,
    k::hasFault, k::inQuotes, k::isPrintable, k::isSecret, k::isSecretSetting, k::isUnsafeToShow, k::isValidUtf8,
    k::kSecretPlaceholder, k::layerName, k::listInWords, k::logarithm, k::logarithmSlope, k::lowerCase, k::parseInteger,
    k::parseNumber, k::percent, k::percentDecode, k::percentEncode, k::printable, k::severityName, k::shellWord,
    k::sortByPlace, k::split, k::splitOnce, k::suggestChoice, k::takeCodePoint, k::takeLine, k::toBase64, k::toHex,
    k::trim, k::wholeNumber, k::withCommas;
}
namespace names_in_admin {
namespace k = keyroute::admin;
using k::Access, k::Autoscaler, k::Controllers, k::Deployment, k::Event, k::FileKind, k::FileProblem, k::FileWrite,
    k::Files, k::Header, k::Journal, k::LoadBoard, k::Outcome, k::Pace, k::Permission, k::RateReport, k::Request,
    k::Response, k::Sample, k::SegmentRates, k::Service, k::Status, k::Target, k::TopicRates, k::Transaction,
    k::jsonResponse, k::kAdminTokenVariable, k::mayWrite, k::parseTarget, k::readRateReport, k::refusal, k::screen;
}
namespace names_in_analysis {
namespace k = keyroute::analysis;
using k::Analysis, k::Census, k::CensusOptions, k::CountOption, k::Estimate, k::Flow, k::Growth, k::KeyCount,
    k::KeyFormatHint, k::KeyOnPartition, k::Load, k::Options, k::Producer, k::Projection, k::Report, k::Scheme, k::Skew,
    k::SkewCause, k::TimeRange, k::TopicCount, k::Verdict, k::causeName, k::checkScheme, k::countGenerated, k::describe,
    k::describeEvidence, k::describeSkew, k::describeTime, k::findings, k::headline, k::toJson, k::verdictName;
}
namespace names_in_autoscale {
namespace k = keyroute::autoscale;
using k::Action, k::ActiveSegment, k::AdminJson, k::BrokerConf, k::BrokerSettings, k::Controller, k::ControllerSettings,
    k::Decision, k::EnforcePlan, k::EnforceStep, k::Evaluation, k::Hold, k::Load, k::Pass, k::PolicySource, k::Rates,
    k::Reason, k::Score, k::SegmentId, k::Situation, k::Snapshot, k::Trigger, k::actionName, k::after,
    k::changedMaterially, k::controllerSettings, k::countsBytes, k::evaluate, k::explain, k::formatDuration,
    k::formatElapsed, k::formatRate, k::holdName, k::holdsToJson, k::isCold, k::isModelledBrokerKey,
    k::kBrokerKeyPrefix, k::kBrokerSection, k::kDayMs, k::kHourMs, k::kMinuteMs, k::kNever, k::kSecondMs,
    k::looksLikeAdminJson, k::looksLikeBrokerConf, k::notModelled, k::parseDuration, k::planEnforce, k::policyFindings,
    k::readAdminJson, k::readBrokerConf, k::readBrokerSettings, k::readSituation, k::scoreOf, k::toJson, k::toMs;
}
namespace names_in_batch {
namespace k = keyroute::batch;
using k::Kernel, k::KeyBatch, k::Keys, k::Slice, k::fastestKernel, k::hashKeys, k::kNoPartition, k::kernelName,
    k::partitionKeys, k::reduceHashes, k::supportedKernels;
}
namespace names_in_check {
namespace k = keyroute::check;
using k::checkFile, k::checkTable, k::githubAnnotation, k::summarise, k::tally;
}
namespace names_in_config {
namespace k = keyroute::config;
using k::Namespace, k::Partitioning, k::RouteTest, k::RoutingFile, k::Settings, k::Topic, k::kRoutingFileVersion,
    k::loadRoutingFile, k::redactSecrets, k::withoutSecrets, k::writeImpliedIds;
}
namespace names_in_consumers {
namespace k = keyroute::consumers;
using k::Collision, k::Config, k::DeclaredName, k::Difference, k::Draw, k::GivenSettings, k::InactiveTopic,
    k::KafkaSettings, k::Plan, k::Polling, k::Split, k::Subscription, k::SubscriptionGroup, k::Topic, k::Value,
    k::checkConsumers, k::compareSettings, k::describe, k::describeInstanceIds, k::explainSplit, k::givenSettings,
    k::isConsumerSetting, k::listTopics, k::planGroups, k::readConsumers, k::summarise, k::toJson;
}
namespace names_in_diff {
namespace k = keyroute::diff;
using k::KeyTally, k::Options, k::RecordedKeys, k::compare, k::compareWithBroken, k::keysCanMove, k::shareMoved,
    k::summarise;
}
namespace names_in_dump {
namespace k = keyroute::dump;
using k::BrokenRow, k::Format, k::KeyEncoder, k::Likeness, k::ReadOptions, k::Reader, k::Record, k::Sink, k::Summary,
    k::Syntax, k::captureCommand, k::kCapturePattern, k::kHeadBytes, k::parseFormat, k::recognise, k::warnings;
}
namespace names_in_generate {
namespace k = keyroute::generate;
using k::KeyGenerator, k::KeyKind, k::KeySpec, k::Zipf, k::kindName, k::parseKeySpec;
}
namespace names_in_groupid {
namespace k = keyroute::groupid;
using k::Field, k::GroupId, k::Kind, k::Layout, k::Maxima, k::Parts, k::bitsOf, k::describe, k::format,
    k::kMetadataSentinel, k::kSentinelBit, k::kindName, k::ownerOf, k::parseGroupId, k::shardOf, k::showPacking,
    k::showShard;
}
namespace names_in_hash {
namespace k = keyroute::hash;
using k::crc32Ieee, k::crc32OfCharacterCount, k::fnv1a, k::forTable, k::javaString, k::javaStringOfSignedBytes,
    k::javaStringOfUnsignedBytes, k::kCrc32Polynomial, k::kFnvOffsetBasis, k::kFnvPrime, k::kKafkaMurmur2Seed,
    k::kMurmur2Multiplier, k::kafkaJsLegacyMurmur2, k::kafkaMurmur2, k::murmur3, k::murmur3Finish, k::murmur3Mix,
    k::murmur3OfU64, k::murmur3Scramble, k::xxh32;
}
namespace names_in_importer {
namespace k = keyroute::importer;
using k::Format, k::Imported, k::Input, k::InputReport, k::Options, k::Prefer, k::Properties, k::describe,
    k::detectFormat, k::importFiles, k::parseProperties;
}
namespace names_in_json {
namespace k = keyroute::json;
using k::Document, k::Edit, k::Node, k::Reader, k::Type, k::compact, k::countValues, k::minify, k::orNull, k::pretty,
    k::quote, k::toJson;
}
namespace names_in_keys {
namespace k = keyroute::keys;
using k::Framing, k::KeyFormat, k::allKeyFormats, k::displayKey, k::encodeKey, k::findKeyFormat;
}
namespace names_in_layout {
namespace k = keyroute::layout;
using k::Capacity, k::IdInUse, k::LayoutChange, k::Reencoding, k::Spread, k::capacityOf, k::compareLayouts,
    k::describeCapacity, k::groupOf, k::idsInUse, k::neverIssuedRange, k::spreadOf, k::summarise, k::toJson;
}
namespace names_in_limits {
namespace k = keyroute::limits;
using k::kActiveSegments, k::kAnalysisKeyBytes, k::kBrokerSettings, k::kClientSettings, k::kConnections, k::kDiffKeys,
    k::kDocumentBytes, k::kDocumentDepth, k::kDumpPartitions, k::kDumpRecordBytes, k::kDumpTopics, k::kEnumeratedGroups,
    k::kEventBatchHeaderBytes, k::kFilterBodyBytes, k::kFilterJsonValues, k::kFilterRecords, k::kFindingsPerCode,
    k::kGeneratedKeys, k::kGeneratedRecords, k::kJsonValues, k::kKeyBytes, k::kKiB, k::kListedKeys, k::kLoadEntries,
    k::kLoadProblems, k::kLoadReporters, k::kLogbackBytes, k::kMatrixCells, k::kMetricSamples, k::kMetricSeries,
    k::kMetricTopics, k::kMiB, k::kNameBytes, k::kPartitions, k::kProducerBatchBytes, k::kProducerPartitions,
    k::kProducerRate, k::kProducerRecords, k::kProducerWaitMs, k::kProjectedPartitions, k::kPublishedTableBytes,
    k::kReplayCells, k::kRequestBodyBytes, k::kRequestHeadBytes, k::kRequestSeconds, k::kResponseSeconds,
    k::kServedSegments, k::kShadowCopyBytes, k::kShards, k::kShareBytes, k::kSimulatedDays, k::kSimulatedEvents,
    k::kSimulatedRate, k::kSimulatedReports, k::kSubscriptions, k::kSubstitutedBytes, k::kSwarmNodes, k::kTopics,
    k::kZipfExponent;
}
namespace names_in_mapping {
namespace k = keyroute::mapping;
using k::Draft, k::Match, k::Problem, k::Rule, k::Target, k::TopicClass, k::TopicMapping, k::className, k::findClass,
    k::kClassNames, k::kafkaCollisionKey, k::kafkaNameProblem;
}
namespace names_in_metrics {
namespace k = keyroute::metrics;
using k::Export, k::Point, k::RateCurve, k::Selection, k::Series, k::ValueKind, k::looksLikeExport, k::readExport,
    k::totalRate, k::valueAt;
}
namespace names_in_partition {
namespace k = keyroute::partition;
using k::Agreement, k::Formula, k::Hashes, k::KeyHash, k::Keyless, k::Outcome, k::Partitioner, k::Placement,
    k::Reduction, k::System, k::admit, k::allPartitioners, k::canHash, k::compareClients, k::defaultPartitioner,
    k::describe, k::dividend, k::explain, k::explainKey, k::findPartitioner, k::hashKey, k::hashName, k::hashOf,
    k::kIggyKeyBytes, k::place, k::reduce, k::segmentHash, k::settingToMatch, k::showReduction, k::suggestPartitioner,
    k::summarise, k::systemName, k::whyNoPartition;
}
namespace names_in_policy {
namespace k = keyroute::policy;
using k::Field, k::FieldInfo, k::FieldType, k::Override, k::Policy, k::Resolution, k::UnknownFields, k::Value,
    k::Violation, k::allFields, k::asNumber, k::boundsOf, k::findField, k::formatValue, k::infoOf, k::isViolated,
    k::kFieldCount, k::kLaterFields, k::kMetricCount, k::kMetricNames, k::mergeThreshold, k::parseValue,
    k::readOverride, k::resolve, k::splitThreshold, k::suggestField, k::thresholdsCross, k::toJson;
}
namespace names_in_policyedit {
namespace k = keyroute::policyedit;
using k::Assignment, k::Change, k::Invalidated, k::Scope, k::assignFields, k::describe, k::membersOf,
    k::parseAssignment, k::replaceOverride, k::requireField, k::storedOverride, k::toJson;
}
namespace names_in_producer {
namespace k = keyroute::producer;
using k::ClassSettings, k::Setting, k::UserSetting, k::UserSettings, k::allClasses, k::checkProducer, k::classesInUse,
    k::describeSource, k::readProducer, k::resolve, k::toJson;
}
namespace names_in_proxy {
namespace k = keyroute::proxy;
using k::Arrival, k::Checked, k::Explain, k::Field, k::Header, k::Ingress, k::KeylessRule, k::LoadReport, k::Outcome,
    k::PluginConfig, k::Refusal, k::Request, k::Router, k::SegmentLoad, k::ServerLink, k::Settings, k::Source, k::Stamp,
    k::Tally, k::Verdict, k::checkHostFits, k::entityTag, k::hasName, k::headerSafe, k::ingressSegments,
    k::isStampName, k::kExplainRequestHeader, k::kExplainResponseHeader, k::kFieldNames, k::kLoadPath,
    k::kLongestPeriodMs, k::kOutcomeNames, k::kProtocolVersion, k::kShortestPeriodMs, k::kStampPrefix, k::kTablePath,
    k::kTokenVariable, k::readLoadReport, k::readPluginConfig, k::readPublishedTable, k::readSettings, k::refuse,
    k::writeLoadReport, k::writePluginConfig, k::writePublishedTable;
}
namespace names_in_routing {
namespace k = keyroute::routing;
using k::DecidedBy, k::Destination, k::LiveSegments, k::Message, k::Route, k::SegmentRange, k::Status, k::Table,
    k::Tally, k::cautions, k::explain, k::findSegment, k::initialSegment, k::initialSegmentFor, k::runRouteTests,
    k::statusName, k::summarise, k::tilesHashSpace, k::toJson, k::whyNotPlaced;
}
namespace names_in_segments {
namespace k = keyroute::segments;
using k::Created, k::Graph, k::Metadata, k::Properties, k::Range, k::Refusal, k::Segment, k::SegmentId, k::State,
    k::formatRange, k::formatState, k::kNoIdLimit, k::kStateFileVersion, k::loadState, k::readMetadata,
    k::readProperties, k::requireScalable, k::statePathFor, k::toJson;
}
namespace names_in_share {
namespace k = keyroute::share;
using k::State, k::decodeLink, k::encodeFragment, k::looksLikeLink;
}
namespace names_in_simulate {
namespace k = keyroute::simulate;
using k::ConsumerStep, k::Event, k::KeySpread, k::Lifetime, k::Rates, k::Recording, k::Sample, k::Scenario, k::Shape,
    k::ShapeKind, k::Simulation, k::Totals, k::Traffic, k::Trap, k::Workload, k::compare, k::curveWorkload,
    k::kShapeNames, k::run, k::scenarioFor, k::shapeFor, k::shapeWorkload, k::toJson;
}
namespace names_in_strategy {
namespace k = keyroute::strategy;
using k::BatchSticky, k::ByteSticky, k::Kind, k::LoadTable, k::Outage, k::PartitionList, k::PartitionState,
    k::RoundRobin, k::Simulation, k::SlowPartition, k::Strategy, k::Summary, k::TimedSticky, k::Workload,
    k::allStrategies, k::drawAvailable, k::drawTwice, k::findStrategy, k::observations, k::parseOutage,
    k::parseSlowPartition, k::validate;
}
// clang-format on

int main() {
  using namespace keyroute;
  auto file = config::loadRoutingFile(R"({"version": 1, "namespaces": [{"name": "shop", "topics": [
    {"name": "orders", "partitions": 12}]}]})");
  const autoscale::BrokerSettings broker = file.value().broker;
  const routing::Table table = routing::Table::compile(std::move(*file)).value();
  const routing::Message message{.topic = "orders", .key = "42"};
  const routing::Route route = table.route(message);
  std::cout << route.partition.value() << ' ' << routing::toJson(routing::explain(table, message, route)).is_array()
            << ' ' << autoscale::formatDuration(broker.tickMs) << ' '
            << layout::capacityOf(table.file().layout).spareBits << ' ' << mapping::kafkaCollisionKey("a.b") << ' '
            << (hash::forTable("a") != hash::forTable("b")) << '\n';

  const strategy::Workload workload{.topic = "orders", .partitions = 3, .records = 100};
  strategy::Simulation simulation = strategy::Simulation::create(strategy::allStrategies().front(), workload).value();
  simulation.finish();
  const metrics::Export rates = metrics::readExport("Time,rate\n1760000000000,5\n1760000060000,7\n").value();
  std::cout << simulation.summary().records << ' ' << rates.series.at(0).points.size() << '\n';

  analysis::Census census;
  const dump::Record record{"42", "orders", 4, 10, 1760000000000, 1, false};
  census.add({&record, 1});
  std::cout << record.bytes() << ' ' << decodeText("\xef\xbb\xbfok").value().text << '\n';
}
