// Topics that Strimzi and Terraform declare.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <keyroute/base/unicode.hpp>
#include <keyroute/changes/importer/importer.hpp>

#include "tests/support/data.hpp"

using namespace keyroute;

namespace {

/// `name:partitions` for each topic, and then each finding's code and line.
std::string declaredIn(const std::string& text) {
  const importer::Imported imported = importer::importFiles({{"input", text, {}, {}}});
  std::string all;
  const json::Document file = test::parseJson(imported.routingFile.value_or("{}"));
  for (const json::Node space : file.root()["namespaces"]) {
    for (const json::Node topic : space["topics"]) {
      all += fmt::format("{}:{} ", topic["name"].string().value(), topic["partitions"].integer().value());
    }
  }
  for (const Finding& finding : imported.inputs.front().findings) {
    all += fmt::format("{}@{} ", finding.code, finding.place.line);
  }
  return all;
}

std::string kafkaTopic(std::string_view name, std::string_view spec) {
  return fmt::format("apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata: {{name: {}}}\nspec: {}\n", name,
                     spec);
}

}  // namespace

TEST_CASE("Strimzi's topics are read from a stream, a list or JSON") {
  const std::string stream = "kind: KafkaUser\nspec: {partitions: 9}\n---\n" + kafkaTopic("b", "{partitions: '6'}") +
                             "---\n# none\n---\n" + kafkaTopic("x", "{topicName: A_1, partitions: 3} # three");
  CHECK(declaredIn(stream) == "A_1:3 b:6 ");
  CHECK(declaredIn(encodeText(stream, TextEncoding::Utf16LittleEndian)) == "A_1:3 b:6 ");
  CHECK(declaredIn("```yaml\n" + stream + "```\n") == "A_1:3 b:6 ");
  CHECK(importer::detectFormat("pasted", stream) == importer::Format::Strimzi);
  CHECK(declaredIn(
            "kind: List\nitems:\n- &first\n  kind: KafkaTopic\n  metadata: {name: a}\n  spec: &spec {partitions: 4}\n"
            "- <<: [*first]\n  metadata: {name: b}\n- kind: KafkaTopic\n  spec: {<<: *spec, topicName: c}\n") ==
        "a:4 b:4 c:4 ");
  CHECK(declaredIn(
            R"({"apiVersion":"v1","items":[{"kind":"KafkaTopic","metadata":{"name":"a"},"spec":{"partitions":2}}]})") ==
        "a:2 ");
}

TEST_CASE("a KafkaTopic without a sure count is left out or refused, at its line") {
  CHECK(declaredIn(kafkaTopic("a", "{replicas: 3}") + "---\n" + kafkaTopic("b", "{partitions: 2}")) ==
        "b:2 partitions-unknown@3 ");
  for (const std::string_view spec :
       {"{partitions: 0}", "{partitions: 010}", "{partitions: six}", "{partitions: [1]}", "{partitions: '${N}'}",
        "{partitions: {{ .Values.n }}}", "{partitions: 1, partitions: 2}"}) {
    CAPTURE(spec);
    CHECK(declaredIn(kafkaTopic("a", spec)) == "listing-incomplete@4 ");
  }
  CHECK(declaredIn(kafkaTopic("a", "{partitions: 1}") + kafkaTopic("b", "{partitions: 2}")) == "listing-incomplete@6 ");
  CHECK(declaredIn("apiVersion: aiven.io/v1alpha1\nkind: KafkaTopic\n") == "resource-unread@1 ");
  CHECK(declaredIn(kafkaTopic("a", "{partitions: 1}") +
                   "---\napiVersion: kafka.strimzi.io/v1\nkind: kafkatopic\nspec: {partitions: 1}\n") ==
        "a:1 resource-unread@6 ");
  CHECK(declaredIn(kafkaTopic("a", "*nowhere")) == "yaml-syntax@4 ");
  CHECK(declaredIn(kafkaTopic("a", "&self {<<: *self}")) == "yaml-syntax@4 ");
  CHECK(declaredIn(kafkaTopic("\xfc", "{}")) == "yaml-syntax@3 ");
  CHECK(declaredIn(kafkaTopic("a", std::string(100'000, '['))) == "yaml-syntax@4 ");
}

TEST_CASE("Terraform's topics are read from a state or a plan") {
  constexpr std::string_view kModule =
      R"({"root_module":{"resources":[{"type":"kafka_topic","values":{"name":"a","partitions":50}},{"type":"kafka_acl","values":{"name":"x"}}],)"
      R"("child_modules":[{"resources":[{"type":"confluent_kafka_topic","values":{"topic_name":"b","partitions_count":6,"credentials":[{"secret":"s"}]}}]}]}})";
  CHECK(declaredIn(fmt::format(R"({{"format_version":"1.0","values":{}}})", kModule)) == "a:50 b:6 ");
  CHECK(declaredIn(fmt::format(R"({{"format_version":"1.2","planned_values":{},"prior_state":{{"values":{{}}}}}})",
                               kModule)) == "a:50 b:6 ");
  CHECK(
      declaredIn(
          R"({"version":4,"terraform_version":"1.9.0","resources":[{"type":"aiven_kafka_topic","instances":[)"
          R"({"attributes":{"topic_name":"a","partitions":3}},{"attributes":{"topic_name":"b"}},{"attributes":{}}]}]})") ==
      "a:3 partitions-unknown@1 name-unknown@1 ");
  CHECK(declaredIn(R"({"format_version":"1.0"})") == "input-unused@0 ");
}
