// The first byte picks a kind of request, and the rest is its body. A rewritten body must read again, with the same
// stamps and nothing left to write.
#include <array>
#include <cstdlib>

#include "tests/core/hosts/proxy/proxy_fixture.hpp"

namespace {

using namespace keyroute;

struct Kind {
  std::string_view section;
  std::string_view path;
  std::string_view type;
};

constexpr std::string_view kConfluent = R"("ingress":"confluent","keyless":"round-robin")";
constexpr std::string_view kPointers =
    R"("topic":{"json":"/t"},"markers":{"json":"/m"},"partition":{"json":"/p"},"key":[{"cloudEvent":"k"},{"json":"/a/0"}])";

constexpr std::array<Kind, 10> kKinds{{
    {kConfluent, "/topics/orders", "application/vnd.kafka.json.v2+json"},
    {kConfluent, "/v3/clusters/c/topics/orders/records", "application/json"},
    {kConfluent, "/v3/clusters/c/topics/orders/records:batch", "application/json"},
    {R"("ingress":"strimzi")", "/topics/orders", "application/vnd.kafka.text.v2+json"},
    {R"("ingress":"strimzi")", "/topics/clicks", "application/vnd.kafka.binary.v2+json"},
    {R"("ingress":"redpanda","mode":"shadow")", "/topics/orders", "application/vnd.kafka.json.v2+json"},
    {R"("ingress":"iggy","keyless":"sticky")", "/streams/5/topics/2/messages", "application/json"},
    {R"("ingress":"iggy")", "/streams/shop/topics/carts/messages", "application/json"},
    {kPointers, "/", "application/json"},
    {kPointers, "/", "application/cloudevents-batch+json"},
}};

std::vector<proxy::Router> makeRouters() {
  std::vector<proxy::Router> routers;
  routers.reserve(kKinds.size());
  for (const Kind& kind : kKinds) {
    auto file = config::loadRoutingFile(test::proxyFile(std::string(kind.section) + R"(,"explain":"always")"));
    routers.emplace_back(routing::Table::compile(std::move(file).value()).value(), 1);
  }
  return routers;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (size == 0) {
    return 0;
  }
  static std::vector<proxy::Router> routers = makeRouters();
  const std::size_t index = static_cast<unsigned char>(data[0] - '0') % kKinds.size();
  const auto send = [&](std::string_view body) {
    return test::post(routers[index], kKinds[index].path, {{"content-type", kKinds[index].type}}, body);
  };
  const proxy::Verdict first = send(std::string_view(data, size).substr(1));
  if (first.needsBody || (first.refusal && !json::Document::parse(first.refusal->toJson()))) {
    std::abort();
  }
  if (first.rewrittenBody && first.rewrittenBody->size() <= routers[index].settings().maxBodyBytes) {
    const proxy::Verdict second = send(*first.rewrittenBody);
    if (second.rewrittenBody || test::gist(second) != test::gist(first)) {
      std::abort();
    }
  }
  return 0;
}
