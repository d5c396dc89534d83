#include "cli/support/pulsar_admin.hpp"

#include <algorithm>
#include <cstdlib>

#include <keyroute/base/text.hpp>
#include <keyroute/base/time.hpp>
#include <keyroute/base/unicode.hpp>

#include "cli/support/command.hpp"
#include "native/files.hpp"
#include "native/http_client.hpp"

namespace keyroute::cli {

bool isUrl(std::string_view argument) {
  const std::size_t mark = argument.find("://");
  return mark != std::string_view::npos && argument.find('/') > mark;
}

void PulsarAdmin::addTo(CLI::App& app) {
  app.add_option("--timeout", timeoutSeconds_, "For each request")
      ->check(between(1, kHourMs / kSecondMs))
      ->type_name("SECONDS")
      ->capture_default_str()
      ->group(kGroup);
  app.add_flag("--no-broker-defaults", noBrokerDefaults_, "Leave out the broker's layer, which needs a superuser")
      ->group(kGroup);
  addConnectionTo(app);
}

void PulsarAdmin::addConnectionTo(CLI::App& app) {
  const auto group = [](CLI::Option* option) { return option->group(kGroup); };
  group(app.add_option("--tenant", tenant_, "Only this tenant"))->type_name("NAME");
  group(app.add_option("--token-file", tokenFile_, "Holds the token; the default is $KEYROUTE_PULSAR_TOKEN"))
      ->type_name("FILE");
  group(app.add_option("--ca-file", caFile_, "PEM certificates to trust instead of the system's"))->type_name("FILE");
  group(addRepeatable(app, "--trust-host", trustedHosts_, "HOST[:PORT]",
                      "Another broker that a redirect may take the token to"));
  // Hidden. Without it, the complaint about an unknown option would repeat the token.
  app.add_option_function<std::string>(
         "--token",
         [](const std::string& /*token*/) {
           throw Failure(
               "other users could read a token on the command line; give --token-file, or set KEYROUTE_PULSAR_TOKEN");
         })
      ->group("");
}

std::string PulsarAdmin::token() const {
  constexpr const char* kVariable = "KEYROUTE_PULSAR_TOKEN";
  const char* const inEnvironment = std::getenv(kVariable);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  std::string text = inEnvironment != nullptr ? inEnvironment : "";
  if (!tokenFile_.empty()) {
    try {
      text = orFail(decodeText(native::readWhole(tokenFile_)), "--token-file").text;
    } catch (const native::FileError&) {
      // The name is not repeated, since a slip puts the token itself there.
      throw Failure("--token-file: there is no such file, or it cannot be read");
    }
  }
  std::string_view token = trim(text);
  if (constexpr std::string_view kPrefix = "token:"; token.starts_with(kPrefix)) {  // As in Pulsar's client.conf.
    token.remove_prefix(kPrefix.size());
  }
  const auto isVisible = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (!std::ranges::all_of(token, isVisible) || (token.empty() && !tokenFile_.empty())) {
    throw Failure(std::string(tokenFile_.empty() ? kVariable : "--token-file") +
                  " must hold the token alone, on one line and without spaces");
  }
  return std::string(token);
}

PulsarAdmin::Session PulsarAdmin::connect(const std::string& url, const std::string& namespaceName,
                                          const std::string& topicName) const {
  if (lowerCase(url).starts_with("pulsar")) {
    throw Failure("that is the broker's service URL; give its web service URL, such as http://broker:8080");
  }
  const std::string secret = token();
  return {native::connectHttp({url, secret, caFile_, trustedHosts_, toMs(timeoutSeconds_)}),
          {tenant_, namespaceName, topicName, !noBrokerDefaults_, !secret.empty()}};
}

}  // namespace keyroute::cli
