#include <functional>

#include <doctest/doctest.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/changes/intake/kind.hpp>
#include <keyroute/evidence/report/json.hpp>
#include <keyroute/evidence/report/page.hpp>

#include "tests/core/evidence/audit/incidents.hpp"

namespace keyroute::test {
namespace {

Json& savedTopicNamed(Json& saved, std::string_view name) {
  return *std::ranges::find(saved["topics"], Json(name), [](const Json& topic) { return topic["topic"]; });
}

TEST_CASE("a saved audit reads back with the same JSON and the same page") {
  const audit::Report report = auditIncidents();
  const std::string saved = json::pretty(audit::toJson(report));
  CHECK(intake::kindOf("out.json", saved.substr(0, 2000)) == intake::Kind::Audit);
  const auto read = audit::readSaved(saved);
  REQUIRE_MESSAGE(read, describeFirst(read.error(), "saved"));
  CHECK(json::pretty(audit::toJson(*read)) == saved);
  CHECK(audit::toHtml(*read) == audit::toHtml(report));
  CHECK(read->soundJoins.size() == 1);
}

TEST_CASE("a writer's records are counted by partition and by time") {
  const audit::Report report = auditIncidents();
  const analysis::Report& stray = report.findTopic("stray")->analysis;
  const analysis::Writer& billing = stray.attribution.writers.at(1);
  std::vector<std::uint64_t> perPartition(6);
  std::vector<std::uint64_t> perSlice(stray.perSlice.size());
  for (int index = 0; index < 120; ++index) {
    ++perPartition[Service{"librdkafka-crc32"}.partitionOf(Cluster::key(index))];
    const std::int64_t timeMs = stray.time->lastMs - (index * 1002);
    ++perSlice.at(static_cast<std::size_t>((timeMs / stray.sliceMs) - (stray.time->firstMs / stray.sliceMs)));
  }
  CHECK(billing.name == "billing");
  CHECK(billing.perPartition == perPartition);
  CHECK(billing.perSlice == perSlice);
  CHECK(perSlice.size() > 32);
}

TEST_CASE("times as far apart as can be are still counted") {
  Cluster cluster;
  for (const std::int64_t timeMs : {INT64_MAX, std::int64_t{-1}, INT64_MIN, std::int64_t{0}}) {
    cluster.put({.key = "k", .partition = 0, .timeMs = timeMs});
  }
  const std::vector<std::uint64_t> slices = cluster.onlyTopic().analysis.perSlice;
  REQUIRE(slices.size() == 64);
  CHECK(std::vector{slices[0], slices[31], slices[32], slices[63]} == std::vector<std::uint64_t>{1, 1, 1, 1});
}

TEST_CASE("a saved audit that was cut or made to look better is refused") {
  const Json whole = audit::toJson(auditIncidents());
  const auto refusal = [&](const std::function<void(Json&)>& edit) {
    Json edited = whole;
    edit(edited);
    const auto read = audit::readSaved(json::compact(edited));
    return read ? "accepted" : read.error().front().message;
  };
  CHECK(refusal([](Json& saved) { saved["topics"].erase(0); }) == R"("topics" has lost or gained an entry)");
  CHECK(refusal([](Json& saved) { saved["findings"].clear(); }) == R"("findings" has lost or gained an entry)");
  CHECK(refusal([](Json& saved) { saved.erase("audit"); }) == R"("audit" is required here)");
  CHECK(refusal([](Json& saved) { saved["audit"]["version"] = 2; }) == R"("version" is that of a newer keyroute)");
  CHECK(refusal([](Json& saved) { std::swap(saved["topics"].front(), saved["topics"].back()); }) ==
        R"("topics" must be worst first)");
  for (const char* name : {"stray", "deleted", "schema", "damaged", "grown"}) {
    CHECK(refusal([&](Json& saved) {
            savedTopicNamed(saved, name).update({{"severity", "ok"}, {"findings", Json::array()}});
          }) == R"("severity" is milder than the topic's figures and findings)");
  }
  const std::string text = json::compact(whole);
  CHECK(audit::readSaved(text.substr(0, text.size() / 2)).error().front().code == "json-syntax");
  CHECK(!audit::readSaved("null"));
}

TEST_CASE("no change to one value of a saved audit makes it unsafe to show") {
  audit::Report report = auditIncidents();
  report = {{*report.findTopic("switched")}};
  const Json whole = audit::toJson(report);
  const Json values = whole.flatten();
  std::size_t refused = 0;
  for (const auto& [path, value] : values.items()) {
    if (path.find("/perSlice/") != std::string::npos || path.find("/hotKeys/") != std::string::npos ||
        path.find("/hottest/") != std::string::npos) {
      continue;
    }
    for (const Json& other : {Json(), Json(70'000)}) {
      Json edited = whole;
      edited[Json::json_pointer(path)] = other;
      const auto read = audit::readSaved(edited.dump());
      refused += read ? 0U : 1U;
      CHECK((!read || (read->worst() == report.worst() && !audit::toHtml(*read).empty())));
    }
  }
  CHECK(refused > 100);
}

}  // namespace
}  // namespace keyroute::test
