#include <doctest/doctest.h>
#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/wire/cursor.hpp>
#include <keyroute/hosts/kafka/report.hpp>

#include "tests/core/hosts/kafka/wire_fixture.hpp"
#include "tests/support/data.hpp"

using namespace keyroute;
using namespace keyroute::test;

namespace {

using Outcomes = std::map<std::string, std::uint64_t>;

constexpr std::string_view kEnforceAll = R"("kafkaFilter":{"topics":{"*":{"mode":"enforce"}}})";

/// One worker with one connection.
struct Tap {
  explicit Tap(std::string_view sections = R"("shards":1)") { load(sections); }

  void load(std::string_view sections) { file = loadFile(fmt::format(R"({{"version":1,{}}})", sections)); }
  void sees(std::uint32_t partitions, std::string id = {}) {
    inspector.learn({kafka::Sighting::Kind::Metadata, "orders", std::move(id), partitions});
  }
  std::string send(std::string_view bytes, std::size_t step = 1 << 20) {
    return inChunks(bytes, step, [&](kafka::Chunk& chunk) { return connection.fromClient(chunk, file); });
  }
  std::string answer(std::string_view bytes, std::size_t step = 1 << 20) {
    return inChunks(bytes, step, [&](kafka::Chunk& chunk) { return connection.fromBroker(chunk); });
  }
  /// By outcome, or by the reason for which something was not read.
  Outcomes take() {
    Outcomes outcomes;
    for (const auto& [name, amount] : inspector.counts.take()) {
      outcomes[std::string(split(name, '.')[3])] += amount;
    }
    return outcomes;
  }
  Outcomes produce(const KeysByPartition& keys, const std::string& client = "app") {
    send(produceFrame(client, "orders", keys));
    return take();
  }
  std::string logLine() {
    const auto lines = inspector.strays.takeLogLines(inspector.nowMs += 5000);
    return lines.empty() ? "" : lines.front();
  }

  config::RoutingFile file;
  kafka::Inspector inspector;
  kafka::Connection connection{inspector};
};

struct RecordedJob {
  std::string client;
  Outcomes counts;
  std::string metadataRequest;
  std::string metadataResponse;
  std::string requests;
  std::string responses;
};

std::vector<RecordedJob> recordedJobs() {
  const std::string text = readSource("tests/data/kafka-wire/exchanges.jsonl");
  std::vector<RecordedJob> jobs;
  for (std::string_view rest = text; !rest.empty();) {
    const json::Document line = parseJson(std::string(takeLine(rest)));
    RecordedJob& job = jobs.emplace_back(RecordedJob{std::string(*line.root()["client"].string())});
    for (const json::Node count : line.root()["counts"]) {
      job.counts[std::string(count.name())] = static_cast<std::uint64_t>(*count.integer());
    }
    for (const json::Node pair : line.root()["exchanges"]) {
      const bool first = job.metadataRequest.empty();
      auto side = pair.begin();
      (first ? job.metadataRequest : job.requests) += fromBase64(*(*side++).string()).value();
      (first ? job.metadataResponse : job.responses) += fromBase64(*(*side).string()).value();
    }
  }
  REQUIRE(jobs.size() > 40);
  return jobs;
}

std::string declaring(std::uint32_t partitions) {
  return fmt::format(R"("namespaces":[{{"name":"shop","topics":[{{"name":"orders","partitions":{}}}]}}])", partitions);
}

const Outcomes kAllPlaced{{"placed", 60}};
const Outcomes kAllUnknown{{"unknown", 60}};

}  // namespace

