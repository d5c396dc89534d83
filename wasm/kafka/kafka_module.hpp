#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include <keyroute/hosts/kafka/connection.hpp>

#include "wasm/kafka/kafka_plugin.hpp"
#include "wasm/kafka/shared_catalog.hpp"

namespace keyroute::filter {

/// The contexts of one VM of the Kafka filter, by the host's ids. It never pauses or closes a connection.
class KafkaModule {
 public:
  explicit KafkaModule(Host& host) : host_(host), counters_(host), shared_(host, inspector_) {}

  /// `root` is 0 for a root itself.
  void onCreate(std::uint32_t context, std::uint32_t root);
  /// False, with the reason in the log, if the configuration is invalid.
  bool onConfigure(std::uint32_t root, std::size_t size);
  void onTick(std::uint32_t root);
  void onCallResponse(std::uint32_t root, std::uint32_t token, std::size_t bodySize);
  void onData(std::uint32_t context, Buffer direction, std::size_t size);
  void onDelete(std::uint32_t context);

 private:
  struct Session {
    Session(std::shared_ptr<KafkaPlugin> itsPlugin, kafka::Inspector& inspector)
        : plugin(std::move(itsPlugin)), connection(inspector) {}

    std::shared_ptr<KafkaPlugin> plugin;
    kafka::Connection connection;
  };

  void flushCounts();

  Host& host_;
  Counters counters_;
  kafka::Inspector inspector_;
  SharedCatalog shared_;
  std::map<std::uint32_t, std::shared_ptr<KafkaPlugin>> plugins_;
  std::map<std::uint32_t, Session> sessions_;
};

}  // namespace keyroute::filter
