#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <keyroute/hosts/proxy/protocol.hpp>

#include "wasm/host.hpp"

namespace keyroute::filter {

struct Configuration {
  proxy::PluginConfig config;
  std::string digest;
};

/// Nothing, with the reason in the log, if it is invalid.
[[nodiscard]] std::optional<Configuration> readConfiguration(Host& host, std::size_t size);

[[nodiscard]] std::uint32_t tickPeriodMs(const proxy::PluginConfig& config);

}  // namespace keyroute::filter
