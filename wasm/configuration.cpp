#include "wasm/configuration.hpp"

#include <algorithm>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::filter {

std::optional<Configuration> readConfiguration(Host& host, std::size_t size) {
  const bool fits = size <= limits::kPublishedTableBytes;
  const std::string text = host.read(Buffer::Configuration, fits ? size : 0);
  auto config =
      fits ? proxy::readPluginConfig(text) : fail("it is larger than " + byteSize(limits::kPublishedTableBytes));
  if (!config) {
    host.log(LogLevel::Error, printable("keyroute refuses its configuration: " + config.error().message));
    return std::nullopt;
  }
  return Configuration{std::move(*config), proxy::entityTag(text)};
}

std::uint32_t tickPeriodMs(const proxy::PluginConfig& config) {
  /// How far workers' tables may be apart, and metrics behind.
  constexpr std::uint32_t kTickMs = 100;
  return config.server ? std::min({kTickMs, config.server->pollMs, config.server->reportMs}) : kTickMs;
}

}  // namespace keyroute::filter
