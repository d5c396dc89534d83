#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tl/expected.hpp>

/// An HTTP request as a proxy hands it over, and the reading of its parts.
namespace keyroute::proxy {

struct Header {
  std::string_view name;
  std::string_view value;  ///< Any bytes.
};

struct Request {
  std::span<const Header> headers;       ///< With `:method` and `:path`.
  std::optional<std::string_view> body;  ///< Nothing while it is still to come.

  /// The first value. `name` is in lower case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
  /// The path and the query, without the question mark.
  [[nodiscard]] std::string_view path() const;
  [[nodiscard]] std::string_view query() const;
  [[nodiscard]] std::optional<std::uint64_t> contentLength() const;
  /// The content type in lower case, without parameters.
  [[nodiscard]] std::string mediaType() const;
};

/// Why a request goes nowhere.
struct Refusal {
  std::uint16_t status = 400;
  std::string_view code;  ///< Stable, in kebab case.
  std::string reason;

  /// `{"error":"unknown-topic","reason":"…"}` and a line end.
  [[nodiscard]] std::string toJson() const;
};

template <typename T>
using Checked = tl::expected<T, Refusal>;

[[nodiscard]] tl::unexpected<Refusal> refuse(std::uint16_t status, std::string_view code, std::string reason);

inline constexpr std::string_view kStampPrefix = "x-keyroute-";

/// True for a header that only the filter may set. Case is ignored, and `_` reads as `-`, as it does behind CGI.
[[nodiscard]] bool isStampName(std::string_view name);

/// Envoy hands names over in lower case; other hosts keep the caller's.
[[nodiscard]] bool hasName(const Header& header, std::string_view lowerCaseName);

/// Writes as `%XX` each byte that is not visible ASCII or a space, so that the text can be a header's value.
[[nodiscard]] std::string headerSafe(std::string_view text);

/// A path's decoded segments as a lenient server reads them: without empty ones, `.`, `..` and, if it has them,
/// `;parameters`. No other spelling of a produce path can then slip past the filter.
[[nodiscard]] std::optional<std::vector<std::string>> ingressSegments(std::string_view path, bool hasParameters);

}  // namespace keyroute::proxy