TEST_CASE("kafka: every client, codec and version is counted as it lay on disk, in any chunks") {
  for (const RecordedJob& job : recordedJobs()) {
    for (const std::size_t step : {1U, 13U, 100'000U}) {
      CAPTURE(job.client);
      Tap tap;
      CHECK(tap.send(job.metadataRequest, step) == job.metadataRequest);
      CHECK(tap.answer(job.metadataResponse, step) == job.metadataResponse);
      CHECK(tap.send(job.requests, step) == job.requests);
      CHECK(tap.answer(job.responses, step) == job.responses);
      CHECK(tap.take() == job.counts);
      CHECK(tap.inspector.heldBytes == 0);
    }
  }
}

TEST_CASE("kafka: enforcing lets no misplaced key through, and tells the producer why") {
  for (const RecordedJob& job : recordedJobs()) {
    for (const std::size_t step : {5U, 100'000U}) {
      CAPTURE(job.client);
      Tap tap(kEnforceAll);
      Tap broker;
      broker.send(tap.send(job.metadataRequest, step));
      broker.answer(tap.answer(job.metadataResponse, step));
      const std::string arrived = broker.send(tap.send(job.requests, step));
      const std::string answers = tap.answer(job.responses, step);
      Outcomes counted = tap.take();
      const bool strays = job.counts.contains("misplaced");
      CHECK(counted.erase("refused") == (strays ? 1 : 0));
      const Outcomes stored = broker.take();
      CHECK(stored == counted);
      CHECK(!stored.contains("misplaced"));
      CHECK((arrived != job.requests) == strays);
      CHECK((answers != job.responses) == (strays && !job.responses.empty()));
      const bool hasMessages = wire::Cursor(job.requests).fixed<std::uint64_t>() % 0x10000 >= 8;
      CHECK((answers.find("belongs on partition") != std::string::npos) == (answers != job.responses && hasMessages));
    }
  }
}

TEST_CASE("kafka: what is not known is never misplaced") {
  const KeysByPartition stray = spreadKeys("sarama", 6);
  CHECK(Tap().produce(stray) == kAllUnknown);
  CHECK(Tap(R"("defaults":{"partitions":6})").produce(stray) == kAllUnknown);
  CHECK(Tap(declaring(6)).produce(stray).contains("misplaced"));
  for (const std::string_view partitioner : {"kafka-java-round-robin", "pulsar"}) {
    Tap tap(fmt::format(R"("defaults":{{"partitioner":"{}"}})", partitioner));
    tap.sees(6);
    CHECK(tap.produce(stray) == kAllUnknown);
  }
}

TEST_CASE("kafka: up to version 7, the idempotent batches of a request are refused together") {
  Tap tap(kEnforceAll);
  tap.sees(6);
  KeysByPartition keys = spreadKeys("kafka-java", 6);
  keys[0].push_back(keys[1].front());
  std::string frame = produceFrame("app", "orders", keys);
  tap.send(frame);
  CHECK(tap.take() == Outcomes{{"refused", keys[0].size()}, {"placed", 61 - keys[0].size()}});
  frame[7] = 7;
  tap.send(frame);
  CHECK(tap.take() == Outcomes{{"refused", 61}});
}

TEST_CASE("kafka: a damaged key accuses nobody") {
  Tap tap(kEnforceAll);
  tap.sees(6);
  std::string frame = produceFrame("app", "orders", {*spreadKeys("kafka-java", 6).begin()});
  for (std::size_t at = frame.find("user"); at != std::string::npos; at = frame.find("user")) {
    frame[at] = 'U';
  }
  CHECK(tap.send(frame) == frame);
  CHECK(tap.take() == Outcomes{{"bad_batch", 1}});
  CHECK(tap.logLine().empty());
}

TEST_CASE("kafka: both counts are right for the grace period, and then the laggard is named") {
  Tap tap(R"("kafkaFilter":{"resizeGraceSeconds":60})");
  tap.sees(6, std::string(16, 'a'));
  tap.sees(8, std::string(16, 'a'));
  tap.sees(6, std::string(16, 'a'));  // From a broker that lags.
  tap.inspector.nowMs = 59'999;
  CHECK(tap.produce(spreadKeys("kafka-java", 6)) == kAllPlaced);
  CHECK(tap.produce(spreadKeys("kafka-java", 8)) == kAllPlaced);
  tap.inspector.nowMs = 60'000;
  CHECK(tap.produce(spreadKeys("kafka-java", 8)) == kAllPlaced);
  CHECK(tap.produce(spreadKeys("kafka-java", 6)).contains("misplaced"));
  CHECK(tap.logLine().find("fit kafka-java over 6 partitions, not 8") != std::string::npos);
}

TEST_CASE("kafka: a resize that this proxy has not seen") {
  Tap tap(kEnforceAll);
  tap.sees(6);
  KeysByPartition grown = spreadKeys("kafka-java", 8);
  SUBCASE("shows in a partition past the count") {
    CHECK(tap.produce(grown) == kAllUnknown);
    tap.sees(8);
    CHECK(tap.produce(grown) == kAllPlaced);
  }
  SUBCASE("shows in the keys of the old partitions") {
    grown.erase(grown.find(6), grown.end());
    tap.produce(grown);
    CHECK(tap.produce(spreadKeys("kafka-java", 8)) == kAllUnknown);
  }
  SUBCASE("can be announced in the file") {
    tap.load(fmt::format("{},{}", kEnforceAll, declaring(8)));
    CHECK(tap.produce(grown) == kAllPlaced);
    CHECK(tap.produce(spreadKeys("kafka-java", 6)) == kAllPlaced);
  }
}

TEST_CASE("kafka: the broker's count beats the file's") {
  Tap tap(declaring(4));
  tap.sees(6);
  CHECK(tap.produce(spreadKeys("kafka-java", 6)) == kAllPlaced);
  CHECK(tap.produce(spreadKeys("kafka-java", 4)).contains("misplaced"));
}

TEST_CASE("kafka: a topic hashes a part, and a client is exempt") {
  Tap tap(R"("kafkaFilter":{"exemptClients":["mm2-*"],"topics":{"orders":{"mode":"enforce",
          "exemptClients":["backfill"],"hashedPart":{"rule":"before-separator","separator":":"}}}})");
  tap.sees(6);
  CHECK(tap.produce(spreadKeys("kafka-java", 6, ":a:b")) == kAllPlaced);
  CHECK(tap.produce(spreadKeys("sarama", 6), "mm2-east|producer") == Outcomes{{"exempt", 60}});
  CHECK(tap.produce(spreadKeys("sarama", 6), "backfill") == Outcomes{{"exempt", 60}});
  CHECK(tap.produce(spreadKeys("sarama", 6), "backfill2").contains("refused"));
}

