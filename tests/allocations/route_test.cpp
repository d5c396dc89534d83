// A program of its own, since it replaces operator new.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <array>
#include <cstdlib>

#include <doctest/doctest.h>

#include <keyroute/routing.hpp>

namespace {

std::size_t allocations = 0;

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

TEST_CASE("routing allocates nothing, whatever the message and the client") {
  using namespace keyroute;
  const std::string longKey(300, 'k');
  const std::array<std::string_view, 2> markers{"OTHER", "LOGIN [ SECURITY ]"};
  const std::array<routing::Message, 9> messages{{
      {.topic = "orders", .key = "42"},
      {.topic = "topic://shop/prod/orders", .key = longKey},
      {.topic = "orders", .key = ""},
      {.topic = "orders"},
      {.topic = "orders", .partition = 99},
      {.topic = "clicks", .key = "日本"},
      {.topic = "a-topic-that-no-namespace-declares", .key = "42"},
      {.markers = markers, .key = "42"},
      {.key = "42"},
  }};
  for (const partition::Partitioner& client : partition::allPartitioners()) {
    CAPTURE(client.name);
    const std::size_t beforeLoading = allocations;
    auto file = config::loadRoutingFile(R"({"version": 1, "shards": 8, "namespaces": [{"name": "shop/prod", "topics": [
      {"name": "clicks", "segments": 3}, {"name": "orders", "partitions": 12, "partitioner": ")" +
                                        std::string(client.name) + R"("}]}],
      "topicMapping": {"defaultTopic": "logs",
        "mappings": [{"marker": "SECURITY", "topic": "orders", "topicClass": "AUDIT"}]}})");
    REQUIRE(file.has_value());
    const routing::Table table = routing::Table::compile(std::move(*file)).value();
    REQUIRE(allocations > beforeLoading);

    const std::size_t beforeRouting = allocations;
    std::size_t found = 0;
    for (const routing::Message& message : messages) {
      found += table.route(message).destination != nullptr ? 1U : 0U;
    }
    const std::size_t made = allocations - beforeRouting;
    CHECK(made == 0);
    CHECK(found == messages.size() - 1);
  }
}
