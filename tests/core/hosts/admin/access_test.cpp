#include <doctest/doctest.h>

#include <keyroute/hosts/admin/service.hpp>

using namespace keyroute;

namespace {

admin::Access accessWith(std::string_view adminToken, std::string_view filterToken,
                         std::string_view host = "127.0.0.1") {
  return *admin::Access::create(adminToken, filterToken, host);
}

/// The statuses of a read, a load report and a write. 0 means let through.
std::string verdicts(const admin::Access& access, std::vector<admin::Header> headers) {
  headers.push_back({"Host", "localhost:7680"});
  std::string text;
  for (const auto& [method, target] : {std::pair("GET", "/keyroute/v1/table"), std::pair("POST", "/keyroute/v1/load"),
                                       std::pair("DELETE", "/admin/v2/scalable/a/b/c")}) {
    const auto refused = admin::screen(access, {method, target, headers});
    text += (text.empty() ? "" : " ") + std::to_string(refused ? static_cast<int>(refused->status) : 0);
  }
  return text;
}

admin::Header bearer(const std::string& token) { return {"authorization", "Bearer " + token}; }

}  // namespace

TEST_CASE("admin: each token earns its own permissions") {
  const admin::Access access = accessWith("a-secret\n", "f-secret");
  CHECK(verdicts(access, {}) == "0 401 401");
  CHECK(verdicts(access, {bearer("f-secret")}) == "0 0 403");
  CHECK(verdicts(access, {bearer("a-secret")}) == "0 0 0");
  CHECK(verdicts(access, {{"Authorization", "bearer  a-secret"}}) == "0 0 0");
  CHECK(verdicts(access, {{"Authorization", "Basic a-secret"}}) == "401 401 401");
  for (const char* const nearMiss : {"", "a-secre", "a-secret2", "a-secreta-secret", "A-SECRET", "b-secret"}) {
    CHECK(verdicts(access, {bearer(nearMiss)}) == "401 401 401");
  }
}

TEST_CASE("admin: a token that is not configured opens nothing") {
  CHECK(verdicts(accessWith("", ""), {}) == "0 403 403");
  CHECK(verdicts(accessWith(" ", ""), {bearer("")}) == "0 403 403");
  CHECK(verdicts(accessWith("", "f"), {bearer("f")}) == "0 0 403");
  CHECK(verdicts(accessWith("a", ""), {bearer("")}) == "401 401 401");
}

TEST_CASE("admin: beyond loopback, reading needs a token too") {
  CHECK(verdicts(accessWith("a", "f", "0.0.0.0"), {}) == "401 401 401");
  CHECK(verdicts(accessWith("a", "f", "127.0.0.1.example"), {}) == "401 401 401");
  CHECK(verdicts(accessWith("a", "f", "0.0.0.0"), {bearer("f")}) == "0 0 403");
  CHECK(verdicts(accessWith("a", "f", "::1"), {}) == "0 401 401");
}

TEST_CASE("admin: a page of another origin is refused, even with a token") {
  const admin::Access access = accessWith("a", "f");
  for (const char* const origin : {"http://other.example", "null", "http://localhost:7681", "http://localhost"}) {
    CHECK(verdicts(access, {bearer("a"), {"Origin", origin}}) == "403 403 403");
  }
  CHECK(verdicts(access, {{"Sec-Fetch-Site", "cross-site"}}) == "403 403 403");
  CHECK(verdicts(access, {{"Sec-Fetch-Site", "same-site"}}) == "403 403 403");
  CHECK(verdicts(access, {bearer("a"), {"Origin", "http://localhost:7680"}, {"Sec-Fetch-Site", "same-origin"}}) ==
        "0 0 0");
}

TEST_CASE("admin: a name that could be rebound needs a token") {
  const admin::Access access = accessWith("a", "f");
  for (const char* const host : {"other.example:7680", "127.0.0.1.example", "localhost.example", "1.2.3", "[x]", ""}) {
    CHECK(verdicts(access, {{"Host", host}}) == "403 401 401");
    CHECK(verdicts(access, {{"Host", host}, bearer("f")}) == "0 0 403");
    CHECK(verdicts(accessWith("", ""), {{"Host", host}, bearer("any")}) == "403 403 403");
  }
  for (const char* const host : {"127.0.0.1:1", "LOCALHOST", "[::1]:7680", "10.0.0.7"}) {
    CHECK(verdicts(access, {{"Host", host}}) == "0 401 401");
  }
}

TEST_CASE("admin: unusable tokens are refused without being quoted") {
  CHECK(admin::Access::create("same", "same", "").error().message ==
        "KEYROUTE_ADMIN_TOKEN and KEYROUTE_FILTER_TOKEN must differ, or every filter could write");
  CHECK(admin::Access::create("a", "two words", "").error().message ==
        "KEYROUTE_FILTER_TOKEN may hold only visible ASCII characters other than %");
}
