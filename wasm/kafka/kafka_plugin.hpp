#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <keyroute/hosts/kafka/inspector.hpp>

#include "wasm/table_poller.hpp"

namespace keyroute::filter {

/// One configuration of the Kafka filter in one worker: its table, and its link to the server.
class KafkaPlugin {
 public:
  KafkaPlugin(Host& host, Counters& counters, kafka::Inspector& inspector, const proxy::PluginConfig& config,
              std::string_view digest);

  [[nodiscard]] const config::RoutingFile& file() const { return table_.file(); }

  void onTick(std::uint64_t nowMs);
  void onCallResponse(std::uint32_t token, std::size_t bodySize);
  /// The other brokers' proxies should hear of a resize soon.
  void reportAtNextTick() { reportAtMs_ = 0; }

 private:
  void adopt(std::optional<routing::Table> table);
  void takeAnswer(const ServerResponse& response);

  Host& host_;
  kafka::Inspector& inspector_;
  routing::Table table_;
  std::optional<TablePoller> poller_;
  std::optional<ServerClient> reporter_;
  std::uint64_t reportAtMs_ = 0;
  std::string topicsTag_;
};

}  // namespace keyroute::filter
