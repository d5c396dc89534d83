#include <doctest/doctest.h>

#include <keyroute/base/random.hpp>
#include <keyroute/hosts/proxy/detail/key_bytes.hpp>

#include "tests/core/hosts/proxy/proxy_fixture.hpp"
#include "tests/support/data.hpp"

using namespace keyroute;
using namespace keyroute::test;

namespace {

class IngressUnderTest {
 public:
  explicit IngressUnderTest(std::string_view name, std::string_view more = "")
      : router_(loadTable(proxyFile(fmt::format(R"("ingress":"{}"{})", name, more))), 1) {}

  /// The gist, and the body if it was rewritten.
  std::string send(std::string_view path, std::string_view body, std::string_view format = "binary") {
    const proxy::Verdict& verdict = decide(path, body, format);
    return gist(verdict) + (verdict.rewrittenBody ? " " + *verdict.rewrittenBody : "");
  }

  const proxy::Verdict& decide(std::string_view path, std::string_view body, std::string_view format = "binary") {
    return post(router_, path, {{"content-type", fmt::format("application/vnd.kafka.{}.v2+json", format)}}, body);
  }

 private:
  proxy::Router router_;
};

std::string jsonKeyBytes(proxy::Ingress ingress, std::string key) {
  const auto bytes =
      proxy::detail::keyBytes(parseJson(std::move(key)).root(), proxy::detail::EmbeddedFormat::Json, ingress);
  return bytes ? bytes->value_or("no key") : "unknown";
}

// The key 42, which is on partition 4, and the empty key, which is on 9.
constexpr std::string_view kKeyedRecord = R"({"records":[{"key":"NDI="}]})";
constexpr std::string_view kTwoPartitions = R"({"records":[{"key":"NDI="},{"key":""}]})";

}  // namespace

