#include <doctest/doctest.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/evidence/dump/reader.hpp>
#include <keyroute/evidence/report/excerpt.hpp>
#include <keyroute/evidence/report/json.hpp>
#include <keyroute/evidence/report/page.hpp>
#include <keyroute/evidence/report/wording.hpp>
#include <keyroute/hosts/share/snapshot.hpp>

#include "tests/core/evidence/audit/incidents.hpp"

namespace keyroute::test {
namespace {

bool holdsCanary(const std::string& text) {
  return text.find("canary") != std::string::npos || text.find(toHex("canary")) != std::string::npos;
}

/// Checks that the report holds the canary and its snapshot does not.
audit::Report sharedWithoutCanary(const audit::Report& report) {
  REQUIRE(holdsCanary(json::compact(audit::toJson(report))));
  const std::string text = share::writeSnapshot({report});
  CHECK_MESSAGE(!holdsCanary(text), text);
  const Result<share::Snapshot> read = share::readSnapshot(text);
  REQUIRE_MESSAGE(read, read.error().message);
  CHECK(share::writeSnapshot(*read) == text);
  return read->report;
}

analysis::Analysis analysisOfDump(const std::string& text, dump::Summary& summary, dump::ReadOptions options = {}) {
  analysis::Census census;
  dump::Reader reader(std::move(options), [&](std::span<const dump::Record> records) { census.add(records); });
  REQUIRE(reader.feed(text).and_then([&] { return reader.finish(); }));
  summary = reader.summary();
  analysis::Analysis analysis(std::move(census), summary);
  analysis.finish();
  return analysis;
}

std::string placedRows(fmt::format_string<std::uint32_t, std::string> row) {
  std::string rows;
  for (int i = 0; i < 200; ++i) {
    rows += fmt::format(row, Service{}.partitionOf(Cluster::key(i)), Cluster::key(i));
  }
  return rows;
}

TEST_CASE("a snapshot has every finding's figures and none of its keys") {
  // With a control character a key is named in hex.
  for (const char* mark : {"canary", "canary\x7f"}) {
    const audit::Report report = auditIncidents(mark);
    const audit::Report shared = sharedWithoutCanary(report);
    CHECK(audit::headline(shared) == audit::headline(report));
    for (const audit::Topic& topic : report.topics) {
      const audit::Topic& same = *shared.findTopic(topic.name());
      CHECK(analysis::headline(same.analysis) == analysis::headline(topic.analysis));
      CHECK(same.analysis.perPartition == topic.analysis.perPartition);
      CHECK(same.summary == topic.summary);
      CHECK(same.findings.size() == topic.findings.size());
    }
    CHECK(shared.findTopic("hot")->findings.at(0).message.find(R"(One hot key, "key 1", makes)") != std::string::npos);
    CHECK(shared.findTopic("stray")->summary.starts_with(R"("billing")"));
  }
}

TEST_CASE("a snapshot quotes nothing of a dump's rows") {
  const std::string rows = placedRows("{},{},1760000000000\n");
  const auto share = [](const std::string& text, dump::ReadOptions options = {}) {
    dump::Summary summary;
    analysis::Analysis analysis = analysisOfDump(text, summary, std::move(options));
    sharedWithoutCanary(
        {{audit::judgeTopic(analysis, {.coverage = {.topic = "t", .summary = summary, .fromDumpsOnly = true}})}});
  };
  share("partition,key,timestamp\n" + rows + "canary,k,1760000000000\n");
  share("partition,key,timestamp\n" + rows + "\"can\"\"ary\"\" canary\",k,1760000000000\n");
  share(placedRows("canary says {} to {}\n"), {dump::parseFormat(R"(canary says %p to %k\n)").value()});
  audit::Report report = auditIncidents();
  report.findings.push_back({Finding{Severity::Note, "unread", R"(a.tsv: "canary" is no partition)"}});
  sharedWithoutCanary(report);
}

TEST_CASE("a snapshot numbers the writers whose names may be keys") {
  for (const char* header : {"tenant", "host"}) {
    Cluster cluster({.by = analysis::Label{header}});
    cluster.sendKeys({{"kafka-java", {{header, "canary-a"}}},
                      {"kafka-java", {{header, "canary-b"}}},
                      {"librdkafka-crc32", {{header, "canary-c"}}}},
                     100);
    CHECK(
        sharedWithoutCanary(cluster.finish()).topics.at(0).summary.starts_with(fmt::format(R"({}="value 3")", header)));
  }
  Cluster devices;
  for (int i = 0; i < 50; ++i) {
    const std::string device = fmt::format("canary-{}", i);
    devices.send({"kafka-java", {{"source", device}}}, device);
  }
  CHECK(sharedWithoutCanary(devices.finish()).topics.at(0).analysis.attribution.writers.empty());
}

TEST_CASE("a snapshot carries a what-if") {
  dump::Summary summary;
  analysis::Analysis analysis = analysisOfDump("partition,key\n" + placedRows("{},{}\n"), summary);
  const analysis::Projection sent = analysis.project({&partition::defaultPartitioner(), 16}).value();
  std::string text = share::writeSnapshot({{{audit::judgeTopic(analysis, {.coverage = {.topic = "t"}})}}, sent});
  const share::Snapshot read = share::readSnapshot(text).value();
  CHECK(describe(read.whatIf.value(), read.report.topics[0].analysis) == describe(sent, analysis.report()));
  CHECK(read.whatIf->between(5, 15).records == sent.between(5, 15).records);
  text.replace(text.rfind(R"("partitions":16)"), 15, R"("partitions":17)");
  CHECK(!share::readSnapshot(text));
}

TEST_CASE("a link to a large audit stays usable, keeps its headline, and says what it leaves out") {
  const audit::Report some = auditIncidents();
  audit::Report many{.findings = some.findings};
  for (const audit::Topic& topic : some.topics) {
    for (std::uint64_t copy = 0; copy < 40; ++copy) {
      audit::Topic& other = many.topics.emplace_back(topic);
      other.coverage.topic = other.analysis.topic = fmt::format("{}-{}", topic.name(), copy);
      std::ranges::for_each(other.analysis.perSlice, [&](std::uint64_t& records) { records += (copy * records) % 17; });
    }
  }
  share::State state{.view = "cluster", .hasFile = false};
  state.snapshots["cluster"] = share::writeSnapshot({share::fitToLink(many, state)});
  const std::string link = share::encodeFragment(state).value();
  CHECK(link.size() <= share::kUsableLinkBytes);
  const audit::Report shared = share::readSnapshot(share::decodeLink(link)->snapshots.at("cluster"))->report;
  CHECK(audit::headline(shared) == audit::headline(many));
  CHECK(shared.topics.size() > 10);
  const std::string unlisted = fmt::format("only the worst {} of {} topics", shared.topics.size(), many.topics.size());
  CHECK(audit::describeUnlisted(shared).find(unlisted) != std::string::npos);
  CHECK(audit::toHtml(shared).find(unlisted) != std::string::npos);
}

TEST_CASE("each change is dated where it began") {
  const audit::Report report = auditIncidents();
  for (const auto& [name, words] : {std::pair("stray", R"(stray record here of "billing")"),
                                    {"switched", "from CRC-32 to murmur2"},
                                    {"grown", "from 4 to 6"},
                                    {"schema", "schema id, 5 and 9"}}) {
    const analysis::Report& topic = report.findTopic(name)->analysis;
    const std::vector<analysis::Moment> moments = analysis::moments(topic);
    REQUIRE(moments.size() == 1);
    CHECK_MESSAGE(moments[0].what.find(words) != std::string::npos, moments[0].what);
    // Each began half way through.
    const std::int64_t length = topic.time->lastMs - topic.time->firstMs;
    CHECK(std::abs(moments[0].timeMs - topic.time->firstMs - (length / 2)) < length / 20);
  }
  CHECK(analysis::moments(report.findTopic("sound")->analysis).empty());
}

}  // namespace
}  // namespace keyroute::test
