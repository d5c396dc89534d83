#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/hosts/proxy/protocol.hpp>

#include "wasm/counters.hpp"
#include "wasm/host.hpp"

namespace keyroute::filter {

struct ServerResponse {
  std::string status;  ///< Empty when the call failed or timed out.
  std::string entityTag;
  std::size_t bodySize = 0;
};

/// One kind of request to `keyroute serve`, of which one is under way at most.
class ServerClient {
 public:
  static constexpr std::uint32_t kTimeoutMs = 5000;

  /// Failures are counted as `keyroute.<name>.failures`.
  ServerClient(Host& host, Counters& counters, proxy::ServerLink link, std::string_view name);

  /// False, and noted as a failure, if the request could not start.
  bool send(std::string_view method, std::string_view path, std::vector<proxy::Header> headers,
            std::string_view body = {});
  void post(std::string_view path, std::string_view json);
  [[nodiscard]] bool busy() const { return pending_.has_value(); }
  /// The response, if the token is that of this client's request.
  [[nodiscard]] std::optional<ServerResponse> receive(std::uint32_t token, std::size_t bodySize);

  /// Counts every failure, but logs one only when it differs from the last.
  void noteFailure(const std::string& problem);
  void noteFailure(const ServerResponse& response);
  void noteSuccess();

  [[nodiscard]] const proxy::ServerLink& link() const { return link_; }

 private:
  Host& host_;
  Counters& counters_;
  proxy::ServerLink link_;
  std::string_view name_;
  std::string authorization_;
  std::optional<std::uint32_t> pending_;
  std::string lastProblem_;
};

}  // namespace keyroute::filter
