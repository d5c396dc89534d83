#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/json/fwd.hpp>

/// What `keyroute serve FILE` decides, without sockets, files or a clock.
namespace keyroute::admin {

enum class Status : std::uint16_t {
  Ok = 200,
  NoContent = 204,
  NotModified = 304,
  BadRequest = 400,
  Unauthorized = 401,
  Forbidden = 403,
  NotFound = 404,
  MethodNotAllowed = 405,
  RequestTimeout = 408,
  Conflict = 409,
  PreconditionFailed = 412,
  ContentTooLarge = 413,
  TooManyRequests = 429,
  HeadersTooLarge = 431,
  InternalError = 500,
  Unavailable = 503,
};

struct Header {
  std::string name;
  std::string value;
};

struct Request {
  std::string method;
  std::string target;  ///< Path and query, still percent-encoded.
  std::vector<Header> headers;
  std::string body;

  /// The first value. Names ignore case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
};

struct Response {
  Status status = Status::NoContent;
  std::vector<Header> headers;
  std::string body;  ///< JSON, or empty.
};

/// 200 with the value.
[[nodiscard]] Response jsonResponse(const Json& value);

/// An error in Pulsar's shape, `{"reason":"…"}`.
[[nodiscard]] Response refusal(Status status, std::string_view reason);

}  // namespace keyroute::admin
