#include <doctest/doctest.h>

#include <keyroute/routing/producer/settings.hpp>

using namespace keyroute;
using mapping::TopicClass;

namespace {

producer::Setting settingFor(TopicClass topicClass, const std::string& name, const std::string& userValue) {
  return producer::resolve({{name, {userValue, {}}}}, topicClass).settings.at(name);
}

}  // namespace

TEST_CASE("each class has Tabellarium's producer settings") {
  const auto row = [](std::string_view name) {
    std::string text;
    for (const TopicClass topicClass : producer::allClasses()) {
      text.append(producer::resolve({}, topicClass).valueOf(name)).push_back('|');
    }
    return text;
  };
  CHECK(row("acks") == "all|all|1|1|");
  CHECK(row("enable.idempotence") == "true||||");
  CHECK(row("retries") == "10||||");
  CHECK(row("linger.ms") == "50|50|50|100|");
  CHECK(row("batch.size") == "||32768|65536|");
  CHECK(row("compression.type") == "lz4|lz4|lz4|lz4|");
  CHECK(row("max.block.ms") == "500|500|500|200|");
  CHECK(producer::resolve({}, TopicClass::Audit, "my shop/eu").valueOf("client.id") == "tabellarium-my-shop-eu-audit");
}

TEST_CASE("a user's value beats a class default, and loses to a mandatory one") {
  CHECK(settingFor(TopicClass::Technical, "acks", "0").layered == Layered<std::string>{"0", Layer::User});
  CHECK(settingFor(TopicClass::Audit, "acks", "0").layered == Layered<std::string>{"all", Layer::Mandatory});
  CHECK(settingFor(TopicClass::Audit, "acks", "-1").overridden == "-1");
  CHECK_FALSE(settingFor(TopicClass::Audit, "acks", "all").overridden);
}

TEST_CASE("max.block.ms is kept only from 0 to the cap") {
  for (const char* kept : {"0", "200"}) {
    CHECK(settingFor(TopicClass::Performance, "max.block.ms", kept).layered == Layered<std::string>{kept, Layer::User});
  }
  for (const char* capped : {"201", "-1", "soon", "1.5"}) {
    CHECK(settingFor(TopicClass::Performance, "max.block.ms", capped).layered ==
          Layered<std::string>{"200", Layer::Cap});
  }
}

TEST_CASE("asking for idempotence drops the class's acks of 1") {
  const producer::UserSettings user{{"enable.idempotence", {"true", {}}}};
  CHECK(producer::resolve(user, TopicClass::Technical).valueOf("acks").empty());
  CHECK(producer::resolve(user, TopicClass::Functional).valueOf("acks") == "all");
}

TEST_CASE("resolved producer settings hold no secret") {
  CHECK(settingFor(TopicClass::Audit, "ssl.key.password", "hunter2").layered.value == "<secret>");
}
