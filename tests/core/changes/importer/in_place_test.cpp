#include <doctest/doctest.h>

#include <keyroute/changes/importer/in_place.hpp>

using namespace keyroute;

namespace {

std::string importedInPlace(const std::string& file, const std::string& input) {
  importer::Options options;
  options.prefer = importer::Prefer::Last;
  return importer::importInto(json::Document::parse(file).value(), "mine.json", {"input", input, {}, {}}, options)
      .routingFile.value_or("failed");
}

}  // namespace

TEST_CASE("an import in place changes only the values that it brings") {
  const std::string file = R"({"version":1e0,   "producer":{"sasl.password":"hunter2"},
 "namespaces":[{"name":"a","topics":[{"name":"t","partitions":  3}]}]})";
  const auto listing = [](const char* count) {
    return std::string("Topic: t\tPartitionCount: ") + count + "\tReplicationFactor: 1\n";
  };
  CHECK(importedInPlace(file, listing("3")) == file);
  CHECK(importedInPlace(file, listing("9")) == std::string(file).replace(file.rfind('3'), 1, "9"));
}

TEST_CASE("an import in place follows the file's layout, and keeps a secret that it cannot bring") {
  const std::string logback = R"(<appender name="K" class="eu.inqudium.tabellarium.KafkaAppender">
    <kafkaProducerProperties>sasl.password=theirs</kafkaProducerProperties>
    <topicMapping><defaultTopic>logs</defaultTopic>
    <mapping><marker>SECURITY</marker><topic>audit</topic><topicClass>AUDIT</topicClass></mapping></topicMapping></appender>)";
  const std::string start = "{\r\n\t\"version\": 1,\r\n\t\"producer\": {\"sasl.password\": \"mine\"}";
  const std::string text = importedInPlace(start + "\r\n}", logback);
  CHECK(text.starts_with(start + ",\r\n\t\"topicMapping\": {\r\n\t\t\"defaultTopic\": \"logs\","));
  CHECK(text.ends_with("\r\n\t}\r\n}"));
}

TEST_CASE("a Logback file's profiles are listed once each") {
  const importer::LogbackChoices choices = importer::choicesOf(
      R"(<configuration><springProfile name="prod | eu"/><springProfile name="!(prod &amp; dev),qa"/></configuration>)");
  CHECK(choices.profiles == std::vector<std::string>{"prod", "eu", "dev", "qa"});
  CHECK_FALSE(choices.hasVariables);
}
