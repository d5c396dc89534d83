#include <doctest/doctest.h>

#include <keyroute/hosts/cluster/failure.hpp>
#include <keyroute/hosts/cluster/settings.hpp>

namespace keyroute::cluster {
namespace {

/// A file's content is its own name.
Connection connectionOf(const std::string& text) {
  const auto readFile = [](const std::string& path) -> Result<std::string> { return path; };
  return makeConnection(parseSettingsFile("bootstrap.servers=k:1\n" + text).value(), readFile).value();
}

std::string settingsOf(const std::string& text) {
  std::string all;
  for (const Setting& setting : connectionOf(text).settings) {
    all += setting.name + "=" + setting.value + "|";
  }
  return all;
}

TEST_CASE("a JAAS line gives the user and the password, however it is quoted") {
  const std::string jaas = "sasl.jaas.config=org.ScramLoginModule required ";
  CHECK(settingsOf(jaas + R"(username="a b" password="x=\\"y;\\\\";)") == R"(sasl.username=a b|sasl.password=x="y;\|)");
  CHECK(settingsOf(jaas + "\\\n  password = 'p\"' \\\r\n  username=me;") == "sasl.username=me|sasl.password=p\"|");
}

TEST_CASE("a backslash is plain in kcat's file, and an escape in Java's") {
  CHECK(settingsOf("sasl.password=a\\tb\\\nclient.id=c") == "sasl.password=a\\tb\\|client.id=c|");
  CHECK(settingsOf("sasl.password=a\\tb\nssl.protocol=TLS") == "sasl.password=a\tb|");
}

TEST_CASE("Java's stores and checks become librdkafka's") {
  CHECK(settingsOf("ssl.truststore.location=-----BEGIN x") == "ssl.ca.location=-----BEGIN x|");
  CHECK(connectionOf("ssl.truststore.location=0p12").trustStore == "0p12");
  CHECK(settingsOf("ssl.truststore.location=\xfe\xed\xfe\xed\nssl.ca.location=ca") == "ssl.ca.location=ca|");
  CHECK(settingsOf("ssl.endpoint.identification.algorithm=") == "ssl.endpoint.identification.algorithm=none|");
  CHECK(settingsOf("ssl.truststore.certificates=-----BEGIN A B----- QU JD -----END A B-----") ==
        "ssl.ca.pem=-----BEGIN A B-----\nQUJD\n-----END A B-----\n|");
}

TEST_CASE("nothing that joins, commits or creates is passed on") {
  CHECK(settingsOf("group.id=g\nenable.auto.commit=true\nallow.auto.create.topics=true\ndebug=all").empty());
}

TEST_CASE("a secret is taken out of a broker's words") {
  CHECK(connectionOf("sasl.password=hunter2").scrub("bad hunter2, hunter2") == "bad <secret>, <secret>");
}

TEST_CASE("a refused login says more than a closed port") {
  const ConnectionFailure login =
      explainFailure("k:1/bootstrap: SASL authentication error: no (after 3ms in state X)", 0);
  CHECK(login.cause ==
        "the broker refused the user name or the password [k:1/bootstrap: SASL authentication error: no]");
  CHECK(login.rank < explainFailure("Connect to ipv6#[::1]:1 failed: Connection refused", 0).rank);
  CHECK(explainFailure("k:1/bootstrap: Failed to resolve 'k:1'", 0).cause.starts_with("the host name is not known"));
}

TEST_CASE("a recent librdkafka says only that the broker hung up, so both causes are named") {
  for (const char* const line : {"Disconnected: connection closed by peer: receive 0 after POLLIN",
                                 "Disconnected: SSL connection closed by peer"}) {
    CHECK(explainFailure(line, 0).cause.starts_with("the broker hung up. If it uses TLS or a login is needed"));
  }
}

TEST_CASE("a refused SCRAM login is not blamed on the password alone when the library is known to fail it") {
  const std::string line = "SASL authentication error: invalid credentials with SASL mechanism SCRAM-SHA-512";
  CHECK(explainFailure(line, 0x020600ff).cause.find("too old") != std::string::npos);
  CHECK(explainFailure(line, 0x020601ff).cause.find("too old") == std::string::npos);
}

}  // namespace
}  // namespace keyroute::cluster