TEST_CASE("proxy: a JSON key is hashed as the ingress writes it") {
  using enum proxy::Ingress;
  for (const proxy::Ingress ingress : {Confluent, Strimzi, Redpanda}) {
    CHECK(jsonKeyBytes(ingress, R"("abc")") == R"("abc")");
    CHECK(jsonKeyBytes(ingress, R"({ "b" : [1, true, null], "a": -7 })") == R"({"b":[1,true,null],"a":-7})");
    CHECK(jsonKeyBytes(ingress, R"("\u0041\/\u00e9\u000a\u001f\"")") == R"("A/é\n\u001F\"")");
    for (const char* doubtful : {"1.50", "1e3", "-0", "[0.1]", R"({"a":1,"a":2})"}) {
      CHECK(jsonKeyBytes(ingress, doubtful) == "unknown");
    }
  }
  CHECK(jsonKeyBytes(Confluent, "null") == "no key");
  CHECK(jsonKeyBytes(Redpanda, "null") == "null");
  CHECK(jsonKeyBytes(Strimzi, R"("😀")") == "unknown");
  CHECK(jsonKeyBytes(Redpanda, R"("\ud83d\ude00")") == R"("😀")");
  CHECK(jsonKeyBytes(Confluent, "99999999999999999999") == "99999999999999999999");
  CHECK(jsonKeyBytes(Redpanda, "99999999999999999999") == "unknown");
}

TEST_CASE("proxy: v2 records") {
  IngressUnderTest confluent("confluent");
  IngressUnderTest strimzi("strimzi");
  const std::string_view path = "/topics/orders";
  CHECK(confluent.send(path, kKeyedRecord) == R"(orders 4 {"records":[{"partition":4,"key":"NDI="}]})");
  CHECK(strimzi.send(path, R"({"records":[{"key":"42"}]})", "text") ==
        R"(orders 4 {"records":[{"partition":4,"key":"42"}]})");
  CHECK(confluent.send(path, R"({"records":[{"\u006bey":"NDI=", "partition" : null }]})") ==
        R"(orders 4 {"records":[{"\u006bey":"NDI=", "partition" : 4 }]})");
  CHECK(confluent.send(path, R"({"records":[{"key":"NDI=","partition":1}]})") == "orders 1");
  CHECK(confluent.send(path, R"({"records":[{"partition":12}]})") == "400 partition-out-of-range");
  CHECK(confluent.send(path, R"({"records":[{"partition":"1"}]})") == "400 invalid-partition");
  CHECK(confluent.send(path, R"({"records":[{"key":"","key":"NDI="}]})") == "400 invalid-body");
  CHECK(confluent.send(path, R"({"records":[],"records":[{}]})") == "400 invalid-body");
  CHECK(confluent.send(path, R"({"records":[]})") == "");
  CHECK(strimzi.send(path, R"({"records":[{"key":"YWJjZA"},{"key":"-_-_"}]})") == "orders");
  CHECK(confluent.send("/topics/nope", kKeyedRecord) == "404 unknown-topic");

  const std::string_view own = R"({"records":[{"partition":1}]})";
  CHECK(confluent.send("/topics/orders/partitions/7", kKeyedRecord) == "orders 7");
  CHECK(confluent.send("/topics/orders/partitions/7", own) == "orders 1");
  CHECK(strimzi.send("/topics/orders/partitions/7", own) == "400 invalid-body");
}

TEST_CASE("proxy: Karapace makes zero bytes of what is false in Python") {
  using proxy::Ingress::Karapace;
  for (const char* empty : {"0", "0.0", "-0", R"("")", "false", "{}", "[]"}) {
    CHECK(jsonKeyBytes(Karapace, empty).empty());
  }
  CHECK(jsonKeyBytes(Karapace, "null") == "no key");
  CHECK(jsonKeyBytes(Karapace, R"({ "id": [0, "a\n"] })") == R"({"id":[0,"a\n"]})");
  for (const char* doubtful : {R"("é")", R"("a/b")", R"("\u001f")", "1.50", "99999999999999999999"}) {
    CHECK(jsonKeyBytes(Karapace, doubtful) == "unknown");
  }
  IngressUnderTest karapace("karapace");
  CHECK(karapace.send("/topics/orders", R"({"records":[{"key":0},{"key":{}}]})", "json") ==
        R"(orders 9 {"records":[{"partition":9,"key":0},{"partition":9,"key":{}}]})");
  CHECK(karapace.send("/topics/orders/partitions/7", kKeyedRecord) == "orders 7");
  CHECK(karapace.send("/v3/clusters/c/topics/orders/records", "{}") == "");
}

TEST_CASE("proxy: v3 records") {
  IngressUnderTest confluent("confluent");
  const std::string path = "/v3/clusters/c/topics/orders/records";
  CHECK(confluent.send(path,
                       " {\"value\":\"}\\\"{\",\"key\":{\"type\":\"BINARY\",\"data\":\"NDI=\"}}\r\n{\"key\":{\"type\":"
                       "\"STRING\",\"data\":\"42\"}}") ==
        "orders 4  {\"partition_id\":4,\"value\":\"}\\\"{\",\"key\":{\"type\":\"BINARY\",\"data\":\"NDI=\"}}\r\n"
        "{\"partition_id\":4,\"key\":{\"type\":\"STRING\",\"data\":\"42\"}}");
  CHECK(confluent.send(path + ":batch", R"({"entries":[{"id":"1","key":{"type":"BINARY","data":"NDI="}}]})") ==
        R"(orders 4 {"entries":[{"partition_id":4,"id":"1","key":{"type":"BINARY","data":"NDI="}}]})");
  CHECK(confluent.send(path, R"({"key":{"data":"abcd"},"value":{"data":"v"}})") == "orders");
  CHECK(confluent.send(path, R"({"key":{"type":null,"data":"NDI="}})") == "orders");
  CHECK(confluent.send(path, R"({"key":{"schema_id":3,"data":"NDI="}})") == "orders");
  CHECK(confluent.send(path, R"({"key":{"type":"AVRO","data":"NDI="},"partition_id":2})") == "orders 2");
  CHECK(confluent.send(path, R"({"key":"42"})") == "400 invalid-body");
  CHECK(confluent.send(path, R"({} })") == "400 invalid-body");
  CHECK(IngressUnderTest("strimzi").send(path, "{}") == "");
}

TEST_CASE("proxy: a flood of JSON values is refused before it is parsed") {
  const auto repeated = [](std::string_view piece, std::size_t times) {
    std::string text;
    for (std::size_t count = 0; count < times; ++count) {
      text += piece;
    }
    return text;
  };
  IngressUnderTest ingress("confluent", R"(,"maxBodyBytes":16777216)");
  const std::string_view path = "/topics/orders";
  // The stray x stops the parser at once, and counts as one value.
  CHECK(ingress.send(path, "x" + repeated(", 0", 1'999'999)) == "400 invalid-body");
  CHECK(ingress.send(path, "x" + repeated(", 0", 2'000'000)) == "413 too-many-values");
  CHECK(ingress.send(path, "x" + repeated(",[ ]", 1'999'999)) == "400 invalid-body");
  CHECK(ingress.send(path, "x" + repeated(",[[[0]]]", 500'000)) == "413 too-many-values");
  const std::string inString = R"({"records":[{"partition":1,"value":"\")" + repeated(",0", 2'000'000) + R"("}]})";
  CHECK(ingress.send(path, inString) == "orders 1");
  // The records of a stream count together.
  const std::string record = R"({"value":[0)" + repeated(",0", 1000) + "]}";
  CHECK(ingress.send("/v3/clusters/c/topics/orders/records", repeated(record, 2000)) == "413 too-many-values");
}

