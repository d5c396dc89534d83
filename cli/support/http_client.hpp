#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <keyroute/base/result.hpp>

namespace keyroute::cli {

struct HttpSettings {
  std::string baseUrl;  ///< `http://` or `https://`, a host, and perhaps a path that every request starts with.
  std::string token;    ///< A bearer token, or empty.
  std::string caFile;   ///< Certificates to trust in place of the system's, or empty.
  std::vector<std::string> trustedHosts;  ///< `HOST` or `HOST:PORT` that a redirect may take the token to.
  std::int64_t timeoutMs = 0;             ///< Of one request.
};

struct HttpReply {
  int status = 0;
  std::string body;
};

/// Reads from one service, and can send nothing but a GET. It loads libcurl when it is made, and throws if that fails
/// or the URL is bad. No message holds the token.
class HttpClient {
 public:
  explicit HttpClient(HttpSettings settings);
  ~HttpClient();

  /// Follows a redirect only to the same resource on another server, and never from HTTPS to HTTP.
  /// The token goes to the base URL's origin and to trusted hosts alone.
  [[nodiscard]] Result<HttpReply> get(const std::string& path);

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace keyroute::cli
