#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/result.hpp>
#include <keyroute/hosts/proxy/scope.hpp>
#include <keyroute/routing/table.hpp>

/// What filters and `keyroute serve` say to each other. Both requests carry `Authorization: Bearer <filter token>`
/// when the filter has a token. Readers pass over fields that they do not know, so a version can gain fields.
namespace keyroute::proxy {

inline constexpr std::int64_t kProtocolVersion = 1;

/// The environment variable that holds the filter token, for the server and for Envoy alike.
inline constexpr std::string_view kTokenVariable = "KEYROUTE_FILTER_TOKEN";

/// `GET`: 200 with a published table and its `ETag`, or 304 when `If-None-Match` holds that tag.
inline constexpr std::string_view kTablePath = "/keyroute/v1/table";

/// `POST` a load report as `application/json`: 204.
inline constexpr std::string_view kLoadPath = "/keyroute/v1/load";

/// `{"version":1,"routing":{the routing file},"segments":{"shop/prod/clicks":[{"id":0,"start":0,"end":32767},…]}}`
/// on one line. `producer`, `consumers` and `tests` are left out, and every secret with them.
[[nodiscard]] std::string writePublishedTable(const routing::Table& table);

/// Takes a published table, or a plain routing file. An error names the first few problems with their places.
[[nodiscard]] Result<routing::Table> readPublishedTable(std::string bytes);

/// The `ETag` of a published table, with its quotes. It depends on the text alone, so it outlives a restart.
[[nodiscard]] std::string entityTag(std::string_view published);

inline constexpr std::uint32_t kShortestPeriodMs = 10;
inline constexpr std::uint32_t kLongestPeriodMs = 3'600'000;

/// How a filter reaches `keyroute serve`.
struct ServerLink {
  std::string cluster;    ///< The proxy's name for it.
  std::string authority;  ///< The `Host` header.
  std::uint32_t pollMs = 1000;
  std::uint32_t reportMs = 5000;
};

/// What a proxy hands the filter when it loads: a plain routing file, or a published table with more members,
/// `"server":{"cluster","authority","pollMs","reportMs"}`, `"bodyRouting":false` and `"paths":["/events"]`, all
/// optional.
struct PluginConfig {
  routing::Table table;
  std::optional<ServerLink> server;
  bool bodyRouting = true;  ///< False where the host cannot deliver a body while its headers wait.
  Scope scope;
};

[[nodiscard]] std::string writePluginConfig(const PluginConfig& config);
[[nodiscard]] Result<PluginConfig> readPluginConfig(std::string bytes);

/// Refuses a table under which requests would hang, in a host without body routing.
[[nodiscard]] Result<void> checkHostFits(const routing::Table& table, bool bodyRouting);

struct SegmentLoad {
  std::string topic;  ///< The full name, `namespace/topic`.
  std::uint64_t segment = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;

  friend bool operator==(const SegmentLoad&, const SegmentLoad&) = default;
};

/// What one reporter saw come in during its last interval. A segment that is not listed had no traffic there, and an
/// idle reporter still reports. A segment's rate is the sum, over live reporters, of count / interval in each one's
/// latest report. A reporter whose table is behind may name a sealed segment or a topic that is gone.
struct LoadReport {
  std::string reporter;          ///< One Envoy worker. Random, and new after a restart.
  std::uint32_t intervalMs = 1;  ///< At least 1.
  std::vector<SegmentLoad> segments;

  friend bool operator==(const LoadReport&, const LoadReport&) = default;
};

/// `{"version":1,"reporter":"…","intervalMs":1000,"segments":[{"topic","segment","messages","bytes"}]}`.
[[nodiscard]] std::string writeLoadReport(const LoadReport& report);
[[nodiscard]] Result<LoadReport> readLoadReport(std::string bytes);

}  // namespace keyroute::proxy
