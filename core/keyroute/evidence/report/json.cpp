#include <keyroute/evidence/report/json.hpp>

#include <algorithm>
#include <array>
#include <set>

#include <keyroute/base/ranges.hpp>
#include <keyroute/evidence/findings/rules.hpp>
#include <keyroute/evidence/report/members.hpp>
#include <keyroute/evidence/report/sentences.hpp>
#include <keyroute/evidence/report/wording.hpp>

namespace keyroute::audit {
namespace {

using detail::Members;

/// Writing goes through the same lists as reading, and changes nothing.
template <typename T>
T& forWriting(const T& value) {
  return const_cast<T&>(value);
}

Json flowJson(const analysis::Flow& flow) {
  return {{"keys", flow.keys}, {"records", flow.records}, {"bytes", flow.bytes}};
}

Json movedJson(const analysis::Projection& projection) {
  Json moved = flowJson(projection.moved);
  detail::schemeMembers(Members(moved["to"]), forWriting(projection.to));
  moved["unplaced"] = flowJson(projection.unplaced);
  moved["perPartition"] = collect(projection.perPartition, &analysis::Flow::records);
  Json& matrix = moved["matrix"] = projection.matrix.empty() ? Json() : Json::array();
  for (std::uint32_t source = 0; source < projection.rows; ++source) {
    for (std::uint32_t target = 0; target < projection.perPartition.size(); ++target) {
      if (const analysis::Flow& flow = projection.between(source, target); flow.records > 0) {
        matrix.push_back({{"from", source}, {"to", target}});
        matrix.back().update(flowJson(flow));
      }
    }
  }
  return moved;
}

std::string_view changeName(Change change) {
  constexpr std::array<std::string_view, 3> kNames{"new", "worse", "known"};
  return kNames[static_cast<std::size_t>(change)];
}

/// `report` is null for one about several topics.
void findingMembers(Members in, TypedFinding& finding, const analysis::Report* report) {
  in.named("severity", finding.severity, Severity::Error, severityName);
  in("code", finding.code);
  in("message", finding.message);
  in.orNull("fix", finding.fix);
  in.orNull("line", finding.place.line);
  in.orNull("column", finding.place.column);
  in.orNull("path", finding.place.path);
  if (in.has("change", finding.change.has_value())) {
    in.named("change", finding.change ? *finding.change : finding.change.emplace(), Change::Known, changeName);
    in.shown("known", [&] { return finding.change == Change::Known; });
  }
  if (!in.has("fields", finding.fields.has_value())) {
    return;
  }
  in.object("fields", finding.fields, [&](Members typed, Fields& fields) {
    typed.named("case", fields.what, kLastCase, caseName);
    typed("count", fields.count);
    typed("total", fields.total);
    typed("producer", fields.hash);
    typed("names", fields.names);
    typed.expect((report == nullptr) == (fields.what >= Case::JoinBroken), "case", "does not belong here");
    typed.expect(fields.hash ? report != nullptr && *fields.hash < report->hashes.size() : !needsHash(fields.what),
                 "producer", "is not the topic's");
  });
}

void coverageMembers(Members in, sources::Coverage& coverage) {
  constexpr std::array<std::string_view, 3> kExtentNames = {"unknown", "sample", "whole"};
  std::string extent(kExtentNames[static_cast<std::size_t>(coverage.extent())]);
  bool isIncomplete = coverage.isIncomplete();
  in("extent", extent);
  in("incomplete", isIncomplete);
  in("partitionCount", coverage.partitionCount);
  in("partitionsRead", coverage.partitionsRead);
  in("cleanupPolicy", coverage.cleanupPolicy);
  in("controlBatches", coverage.controlBatches);
  in("openRecords", coverage.openRecords);
  in("omissions", coverage.omissions.first);
  in("faults", coverage.faults.first);
  in.keep(coverage.fromDumpsOnly, extent == "unknown");
  in.expect(coverage.faults.first.empty() != isIncomplete, "incomplete", "contradicts the faults");
  const bool isSample = isIncomplete || !coverage.omissions.first.empty();
  in.expect(isSample ? extent == "sample" : extent == "whole" || extent == "unknown", "extent",
            "contradicts what was left out");
}

void sketchMembers(Members in, analysis::KeySketch& sketch) {
  // An entry is one number that JSON holds exactly: the leading bits of its hash, and a few of its places.
  constexpr unsigned kPlaceBits = 16;
  constexpr unsigned kDroppedBits = 64 - (53 - kPlaceBits);
  std::vector<std::uint64_t> entries;
  for (const auto& [hash, places] : sketch.entries) {
    entries.push_back(hash >> kDroppedBits << kPlaceBits | places >> (64 - kPlaceBits));
  }
  std::optional<std::uint64_t> bound =
      sketch.bound != sketch.kEveryKey ? std::optional(sketch.bound >> kDroppedBits) : std::nullopt;
  in("entries", entries);
  in("bound", bound);
  in("commonplace", sketch.commonplace);
  in("schemaId", sketch.schemaId);
  in.expect(std::ranges::is_sorted(entries, {}, [](std::uint64_t each) { return each >> kPlaceBits; }), "entries",
            "must be in order");
  in.keep(sketch.bound, bound ? std::max<std::uint64_t>(1, *bound << kDroppedBits) : sketch.kEveryKey);
  for (const std::uint64_t entry : in.isReading() ? entries : std::span<std::uint64_t>()) {
    sketch.entries.push_back({entry >> kPlaceBits << kDroppedBits, entry << (64 - kPlaceBits)});
  }
}

/// Those that `analyze` has too.
void judgedMembers(Members& in, Topic& topic, const analysis::Projection* projection) {
  detail::analysisMembers(in, topic.analysis);
  in.shown("moved", [&] { return projection != nullptr ? movedJson(*projection) : Json(); });
  std::optional<std::string> role =
      topic.role ? std::optional(std::string(roles::roleName(*topic.role))) : std::nullopt;
  in("role", role);
  in.keep(topic.role, roles::roleNamed(role.value_or("")));
  in.list("findings", topic.findings,
          [&](Members each, TypedFinding& finding) { findingMembers(each, finding, &topic.analysis); });
  coverageMembers(in.object("coverage"), topic.coverage);
}

/// What the figures alone deserve, by rules so plain that no version will grade them lower.
Grade leastGradeOf(const Topic& topic) {
  const analysis::Report& report = topic.analysis;
  const bool isExcused = topic.role || topic.has(Case::PlacedOnPurpose);
  Grade least = topic.coverage.isIncomplete() || (!isExcused && report.logicalKeys) ? Grade::Warning : Grade::Ok;
  if (!isExcused && (report.hashes.size() > 1 || report.splitKeyCount > 0)) {
    const bool hasStray =
        std::ranges::count(report.hashes, analysis::Standing::Stray, &analysis::FittedHash::standing) > 0;
    least = std::max(least, hasStray ? Grade::Error : Grade::Note);
  }
  for (const TypedFinding& finding : topic.findings) {
    least = std::max(least, gradeOf(finding.severity));
  }
  return least;
}

void topicMembers(Members in, Topic& topic) {
  in("topic", topic.coverage.topic);
  in.named("severity", topic.grade, Grade::Error, gradeName);
  in("summary", topic.summary);
  judgedMembers(in, topic, nullptr);
  if (in.failed()) {
    return;
  }
  Members drawing = in.object("drawing");
  detail::drawingMembers(drawing, topic.analysis);
  for (const auto& [name, reasons] :
       {std::pair("omissions", &topic.coverage.omissions), {"faults", &topic.coverage.faults}}) {
    drawing(name, reasons->count);
    drawing.expect(reasons->count >= reasons->first.size() && reasons->empty() == reasons->first.empty(), name,
                   "contradicts the coverage");
  }
  if (drawing.has("sketch", topic.sketch.has_value())) {
    drawing.object("sketch", topic.sketch, sketchMembers);
  }
  if (in.isReading()) {
    topic.coverage.summary = topic.analysis.input;
    sortWorstFirst(topic.findings);
    in.expect(topic.grade >= leastGradeOf(topic), "severity", "is milder than the topic's figures and findings");
  }
}

void sharedMembers(Members in, SharedFinding& shared) {
  findingMembers(in, shared.finding, nullptr);
  in("topics", shared.topics);
  if (in.has("group", shared.group.has_value())) {
    in("group", shared.group);
  }
  if (in.has("sharedKeys", shared.join.has_value())) {
    JoinFigures& join = shared.join ? *shared.join : shared.join.emplace();
    in("keys", join.keysApart);
    in("sharedKeys", join.sharedKeys);
    in("estimated", join.estimated);
  }
}

void unlistedMembers(Members in, Unlisted& unlisted) {
  std::vector<std::uint64_t> topics(unlisted.topics.begin(), unlisted.topics.end());
  in("topics", topics);
  in.expect(topics.size() == unlisted.topics.size(), "topics", "must have a figure for each severity");
  if (in.isReading() && !in.failed()) {
    std::ranges::copy(topics, unlisted.topics.begin());
  }
  in("records", unlisted.records);
  in("partialTopics", unlisted.partialTopics);
  in("findings", unlisted.findings);
  in("unevenGroups", unlisted.unevenGroups);
}

void reportMembers(Members root, Report& report, std::vector<Topic>& listed) {
  std::uint64_t version = 1;
  std::uint64_t topics = report.topics.size();
  std::uint64_t findings = report.findings.size();
  Members head = root.object("audit");
  head("version", version);
  head.expect(version == 1, "version", "is that of a newer keyroute");
  head("topics", topics);
  head("findings", findings);
  head("groups", report.groups);
  head("soundJoins", report.soundJoins);
  if (head.has("unlisted", !describeUnlisted(report).empty())) {
    unlistedMembers(head.object("unlisted"), report.unlisted);
  }
  if (head.has("shard", report.shard.has_value())) {
    head.object("shard", report.shard, [](Members in, Shard& shard) {
      in("index", shard.index);
      in("count", shard.count);
      in.expect(shard.index < shard.count, "index", "is out of range");
    });
  }
  if (head.has("mended", report.mended.has_value())) {
    head.list("mended", report.mended ? *report.mended : report.mended.emplace(), [](Members in, Mended& mended) {
      in("subject", mended.subject);
      in("code", mended.code);
    });
  }
  std::set<std::string> names;
  root.list("topics", listed, [&](Members in, Topic& topic) {
    topicMembers(in, topic);
    in.expect(names.insert(topic.name()).second, "topic", "is listed twice");
  });
  root.list("findings", report.findings, sharedMembers);
  root.expect(report.topics.size() == topics, "topics", "has lost or gained an entry");
  root.expect(report.findings.size() == findings, "findings", "has lost or gained an entry");
  // `Report::worst` relies on the order.
  root.expect(std::ranges::is_sorted(report.topics, std::greater{}, &Topic::grade), "topics", "must be worst first");
  root.expect(std::ranges::is_sorted(report.findings, std::greater{},
                                     [](const SharedFinding& each) { return each.finding.severity; }),
              "findings", "must be worst first");
}

}  // namespace

Json toJson(const Topic& topic, const analysis::Projection* projection) {
  Json object;
  Members members(object);
  judgedMembers(members, forWriting(topic), projection);
  return object;
}

Json toJson(const Report& report) {
  Json object;
  reportMembers(Members(object), forWriting(report), forWriting(report.topics));
  return object;
}

void writeJson(const Report& report, const std::function<void(std::string_view)>& write) {
  constexpr std::string_view kNoTopics = R"("topics":[])";
  Json object;
  std::vector<Topic> none;
  reportMembers(Members(object), forWriting(report), none);
  const std::string around = json::compact(object) + '\n';
  const std::size_t inside = around.find(kNoTopics) + kNoTopics.size() - 1;
  write(std::string_view(around).substr(0, inside));
  for (const Topic& topic : report.topics) {
    topicMembers(Members(object), forWriting(topic));
    write((&topic == report.topics.data() ? "" : ",") + json::compact(object));
  }
  write(std::string_view(around).substr(inside));
}

bool looksSaved(std::string_view head) {
  constexpr std::size_t kOpeningBytes = 1024;
  std::string opening(head.substr(0, kOpeningBytes));
  std::erase_if(opening,
                [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n'; });
  // The second has lost its head, and is better refused for that than read as something else.
  return (opening.starts_with(R"({"audit":{)") && opening.find(R"("groups":)") != std::string::npos) ||
         (opening.starts_with(R"({"topics":[{"topic":)") && opening.find(R"("severity":)") != std::string::npos);
}

tl::expected<Report, Findings> readSaved(std::string bytes) {
  const auto document = json::Document::parse(std::move(bytes));
  if (!document) {
    return tl::unexpected(Findings{document.error()});
  }
  json::Reader reader;
  Report report;
  if (document->root().isObject()) {
    reportMembers({reader, document->root()}, report, report.topics);
  } else {
    reader.wrongType(document->root(), "an object");
  }
  if (reader.failed()) {
    return tl::unexpected(reader.takeProblems());
  }
  return report;
}

}  // namespace keyroute::audit

namespace keyroute::analysis {

Json toJson(const Report& report, const Projection* projection) {
  audit::Report one{{{.analysis = report, .findings = audit::findingsOf(report)}}};
  audit::word(one, audit::Reader::Command);
  Json object = audit::toJson(one.topics.front(), projection);
  object.erase("coverage");
  return object;
}

}  // namespace keyroute::analysis
