// Orders of events that a real proxy produces only by chance.

#include <doctest/doctest.h>

#include "tests/core/hosts/proxy/proxy_fixture.hpp"
#include "tests/filter/fake_host.hpp"
#include "wasm/header_map.hpp"

using namespace keyroute;
using namespace keyroute::test;
using filter::Action;

namespace {

constexpr std::uint32_t kRootId = 1;

std::string linkedConfig(std::string_view more = "") {
  return fmt::format(R"({{"version":1,"routing":{},"server":{{"cluster":"c","reportMs":3600000}}{}}})", proxyFile(""),
                     more);
}

std::string stampOf(FakeWorker& worker, std::string_view name) {
  return std::string(proxy::Request{worker.headers(filter::HeaderMap::Request).value()}.header(name).value_or("none"));
}

/// The partition for a request whose key is 42 by default, and empty when it is read from `x-id`.
std::string probe(FakeWorker& worker, std::uint32_t root = kRootId) {
  worker.begin(99, root, {{"x-message-topic", "orders"}, {"x-message-key", "42"}, {"x-id", ""}}, true);
  worker.module.onDelete(99);
  return stampOf(worker, "x-keyroute-partition");
}

std::string keyedById() { return proxyFile(R"("key":{"header":"x-id"})"); }

}  // namespace

TEST_CASE("filter: header maps survive the ABI's form, and a cut one is refused") {
  const std::vector<proxy::Header> headers{{":path", "/"}, {"empty", ""}, {"bytes", std::string_view("\0\xff", 2)}};
  const std::string packed = filter::packHeaders(headers);
  std::vector<proxy::Header> unpacked;
  REQUIRE(filter::unpackHeaders(packed, unpacked));
  CHECK(filter::packHeaders(unpacked) == packed);
  for (std::size_t size = 2; size < packed.size(); ++size) {
    CHECK_FALSE(filter::unpackHeaders(std::string_view(packed).substr(0, size), unpacked));
  }
}

TEST_CASE("filter: two configurations live side by side, and an invalid one fails closed") {
  FakeProxy proxy;
  FakeWorker worker(proxy);
  REQUIRE(worker.configure(1, proxyFile("")));
  REQUIRE(worker.configure(2, keyedById()));
  CHECK_FALSE(worker.configure(3, "{}"));
  CHECK(probe(worker, 1) == "4");
  CHECK(probe(worker, 2) == "9");
  CHECK(probe(worker, 3) == "none");
  CHECK(worker.status == 503);
  worker.module.onDelete(1);
  CHECK(proxy.count("keyroute.messages.outcome.keyed.topic.orders") == 1);
}

TEST_CASE("filter: one poll is under way at a time, and a worker that dies does not end polling") {
  FakeProxy proxy;
  FakeWorker first(proxy);
  FakeWorker second(proxy);
  REQUIRE((first.configure(kRootId, linkedConfig()) && second.configure(kRootId, linkedConfig())));
  CHECK(proxy.shared.empty());  // A host tries each configuration in a throw-away VM.

  first.module.onTick(kRootId);
  proxy.nowMs += 4000;
  second.module.onTick(kRootId);
  CHECK(proxy.calls.size() == 1);

  proxy.nowMs += 6000;
  second.module.onTick(kRootId);
  REQUIRE(proxy.calls.size() == 2);
  second.respond(kRootId, 1, {{":status", "200"}, {"etag", "v2"}}, keyedById());
  CHECK(probe(second) == "9");

  FakeWorker reloaded(proxy);
  REQUIRE(reloaded.configure(kRootId, linkedConfig()));
  CHECK(probe(reloaded) == "9");
  proxy.nowMs += 1000;
  reloaded.module.onTick(kRootId);
  CHECK(proxy.calls.back() == "GET /keyroute/v1/table localhost v2 ");
}

TEST_CASE("filter: a host without body routing keeps its table when a new one needs the body") {
  FakeProxy proxy;
  FakeWorker worker(proxy);
  REQUIRE(worker.configure(kRootId, linkedConfig(R"(,"bodyRouting":false)")));
  for (std::size_t poll = 0; poll < 3; ++poll) {
    worker.module.onTick(kRootId);
    worker.respond(kRootId, poll, {{":status", "200"}}, proxyFile(R"("ingress":"strimzi")"));
    proxy.nowMs += 1000;
  }
  CHECK(probe(worker) == "4");
  CHECK(proxy.count("keyroute.table.rejected") == 3);
  CHECK(proxy.log.size() == 1);
}

TEST_CASE("filter: a request is decided by the table that it began under") {
  FakeProxy proxy;
  FakeWorker worker(proxy);
  REQUIRE(worker.configure(kRootId, linkedConfig()));
  worker.module.onTick(kRootId);
  worker.respond(kRootId, 0, {{":status", "200"}}, proxyFile(R"("key":{"json":"/id"})"));
  REQUIRE(worker.begin(7, kRootId, {{"x-message-topic", "orders"}}, false) == Action::Pause);

  proxy.nowMs += 1000;
  worker.module.onTick(kRootId);
  worker.respond(kRootId, 1, {{":status", "200"}}, R"({"version":1})");
  worker.buffer = R"({"id":42})";
  CHECK(worker.module.stream(7)->onBody(worker.buffer.size(), false) == Action::Pause);
  worker.maps[filter::HeaderMap::RequestTrailers] = {{"x-keyroute-shard", "3"}, {"x-sum", "1"}};
  CHECK(worker.module.stream(7)->onTrailers() == Action::Continue);
  CHECK(stampOf(worker, "x-keyroute-partition") == "4");
  CHECK(worker.maps[filter::HeaderMap::RequestTrailers].size() == 1);
  CHECK(proxy.count("keyroute.messages.outcome.keyed.topic.orders") == 1);
}

TEST_CASE("filter: requests wait for the first poll, and take the configuration's table if it fails") {
  FakeProxy proxy;
  FakeWorker worker(proxy);
  REQUIRE(worker.configure(kRootId, linkedConfig()));
  CHECK(worker.begin(7, kRootId, {{"x-message-topic", "orders"}, {"x-message-key", "42"}}, true) == Action::Pause);
  worker.module.onTick(kRootId);
  CHECK(worker.resumed == 0);
  worker.respond(kRootId, 0, {});
  worker.module.onTick(kRootId);
  CHECK(worker.resumed == 1);
  CHECK(stampOf(worker, "x-keyroute-partition") == "4");
}

TEST_CASE("filter: topics past the limit share one counter") {
  std::string topics = R"({"name":"t0"})";
  for (int topic = 1; topic < 1100; ++topic) {
    topics += fmt::format(R"(,{{"name":"t{}"}})", topic);
  }
  FakeProxy proxy;
  FakeWorker worker(proxy);
  REQUIRE(worker.configure(kRootId, R"({"version":1,"namespaces":[{"name":"n","topics":[)" + topics + "]}]}"));
  for (int topic = 0; topic < 1100; ++topic) {
    worker.begin(7, kRootId, {{"x-message-topic", fmt::format("t{}", topic)}}, true);
    worker.module.onDelete(7);
  }
  worker.module.onTick(kRootId);
  CHECK(proxy.counters.size() == 1001);
  CHECK(proxy.count("keyroute.messages.outcome.keyless.topic._other") == 100);
}
