#include "cli/export/deployment.hpp"

#include <array>

#include <arpa/inet.h>
#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

#include "cli/support/command.hpp"

namespace keyroute::cli {

Result<HostPort> HostPort::parse(std::string_view text) {
  if (text.find('@') != std::string_view::npos) {
    return fail("an address takes no user or password");
  }
  std::string_view rest = text.substr(text.starts_with("http://") ? std::string_view("http://").size() : 0);
  rest.remove_suffix(rest.ends_with('/') ? 1 : 0);
  const std::size_t colon = rest.rfind(':');
  const auto port =
      colon == std::string_view::npos ? std::nullopt : parseInteger<std::uint16_t>(rest.substr(colon + 1));
  const std::string_view host = rest.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  HostPort parsed{lowerCase(bracketed ? host.substr(1, host.size() - 2) : host), port.value_or(0)};
  const bool isName =
      !host.empty() && parsed.host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos;
  if (parsed.port == 0 || !(bracketed ? parsed.isAddress() : isName)) {
    return fail(inQuotes(text) + " is not HOST:PORT, like 127.0.0.1:8080, [::1]:8080 or bridge.internal:8080");
  }
  return parsed;
}

bool HostPort::isAddress() const {
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  return inet_pton(AF_INET, host.c_str(), bytes.data()) == 1 || inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1;
}

std::string HostPort::authority() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

std::string pluginConfigText(const routing::Table& table, const Deployment& deployment, std::string serverCluster,
                             bool bodyRouting, std::size_t indent) {
  proxy::PluginConfig config{table, std::nullopt, bodyRouting, deployment.scope};
  if (deployment.server) {
    config.server = {std::move(serverCluster), deployment.server->authority(), deployment.link.pollMs,
                     deployment.link.reportMs};
  }
  const std::string pretty = json::pretty(Json::parse(proxy::writePluginConfig(config)));
  if (pretty.size() > limits::kPublishedTableBytes) {
    throw Failure("the table is larger than the " + byteSize(limits::kPublishedTableBytes) + " that the filter takes");
  }
  std::string text;
  for (std::string_view rest = pretty; !rest.empty();) {
    text.append(indent, ' ').append(takeLine(rest)).append("\n");
  }
  return text;
}

}  // namespace keyroute::cli
