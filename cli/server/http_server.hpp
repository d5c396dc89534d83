#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <keyroute/base/result.hpp>
#include <keyroute/hosts/admin/http.hpp>

namespace keyroute::cli {

/// What a server answers with: static files or handlers. Handlers are called from many threads.
struct Site {
  std::string folder;
  /// Sees each request before its body is read, and may refuse it.
  std::function<std::optional<admin::Response>(const admin::Request&)> screen;
  std::function<admin::Response(const admin::Request&)> respond;
};

class HttpServer {
 public:
  explicit HttpServer(Site site);
  /// Stops accepting, lets handlers that have started finish, and drops clients that are still sending.
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  /// Starts serving in the background and gives the URL, without a final slash. Port 0 takes a free one.
  [[nodiscard]] Result<std::string> start(const std::string& host, std::uint16_t port);

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace keyroute::cli
