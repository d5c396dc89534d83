#include <filesystem>
#include <memory>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/hosts/proxy/istio.hpp>

#include "cli/export/deployment.hpp"
#include "cli/support/command.hpp"
#include "cli/support/installed.hpp"
#include "cli/support/options.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"

namespace keyroute::cli {
namespace {

struct ExportOptions {
  std::string file;
  std::vector<std::string> upstreams;
  std::string server;
  std::vector<std::string> paths;
  std::string protocol = "http";
  bool isUnscoped = false;
  Deployment deployment;
  EnvoyPlaces envoy;
  IstioPlaces istio;
};

void addDeploymentOptions(CLI::App& app, ExportOptions& options, const std::string& withoutUpstream) {
  app.add_option("FILE", options.file, "The routing file")->required();
  app.add_option("--protocol", options.protocol, "Which filter: for HTTP, or for Kafka's own protocol before a broker")
      ->check(CLI::IsMember({"http", "kafka"}))
      ->capture_default_str();
  addRepeatable(app, "--upstream", options.upstreams, "HOST:PORT",
                "Where requests go: one for all, or one for each shard in order (default: " + withoutUpstream + ")")
      ->delimiter(',');
  addRepeatable(app, "--path", options.paths, "PREFIX", "Only requests under this path are messages. May be repeated");
  CLI::Option* server =
      app.add_option("--server", options.server, "A `keyroute serve` to take tables from and report load to")
          ->type_name("HOST:PORT");
  const auto addPeriod = [&](const char* name, std::uint32_t& period, const char* help) {
    app.add_option(name, period, help)
        ->check(between(proxy::kShortestPeriodMs, proxy::kLongestPeriodMs))
        ->capture_default_str()
        ->needs(server);
  };
  addPeriod("--poll-ms", options.deployment.link.pollMs, "Milliseconds between polls for the table");
  addPeriod("--report-ms", options.deployment.link.reportMs, "Milliseconds between load reports");
}

void addEnvoyOptions(CLI::App& app, EnvoyPlaces& places) {
  app.add_option("--wasm", places.wasmPath, "The filter's path where Envoy runs (default: the installed one)")
      ->type_name("PATH");
  app.add_option("--address", places.listener.host, "The IP address to listen on")->capture_default_str();
  app.add_option("--port", places.listener.port, "The port to listen on")
      ->check(between(0, 0xffff))
      ->capture_default_str();
  app.add_option("--admin-port", places.adminPort, "The port of Envoy's admin interface, always on loopback")
      ->check(between(0, 0xffff))
      ->capture_default_str();
  CLI::Option* certificate =
      app.add_option("--tls-cert", places.tlsCertificate, "Kafka: terminate TLS with this PEM certificate chain");
  CLI::Option* key = app.add_option("--tls-key", places.tlsKey, "Its private key. Both are paths where Envoy runs");
  certificate->type_name("PATH")->needs(key);
  key->type_name("PATH")->needs(certificate);
}

void addIstioOptions(CLI::App& app, IstioPlaces& places) {
  app.add_option("--url", places.url,
                 "Where Istio gets the filter: oci://, https:// or file:// (default: in /usr/share/keyroute)");
  app.add_option("--sha256", places.sha256, "The digest that the filter or its image must have")
      ->each([](const std::string& digest) { orFail(proxy::checkIstioDigest(digest), "--sha256"); });
  app.add_option("--port", places.ports, "Only traffic to this port. May be repeated")
      ->check(between(1, 0xffff))
      ->allow_extra_args(false)
      ->delimiter(',');
  app.add_option("--direction", places.direction, "Only traffic in this direction. A gateway's counts as outbound")
      ->check(CLI::IsMember({"inbound", "outbound"}));
  app.add_option("--namespace", places.kubernetesNamespace, "The Kubernetes namespace")->capture_default_str();
  addRepeatable(app, "--selector", places.selector, "LABEL=VALUE", "A label of the pods that run the filter")
      ->capture_default_str();
  CLI::Option* upstream = app.get_option("--upstream");
  upstream->needs(app.add_option("--gateway", places.gateway, "The Gateway that routes by shard")->needs(upstream));
}

/// Refuses options that belong to the other protocol, and asks for those whose defaults suit only a gateway.
void checkProtocol(const ExportOptions& options, const CLI::App& command) {
  if (!options.deployment.forKafka) {
    if (!options.envoy.tlsKey.empty()) {
      throw Failure("--tls-cert needs --protocol kafka");
    }
    return;
  }
  if (!options.paths.empty() || !options.istio.gateway.empty()) {
    throw Failure(
        fmt::format("{} is for HTTP, not for --protocol kafka", options.paths.empty() ? "--gateway" : "--path"));
  }
  if (options.upstreams.size() > 1) {
    throw Failure("--upstream: a client must reach the very broker that it asks for, so run one Envoy for each");
  }
  if (command.get_name() == "istio" && (command.count("--port") == 0 || command.count("--selector") == 0)) {
    throw Failure(
        "--protocol kafka needs the brokers' --port and --selector, such as --port 9092 --selector app=kafka");
  }
}

void completeDeployment(ExportOptions& options, const routing::Table& table) {
  Deployment& deployment = options.deployment;
  deployment.upstreams =
      collect(options.upstreams, [](auto& text) { return orFail(HostPort::parse(text), "--upstream"); });
  if (const std::uint32_t shards = table.file().shards;
      options.upstreams.size() > 1 && options.upstreams.size() != shards) {
    throw Failure(
        fmt::format("--upstream: the routing file has {}, so give one upstream for all or one for each, not {}",
                    counted(shards, "shard"), options.upstreams.size()));
  }
  for (const std::string& path : options.paths) {
    orFail(deployment.scope.add(path), "--path");
  }
  if (!options.server.empty()) {
    deployment.server = orFail(HostPort::parse(options.server), "--server");
  }
}

EnvoyPlaces envoyPlacesOf(const ExportOptions& options) {
  EnvoyPlaces places = options.envoy;
  if (!places.listener.isAddress()) {
    throw Failure("--address: " + inQuotes(places.listener.host) + " is not an IP address");
  }
  for (std::string* path : {&places.wasmPath, &places.tlsCertificate, &places.tlsKey}) {
    *path = path->empty() ? "" : std::filesystem::absolute(*path).lexically_normal().string();
  }
  const std::string_view filter = options.deployment.filterFileName();
  const auto found = places.wasmPath.empty() ? installedFile(filter) : places.wasmPath;
  places.wasmPath = found.value_or(std::string(filter));
  if (!found) {
    warn(
        fmt::format("{} is not installed with this command, so Envoy will look for it in its working folder; "
                    "--wasm gives another path",
                    filter));
  }
  return places;
}

IstioPlaces istioPlacesOf(const ExportOptions& options) {
  IstioPlaces places = options.istio;
  if (places.ports.empty() && options.paths.empty() && !options.isUnscoped) {
    throw Failure(
        "say which requests are messages, with --path or --port. Otherwise every POST to the selected pods is taken "
        "for one, and is refused or routed to the default topic. If that is meant, give --unscoped");
  }
  if (places.url.empty()) {
    places.url = fmt::format("file:///usr/share/keyroute/{}", options.deployment.filterFileName());
  }
  if (options.deployment.forKafka && places.direction.empty()) {
    places.direction = "inbound";
  }
  return places;
}

Action defineExport(CLI::App& app) {
  const auto options = std::make_shared<ExportOptions>();
  app.require_subcommand(1);
  CLI::App* envoy =
      app.add_subcommand("envoy", "A whole Envoy configuration that picks the upstream by shard, or fronts a broker");
  addDeploymentOptions(*envoy, *options,
                       "127.0.0.1:9000 for shard 0, and so on; for Kafka, the broker at 127.0.0.1:9092");
  addEnvoyOptions(*envoy, options->envoy);
  CLI::App* istio = app.add_subcommand("istio", "An Istio WasmPlugin, which cannot route by the request body");
  addDeploymentOptions(*istio, *options, "no VirtualService");
  addIstioOptions(*istio, options->istio);
  istio->add_flag("--unscoped", options->isUnscoped, "Cover every port and path of the selected pods")
      ->excludes("--path", "--port");

  return [options, envoy, istio] {
    Deployment& deployment = options->deployment;
    deployment.forKafka = options->protocol == "kafka";
    checkProtocol(*options, envoy->parsed() ? *envoy : *istio);
    const routing::Table table = openTable(options->file);
    completeDeployment(*options, table);
    if (istio->parsed()) {
      printRaw(istioResources(table, deployment, istioPlacesOf(*options)));
    } else if (deployment.forKafka) {
      printRaw(envoyKafkaConfiguration(table, deployment, envoyPlacesOf(*options)));
    } else {
      printRaw(envoyConfiguration(table, deployment, envoyPlacesOf(*options)));
    }
    return Exit::Fine;
  };
}

const Command kExportCommand("export", "Print proxy configuration that runs the filter", defineExport);

}  // namespace
}  // namespace keyroute::cli