TEST_CASE("kafka: a stray is named once a minute, and only on evidence") {
  Tap tap;
  tap.sees(6);
  SUBCASE("a known hash") {
    const auto misplaced = tap.produce(spreadKeys("librdkafka", 6), "billing").at("misplaced");
    const std::string line = tap.logLine();
    CAPTURE(line);
    CHECK(line.starts_with(fmt::format(R"(client "billing" misplaced {} records on topic "orders". )", misplaced)));
    CHECK(line.find("fit CRC-32 (the default of librdkafka") != std::string::npos);
    CHECK(line.find("not kafka-java: in librdkafka, use partitioner=murmur2_random") != std::string::npos);
    tap.produce(spreadKeys("librdkafka", 6), "billing");
    CHECK(tap.logLine().empty());
    tap.inspector.nowMs += 60'000;
    CHECK(!tap.logLine().empty());
    const auto report = kafka::readReport(kafka::writeReport({.strays = tap.inspector.strays.takeReports()}));
    CHECK(report.value().strays.at(0).misplaced == 2 * misplaced);
  }
  SUBCASE("one that has yet to hear of a resize") {
    tap.sees(7);
    tap.produce(spreadKeys("sarama", 6));
    CHECK(tap.logLine().find("in Sarama, use NewMurmur2Partitioner") != std::string::npos);
  }
  SUBCASE("one key many times") {
    const auto right = *spreadKeys("kafka-java", 6).begin();
    tap.produce({{right.first + 1, std::vector(50, right.second.front())}});
    CHECK(tap.logLine().ends_with("too few so far to name its hash"));
  }
  SUBCASE("no hash") {
    tap.produce({{3, spreadKeys("kafka-java", 1).at(0)}});
    CHECK(tap.logLine().find("fit no known hash") != std::string::npos);
  }
}

