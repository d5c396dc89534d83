#include <fmt/format.h>

#include <keyroute/base/json/document.hpp>
#include <keyroute/base/limits.hpp>

#include "cli/export/deployment.hpp"
#include "cli/support/command.hpp"

namespace keyroute::cli {
namespace {

constexpr std::string_view kServerCluster = "keyroute-server";
constexpr std::uint32_t kFirstShardPort = 9000;

// clang-format off
constexpr std::string_view kBootstrap = R"(# Written by `keyroute export envoy`, for Envoy {version} or later. Run it with `envoy -c FILE`.
admin:
  address:
    socket_address: {{address: 127.0.0.1, port_value: {adminPort}}}
stats_config:
  stats_tags:
    - tag_name: outcome
      regex: '^wasmcustom\.keyroute\.messages(\.outcome\.(\w+))'
    - tag_name: topic
      regex: '^wasmcustom\.keyroute\.messages\.outcome\.\w+(\.topic\.(.+))$'
static_resources:
  listeners:
    - name: keyroute
      address:
        socket_address: {{address: {address}, port_value: {port}}}
{bufferLimit}      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: keyroute
                route_config:
                  virtual_hosts:
                    - name: keyroute
                      domains: ["*"]
                      routes:
{routes}                http_filters:
                  - name: keyroute
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
                      config:
                        name: keyroute
                        # Never FAIL_OPEN: without the filter, nothing removes a caller's own x-keyroute-* headers.
                        failure_policy: FAIL_RELOAD
{stopIteration}                        vm_config:
                          vm_id: keyroute
                          runtime: envoy.wasm.runtime.v8
                          code:
                            local: {{filename: {wasm}}}
{token}                        configuration:
                          "@type": type.googleapis.com/google.protobuf.StringValue
                          value: |
{pluginConfig}                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
{clusters})";

constexpr std::string_view kBufferLimit = R"(      # Above proxy.maxBodyBytes, so that the filter gives the reason for a 413.
      per_connection_buffer_limit_bytes: {}
)";

constexpr std::string_view kOneRoute = R"(                        - match: {prefix: /}
                          route: {cluster: upstream}
)";

constexpr std::string_view kShardRoutes = R"(                        # Each shard has a cluster, named by its number.
                        - match:
                            prefix: /
                            headers: [{name: x-keyroute-shard, present_match: true}]
                          route: {cluster_header: x-keyroute-shard}
                        # Requests with no one shard: mixed batches, unknown keys, consumers, and all in shadow mode.
                        - match: {prefix: /}
                          route: {cluster: "0"}
)";

constexpr std::string_view kStopIteration = R"(                        # Lets the body arrive while the headers wait. Without it, body routing hangs.
                        allow_on_headers_stop_iteration: true
)";

constexpr std::string_view kTokenFromEnvironment = R"(                          # The token for `keyroute serve` comes from Envoy's own environment.
                          environment_variables:
                            host_env_keys: [{}]
)";

constexpr std::string_view kCluster = R"(    - name: "{0}"
      type: {1}
      load_assignment:
        cluster_name: "{0}"
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {{address: {2}, port_value: {3}}}
)";
// clang-format on

std::string envoyCluster(std::string_view name, const HostPort& endpoint) {
  return fmt::format(kCluster, name,
                     endpoint.isAddress() ? "STATIC" : "STRICT_DNS\n      dns_lookup_family: V4_PREFERRED",
                     json::quote(endpoint.host), endpoint.port);
}

std::string envoyClusters(const Deployment& deployment) {
  std::string text;
  for (std::size_t shard = 0; shard < deployment.upstreams.size(); ++shard) {
    text += envoyCluster(deployment.upstreams.size() == 1 ? "upstream" : std::to_string(shard),
                         deployment.upstreams[shard]);
  }
  return deployment.server ? text + envoyCluster(kServerCluster, *deployment.server) : text;
}

std::vector<HostPort> loopbackUpstreams(std::uint32_t shards) {
  if (kFirstShardPort + shards > 0x10000) {
    throw Failure(fmt::format("{} shards need --upstream, since their ports would pass 65535", shards));
  }
  std::vector<HostPort> upstreams;
  for (std::uint32_t shard = 0; shard < shards; ++shard) {
    upstreams.push_back({"127.0.0.1", static_cast<std::uint16_t>(kFirstShardPort + shard)});
  }
  return upstreams;
}

}  // namespace

std::string envoyConfiguration(const routing::Table& table, Deployment deployment, const EnvoyPlaces& places) {
  if (deployment.upstreams.empty()) {
    deployment.upstreams = loopbackUpstreams(table.file().shards);
  }
  const proxy::Settings& settings = table.file().proxy;
  // A table that comes from the server later may route by the body.
  const bool bodyRouting = settings.holdsHeaders() || deployment.server;
  return fmt::format(
      kBootstrap, fmt::arg("version", bodyRouting ? "1.35" : "1.33"), fmt::arg("adminPort", places.adminPort),
      fmt::arg("address", json::quote(places.listener.host)), fmt::arg("port", places.listener.port),
      fmt::arg("bufferLimit", bodyRouting ? fmt::format(kBufferLimit, settings.maxBodyBytes + limits::kMiB) : ""),
      fmt::arg("routes", deployment.upstreams.size() == 1 ? kOneRoute : kShardRoutes),
      fmt::arg("stopIteration", bodyRouting ? kStopIteration : ""), fmt::arg("wasm", json::quote(places.wasmPath)),
      fmt::arg("token", deployment.server ? fmt::format(kTokenFromEnvironment, proxy::kTokenVariable) : ""),
      fmt::arg("pluginConfig", pluginConfigText(table, deployment, std::string(kServerCluster), bodyRouting, 28)),
      fmt::arg("clusters", envoyClusters(deployment)));
}

}  // namespace keyroute::cli