TEST_CASE("proxy: only what holds for every record is stamped") {
  const std::string_view path = "/topics/orders";
  const std::string_view withKeyless = R"({"records":[{"key":"NDI="},{"value":""}]})";
  IngressUnderTest lenient("confluent");
  CHECK(lenient.send(path, kTwoPartitions) ==
        R"(orders {"records":[{"partition":4,"key":"NDI="},{"partition":9,"key":""}]})");
  CHECK(lenient.decide(path, kTwoPartitions).stamps.back().name == "x-keyroute-shard");
  CHECK(lenient.send(path, withKeyless) == R"(orders {"records":[{"partition":4,"key":"NDI="},{"value":""}]})");
  CHECK(lenient.decide(path, withKeyless).stamps.back().name == "x-keyroute-class");
  CHECK(lenient.send(path, kKeyedRecord, "avro") == "orders");

  IngressUnderTest strict("confluent", R"(,"mixedBatch":"refuse","unknownKey":"refuse")");
  CHECK(strict.send(path, kTwoPartitions) == "422 mixed-batch");
  CHECK(strict.send(path, kKeyedRecord, "avro") == "422 unknown-key");
  CHECK(strict.send(path, R"({"records":[{"value":1},{"key":null}]})", "avro") == "orders");
}

TEST_CASE("proxy: a keyless strategy gives a request's keyless records one partition") {
  IngressUnderTest ingress("redpanda", R"(,"keyless":"round-robin")");
  const std::string_view body = R"({"records":[{},{"value":""}]})";
  const int first = std::stoi(ingress.send("/topics/orders", body).substr(7));
  CHECK(ingress.send("/topics/orders", body) ==
        fmt::format(R"(orders {0} {{"records":[{{"partition":{0}}},{{"partition":{0},"value":""}}]}})",
                    (first + 1) % 12));
}

TEST_CASE("proxy: no spelling of a path gets an explicit partition past the filter") {
  IngressUnderTest ingress("confluent", R"(,"allowExplicitPartition":false,"pathPrefix":"/kafka")");
  for (const char* path : {"/kafka/topics/orders", "/kafka//topics/orders/", "/kafka/%74opics/orders?x=1",
                           "/kafka/topics;a/orders;b=1", "/../kafka/x/../topics/./orders"}) {
    CHECK(ingress.send(path, R"({"records":[{"partition":1}]})") == "403 explicit-partition");
  }
  CHECK(ingress.send("/kafka/topics/orders/partitions/1", kKeyedRecord) == "403 explicit-partition");
  CHECK(ingress.decide("/topics/orders", kKeyedRecord).tallies.at(0).outcome == proxy::Outcome::Passed);
}

TEST_CASE("proxy: Iggy") {
  IngressUnderTest iggy("iggy");
  const auto body = [](std::string_view kind, std::string_view value) {
    return fmt::format(R"({{"partitioning":{{"kind":"{}","value":"{}"}},"messages":[{{}},{{}}]}})", kind, value);
  };
  const std::string hello = body("messages_key", "aGVsbG8=");
  for (const char* path : {"/streams/shop/topics/carts/messages", "/streams/5/topics/4/messages"}) {
    CHECK(iggy.send(path, hello) == fmt::format("carts {}", 0xfb0077f9U % 7));
    CHECK(iggy.decide(path, hello).tallies.at(0).messages == 2);
    CHECK(iggy.send(path, body("partition_id", "BgAAAA==")) == "carts 6");
    CHECK(iggy.send(path, body("partition_id", "Bg==")) == "400 invalid-partition");
    CHECK(iggy.send(path, body("messages_key", "")) == "400 key-refused");
    CHECK(iggy.send(path, body("balanced", "")) == "carts");
  }
  CHECK(iggy.send("/streams/5/topics/carts;old/messages", hello) == "404 unknown-topic");
  CHECK(iggy.send("/streams/6/topics/4/messages", hello) == "404 unknown-topic");
  // Iggy's server would hash the key its own way, and make the stamp wrong.
  CHECK(iggy.send("/streams/5/topics/orders/messages", body("messages_key", "NDI=")) ==
        "orders 4 " + body("partition_id", "BAAAAA=="));
}

TEST_CASE("proxy: shadow mode compares with what the ingress does alone") {
  const auto differing = [](std::string_view name) {
    IngressUnderTest ingress(name, R"(,"mode":"shadow")");
    int count = 0;
    for (int key = 0; key < 1000; ++key) {
      const auto& verdict =
          ingress.decide("/topics/orders", fmt::format(R"({{"records":[{{"key":{}}}]}})", key), "json");
      REQUIRE((verdict.stamps.empty() && !verdict.rewrittenBody));
      count += verdict.tallies.at(0).outcome == proxy::Outcome::ShadowDiffers ? 1 : 0;
    }
    return count;
  };
  CHECK(differing("confluent") == 0);
  CHECK(differing("redpanda") == doctest::Approx(500).epsilon(0.1));  // Those whose hash has its top bit set.
}

TEST_CASE("proxy: a damaged body is refused, or rewritten into one that needs no more") {
  const std::string original = R"({"records":[{"key":{"a":[1,"é\n"]},"value":{}},{"key":"k","partition":null},{}]})";
  IngressUnderTest ingress("confluent", R"(,"keyless":"sticky")");
  Random random(7);
  int rewritten = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string body = original;
    body[random.below(body.size())] = original[random.below(original.size())];
    const proxy::Verdict first = ingress.decide("/topics/orders", body, "json");
    if (first.rewrittenBody) {
      ++rewritten;
      CHECK(ingress.send("/topics/orders", *first.rewrittenBody, "json") == gist(first));
    }
  }
  CHECK(rewritten > 100);
}