TEST_CASE("kafka: SASL tokens without a header pass, and what follows is read") {
  Tap tap(kEnforceAll);
  tap.sees(6);
  std::string bytes = withLength<std::int32_t>(bigEndian(std::int16_t{17}, std::int16_t{0}, 1, std::int16_t{-1}));
  for (const std::string& token : {std::string("\0user\0secret", 12), std::string(), std::string("n,,n=user,r=x")}) {
    bytes += withLength<std::int32_t>(token);
  }
  bytes += produceFrame("app", "orders", spreadKeys("kafka-java", 6));
  CHECK(tap.send(bytes, 3) == bytes);
  CHECK(tap.take() == Outcomes{{"placed", 60}, {"sasl", 4}});
}

TEST_CASE("kafka: a table that changes within a frame loses no byte") {
  const std::string frame = produceFrame("app", "orders", spreadKeys("sarama", 6));
  for (const std::size_t cut : {3U, 100U}) {
    Tap tap;
    tap.sees(6);
    std::string out = tap.send(frame.substr(0, cut));
    tap.load(kEnforceAll);
    CHECK(out + tap.send(frame.substr(cut)) == frame);
    CHECK(!tap.take().contains("refused"));
    out = tap.send(frame.substr(0, cut));
    tap.load(R"("shards":1)");
    CHECK(out + tap.send(frame.substr(cut)) == frame);
  }
}

TEST_CASE("kafka: memory and labels are bounded") {
  Tap tap(kEnforceAll);
  tap.sees(6);
  SUBCASE("a frame for which there is no room goes through whole") {
    const std::string frame = produceFrame("app", "orders", spreadKeys("kafka-java", 6));
    tap.inspector.heldBytes = limits::kKafkaHeldBytes;
    CHECK(tap.send(frame, 7) == frame);
    CHECK(tap.take() == Outcomes{{"too_large", 1}});
  }
  SUBCASE("a closed connection gives its room back") {
    TextChunk start(std::string_view("\0\1\0\0\0\0\0\10\0\0\0\1", 12));
    CHECK(kafka::Connection(tap.inspector).fromClient(start, tap.file) == "");
    CHECK(tap.inspector.heldBytes == 0);
  }
  SUBCASE("well-behaved clients do not crowd out a stray") {
    kafka::Counts counts;
    for (std::size_t number = 0; number < 3 * limits::kKafkaSeries; ++number) {
      counts.add(kafka::Outcome::Placed, std::to_string(number), std::to_string(number), 1);
    }
    CHECK(counts.take().size() == 2 * limits::kKafkaSeries + 1);
    counts.add(kafka::Outcome::Misplaced, "billing", "orders", 1);
    CHECK(counts.take().at(0).first == "kafka.records.outcome.misplaced.client.billing.topic.orders");
  }
}

TEST_CASE("kafka: the section's mistakes are named") {
  for (const auto& [topics, code] : std::map<std::string, std::string>{
           {R"("shop/orders":{})", "invalid-name"},
           {R"("a":{"id":"abc"})", "invalid-name"},
           {R"("a*":{"id":"AAAAAAAAAAAAAAAAAAAAAQ"})", "duplicate-id"},
           {R"("a":{"enforce":true})", "unknown-field"},
           {R"("a":{"hashedPart":{"rule":"json-field"}})", "missing-field"},
           {R"("a":{"hashedPart":{"rule":"after-separator","separator":"::"}})", "out-of-range"}}) {
    const auto file = config::loadRoutingFile(R"({"version":1,"kafkaFilter":{"topics":{)" + topics + "}}}");
    REQUIRE(!file);
    CHECK(codesOf(file.error()) == code);
  }
}
