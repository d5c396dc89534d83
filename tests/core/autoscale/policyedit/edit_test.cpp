#include <keyroute/autoscale/policyedit/edit.hpp>

#include "tests/core/autoscale/fixtures.hpp"

using namespace keyroute;
using policyedit::Change;
using policyedit::Scope;

namespace {

constexpr const char* kLayeredFile = R"({
  "version": 1,
  "defaults": {"autoScale": {"splitMsgRateInThreshold": 1e3, "mergeMsgRateInThreshold": 100}},
  "namespaces": [{"name": "a/b", "topics": [{"name": "t", "segments": 2}]}, {"name": "a/empty"}]
})";

Change assign(const std::string& text, const Scope& scope, std::string_view field) {
  const policyedit::Assignment assignment = policyedit::parseAssignment(field).value();
  return policyedit::assignFields(test::loadFile(text), scope, {&assignment, 1}).value();
}

Change removeAll(const std::string& text, const Scope& scope) {
  return policyedit::replaceOverride(test::loadFile(text), scope, std::nullopt).value();
}

}  // namespace

TEST_CASE("a topic's change is resolved against the current namespace override") {
  const Scope space{Layer::Namespace, "a/b"};
  const Scope topic{Layer::Topic, "t"};
  const Change raised = assign(kLayeredFile, space, "mergeMsgRateInThreshold=500");
  CHECK(raised.resolution.valid());
  CHECK(raised.invalidated.empty());
  CHECK_FALSE(assign(raised.bytes, topic, "splitMsgRateInThreshold=200").resolution.valid());

  const Change restored = removeAll(raised.bytes, space);
  CHECK(restored.bytes == kLayeredFile);
  const Change lowered = assign(restored.bytes, topic, "splitMsgRateInThreshold=200");
  CHECK(lowered.resolution.valid());

  const Change clash = assign(lowered.bytes, space, "mergeMsgRateInThreshold=500");
  CHECK(clash.resolution.valid());
  REQUIRE(clash.invalidated.size() == 1);
  CHECK(clash.invalidated[0].scope.name == "a/b/t");
  CHECK(removeAll(clash.bytes, space).repairedTopics == 1);
}

TEST_CASE("a removal can invalidate what lies below") {
  const Change lowered = assign(kLayeredFile, {Layer::Namespace, "a/empty"}, "splitMsgRateInThreshold=200");
  const Change removed = removeAll(lowered.bytes, {});
  REQUIRE(removed.invalidated.size() == 1);
  CHECK(describe(removed.invalidated[0].scope) == "namespace \"a/empty\"");
}

TEST_CASE("an edit leaves all other text as it was") {
  std::string expected = kLayeredFile;
  expected.replace(expected.find("100}"), 3, "50");
  CHECK(assign(kLayeredFile, {}, "mergeMsgRateInThreshold=50").bytes == expected);
  CHECK_FALSE(assign(kLayeredFile, {}, "splitMsgRateInThreshold=1000").changesFile);
  CHECK_FALSE(removeAll(kLayeredFile, {Layer::Topic, "t"}).changesFile);
  CHECK(test::loadFile(assign(R"({"version":1})", {}, "enabled=false").bytes).defaults.autoScale ==
        test::overrideFrom(R"({"enabled":false})"));
}

TEST_CASE("assigning keeps the other fields, and replacing does not") {
  const std::string text =
      R"({"version":1,"defaults":{"autoScale":{"rebucketCooldownSeconds":5,"maxSegments":null,"minSegments":2}}})";
  CHECK(test::loadFile(assign(text, {}, "maxSegments=9").bytes).defaults.autoScale ==
        test::overrideFrom(R"({"rebucketCooldownSeconds":5,"maxSegments":9,"minSegments":2})"));
  const policy::Override whole = test::overrideFrom(R"({"enabled":true})");
  CHECK(test::loadFile(policyedit::replaceOverride(test::loadFile(text), {}, whole).value().bytes).defaults.autoScale ==
        whole);
}

TEST_CASE("a bad assignment names the cause") {
  CHECK(test::mentions(policyedit::parseAssignment("maxSegmnts=3").error().message, "\"maxSegments\""));
  CHECK(test::mentions(policyedit::parseAssignment("maxSegments").error().message, "FIELD=VALUE"));
  CHECK_FALSE(policyedit::parseAssignment("splitMsgRateInThreshold=NaN"));
  CHECK_FALSE(policyedit::parseAssignment("maxSegments=null").value().value);
  CHECK_FALSE(policyedit::storedOverride(test::loadFile(kLayeredFile), {Layer::Topic, "nope"}));
}
