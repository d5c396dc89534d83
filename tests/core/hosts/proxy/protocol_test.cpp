#include <doctest/doctest.h>

#include <keyroute/hosts/proxy/protocol.hpp>

#include "tests/core/hosts/proxy/proxy_fixture.hpp"
#include "tests/support/data.hpp"

using namespace keyroute;
using namespace keyroute::test;

TEST_CASE("proxy: a published table carries live segments and no client settings") {
  const auto table = routing::Table::compile(loadFile(R"({"version":1,"producer":{"sasl.password":"hunter2"},
                   "namespaces":[{"name":"n","topics":[{"name":"t","segments":1}]}]})"),
                                             {{"n/t", {{1, 0, 9}, {2, 10, 65535}}}});
  const std::string text = proxy::writePublishedTable(table.value());
  CHECK(text ==
        R"({"version":1,"routing":{"version":1,"namespaces":[{"name":"n","topics":[{"name":"t","segments":1}]}]},)"
        R"("segments":{"n/t":[{"id":1,"start":0,"end":9},{"id":2,"start":10,"end":65535}]}})");
  CHECK(proxy::writePublishedTable(proxy::readPublishedTable(text).value()) == text);
  CHECK(proxy::entityTag(text) != proxy::entityTag(text + " "));

  CHECK(proxy::readPublishedTable(R"({"version":1,"routing":{"version":1},"later":true})").has_value());
  for (const char* bad : {"", "[]", "{}", R"({"version":2,"routing":{"version":1}})", R"({"version":1,"routing":null})",
                          R"({"version":1,"routing":{"version":1},"segments":{"t":[{"id":1}]}})"}) {
    CAPTURE(bad);
    CHECK_FALSE(proxy::readPublishedTable(bad).has_value());
  }
}

TEST_CASE("proxy: the filter's configuration") {
  const std::string text = proxy::writePluginConfig({loadTable(proxyFile("")), {{"c", "h:1", 20, 30}}, false});
  CHECK(proxy::writePluginConfig(proxy::readPluginConfig(text).value()) == text);
  CHECK(proxy::readPluginConfig(proxyFile(R"("ingress":"iggy")")).has_value());
  CHECK_FALSE(
      proxy::readPluginConfig(proxy::writePluginConfig({loadTable(proxyFile(R"("ingress":"iggy")")), {}, false}))
          .has_value());
}

TEST_CASE("proxy: a load report") {
  const proxy::LoadReport report{"a\"b", 1500, {{"n/t", 3, 10, 5'000'000'000}}};
  const std::string text = proxy::writeLoadReport(report);
  CHECK(text == R"({"version":1,"reporter":"a\"b","intervalMs":1500,)"
                R"("segments":[{"topic":"n/t","segment":3,"messages":10,"bytes":5000000000}]})");
  CHECK((proxy::readLoadReport(text).value() == report));
  for (const char* bad : {"7", R"({"version":1,"reporter":"","intervalMs":1,"segments":[]})",
                          R"({"version":1,"reporter":"a","intervalMs":0,"segments":[]})",
                          R"({"version":1,"reporter":"a","intervalMs":1,"segments":[null]})"}) {
    CAPTURE(bad);
    CHECK_FALSE(proxy::readLoadReport(bad).has_value());
  }
}
