#include <keyroute/hosts/share/snapshot.hpp>

#include <algorithm>

#include <keyroute/base/json/document.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/evidence/report/excerpt.hpp>
#include <keyroute/evidence/report/json.hpp>
#include <keyroute/evidence/report/redaction.hpp>

namespace keyroute::share {
namespace {

using analysis::Flow;

/// Keys are numbered in a snapshot, so a long list of them would tell nothing.
constexpr std::size_t kSnapshotKeys = 8;
/// The moves between more partitions than this are left out, for the link's length.
constexpr std::size_t kSnapshotMatrixCells = std::size_t{64} * 64;
/// No topic takes less of a link, however alike they are.
constexpr std::size_t kLeastBytesOfTopic = 80;
constexpr std::string_view kDamagedFigures = "its figures are damaged: ask for it to be made again";

Json flowsAsJson(std::initializer_list<Flow> flows) {
  std::vector<std::uint64_t> figures;
  for (const Flow& flow : flows) {
    figures.insert(figures.end(), {flow.keys, flow.records, flow.bytes});
  }
  return figures;
}

Json recordsAsJson(const std::vector<Flow>& flows) {
  std::vector<std::uint64_t> records(flows.size());
  std::ranges::transform(flows, records.begin(), &Flow::records);
  return records;
}

Json whatIfAsJson(const analysis::Projection& projection) {
  Json object;
  object["partitioner"] = projection.to.partitioner->name;
  object["partitions"] = projection.to.partitions;
  if (projection.from) {
    object["from"]["partitioner"] = projection.from->partitioner->name;
    object["from"]["partitions"] = projection.from->partitions;
  }
  object["totals"] = flowsAsJson({projection.total, projection.moved, projection.unplaced});
  object["perPartition"] = recordsAsJson(projection.perPartition);
  if (projection.matrix.size() <= kSnapshotMatrixCells) {
    object["matrix"] = recordsAsJson(projection.matrix);
  }
  for (std::size_t i = 0; i < std::min(kSnapshotKeys, projection.hotKeyPartitions.size()); ++i) {
    object["hotKeyPartitions"].push_back(json::orNull(projection.hotKeyPartitions[i]));
  }
  return object;
}

std::uint64_t figureOf(json::Node node) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(0, node.integer().value_or(0)));
}

std::vector<Flow> recordsFromJson(json::Node array) {
  std::vector<Flow> flows;
  for (const json::Node records : array) {
    flows.push_back({.records = figureOf(records)});
  }
  return flows;
}

std::optional<analysis::Scheme> schemeFromJson(json::Node object) {
  const analysis::Scheme scheme{
      partition::findPartitioner(object["partitioner"].string().value_or("")).value_or(nullptr),
      static_cast<std::uint32_t>(figureOf(object["partitions"]))};
  return analysis::checkScheme(scheme) ? std::optional(scheme) : std::nullopt;
}

std::optional<analysis::Projection> whatIfFromJson(json::Node object, const analysis::Report& report) {
  const std::optional<analysis::Scheme> to = schemeFromJson(object);
  const std::vector<Flow> totals = recordsFromJson(object["totals"]);
  if (!to || totals.size() != 9 || object["perPartition"].size() != to->slots() ||
      object["matrix"].size() % to->slots() != 0 || object["matrix"].size() > kSnapshotMatrixCells ||
      object["hotKeyPartitions"].size() != report.hotKeys.size()) {
    return std::nullopt;
  }
  const auto flowAt = [&](std::size_t at) {
    return Flow{totals[at].records, totals[at + 1].records, totals[at + 2].records};
  };
  analysis::Projection projection{.from = schemeFromJson(object["from"]),
                                  .to = *to,
                                  .total = flowAt(0),
                                  .moved = flowAt(3),
                                  .unplaced = flowAt(6),
                                  .perPartition = recordsFromJson(object["perPartition"]),
                                  .matrix = recordsFromJson(object["matrix"])};
  projection.rows = static_cast<std::uint32_t>(projection.matrix.size() / to->slots());
  for (const json::Node home : object["hotKeyPartitions"]) {
    projection.hotKeyPartitions.push_back(home.isSet() ? std::optional(static_cast<std::uint32_t>(figureOf(home)))
                                                       : std::nullopt);
  }
  const bool addsUp = std::max(projection.moved.records, projection.unplaced.records) <= projection.total.records;
  return addsUp ? std::optional(std::move(projection)) : std::nullopt;
}

}  // namespace

std::string writeSnapshot(Snapshot snapshot) {
  audit::Report report = audit::withoutKeys(std::move(snapshot.report), audit::Reader::App, kSnapshotKeys);
  for (audit::Topic& topic : report.topics) {
    topic.analysis.betterCounts.clear();
  }
  Json object = audit::toJson(report);
  // The reader words these again.
  for (Json& topic : object["topics"]) {
    topic.erase("headline");
  }
  if (snapshot.whatIf) {
    object["whatIf"] = whatIfAsJson(*snapshot.whatIf);
  }
  return json::compact(object);
}

Result<Snapshot> readSnapshot(const std::string& text) {
  auto report = audit::readSaved(text);
  if (!report) {
    return fail(std::string(kDamagedFigures) + " (" + report.error().front().message + ")");
  }
  Snapshot snapshot{std::move(*report)};
  const json::Document document = json::Document::parse(text).value_or(json::Document());
  if (const json::Node whatIf = document.root()["whatIf"]; whatIf.exists()) {
    if (snapshot.report.topics.size() == 1) {
      snapshot.whatIf = whatIfFromJson(whatIf, snapshot.report.topics.front().analysis);
    }
    if (!snapshot.whatIf) {
      return fail(std::string(kDamagedFigures));
    }
  }
  return snapshot;
}

audit::Report fitToLink(const audit::Report& report, State state, std::size_t mostBytes) {
  const std::size_t entries = std::max(report.topics.size(), report.findings.size() + report.soundJoins.size());
  for (std::size_t most = std::clamp<std::size_t>(entries, 1, mostBytes / kLeastBytesOfTopic);;) {
    audit::Report worst = audit::worstOf(report, most);
    state.snapshots[state.view] = writeSnapshot({worst});
    const std::size_t bytes =
        encodeFragment(state).map([](const std::string& link) { return link.size(); }).value_or(limits::kShareBytes);
    if (bytes <= mostBytes || most == 1) {
      return worst;
    }
    // The first topics take more room than the later ones, which repeat their words, so it aims a tenth lower.
    most = std::max<std::size_t>(1, most * mostBytes / bytes * 9 / 10);
  }
}

}  // namespace keyroute::share
