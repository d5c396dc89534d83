#include <doctest/doctest.h>

#include "tests/core/hosts/admin/rig.hpp"
#include "tests/support/data.hpp"

using namespace keyroute;
using test::AdminRig;
using test::summaryOf;

namespace {

constexpr const char* kSpacePolicy = "/admin/v2/namespaces/shop/prod/scalableTopicAutoScalePolicy";
constexpr const char* kClicksPolicy = "/admin/v2/scalable/shop/prod/clicks/autoScalePolicy";

std::string headersOf(const admin::Response& response) {
  std::string text;
  for (const admin::Header& header : response.headers) {
    text += header.name + ": " + header.value + "\n";
  }
  return text;
}

}  // namespace

TEST_CASE("admin: a set replaces the whole override, and a get returns only that layer") {
  for (const char* const path : {kSpacePolicy, kClicksPolicy}) {
    AdminRig rig;
    CHECK(summaryOf(rig.send("GET", path)) == "204");
    CHECK(summaryOf(rig.send("DELETE", path)) == "204");
    CHECK(summaryOf(rig.send("POST", path, R"({"enabled":false,"maxSegments":8})")) == "204");
    CHECK(summaryOf(rig.send("POST", path, R"({"minSegments":2,"maxDagDepth":null})")) == "204");
    CHECK(summaryOf(AdminRig(rig.disk).send("GET", path)) == R"(200 {"minSegments":2})");
    CHECK(summaryOf(rig.send("POST", path, "null")) == "204");
    CHECK(summaryOf(rig.send("GET", path)) == "204");
    CHECK(rig.disk == admin::Files{std::string(test::kAdminRouting)});
  }
}

TEST_CASE("admin: a topic set is checked over its namespace, before the topic is looked up") {
  AdminRig rig;
  const std::string violation = "412 Invalid auto split/merge configuration: maxSegments must be >= minSegments";
  const std::string missing = "/admin/v2/scalable/shop/prod/gone/autoScalePolicy";
  rig.send("POST", kSpacePolicy, R"({"maxSegments":4})");
  CHECK(summaryOf(rig.send("POST", kClicksPolicy, R"({"minSegments":5})")) == violation);
  CHECK(summaryOf(rig.send("POST", missing, R"({"minSegments":5})")) == violation);
  CHECK(summaryOf(rig.send("POST", missing, "{}")) == "404 Scalable topic not found: topic://shop/prod/gone");
  CHECK(summaryOf(rig.send("POST", kSpacePolicy, R"({"minSegments":33})")) == violation);
  CHECK(summaryOf(rig.send("POST", "/admin/v2/namespaces/a/b/scalableTopicAutoScalePolicy", "{}")) ==
        "404 Namespace does not exist");
  for (const char* const body : {R"({"enabled":"yes"})", R"({"maxSegments":3000000000})", "[]", "7"}) {
    CHECK(rig.send("POST", kClicksPolicy, body).status == admin::Status::BadRequest);
  }
}

TEST_CASE("admin: a namespace set that invalidates a topic is accepted and reported") {
  AdminRig rig;
  rig.send("POST", kClicksPolicy, R"({"minSegments":5})");
  const admin::Response response = rig.send("POST", kSpacePolicy, R"({"maxSegments":4,"max\r\nSegs":1})");
  CHECK(summaryOf(response) == "204");
  CHECK(headersOf(response) == "X-Keyroute-Ignored-Fields: max%0D%0ASegs\nX-Keyroute-Invalidated: shop/prod/clicks\n");
  CHECK(rig.service.takeNewEvents().back().message.find("off for shop/prod/clicks") != std::string::npos);
  CHECK(rig.send("GET", "/keyroute/v1/status").body.find("policy-invalid") != std::string::npos);

  const json::Document effective =
      test::parseJson(rig.send("GET", "/keyroute/v1/scalable/shop/prod/clicks/policy").body);
  CHECK(effective.root()["valid"].boolean() == false);
  CHECK(effective.root()["sources"]["maxSegments"].string() == "namespace");
  CHECK(effective.root()["sources"]["minSegments"].string() == "topic");
}

TEST_CASE("admin: enforce brings a topic within its bounds, unless it is a dry run") {
  AdminRig rig;
  const std::string enforce = "/keyroute/v1/scalable/shop/prod/clicks/enforce";
  const auto applied = [&](const std::string& query) {
    return test::parseJson(rig.send("POST", enforce + query).body).root()["applied"].boolean();
  };
  rig.send("POST", kClicksPolicy, R"({"minSegments":4})");
  CHECK(applied("?dryRun=true") == false);
  CHECK(rig.send("POST", enforce + "?dryrun=true").status == admin::Status::BadRequest);
  CHECK(rig.activeOnDisk("clicks") == "0 1");
  CHECK(applied("") == true);
  CHECK(rig.activeOnDisk("clicks") == "2 3 4 5");
  CHECK(applied("") == false);
  rig.send("POST", kSpacePolicy, R"({"maxSegments":3})");
  CHECK(rig.send("POST", enforce).status == admin::Status::PreconditionFailed);
}
