#include <keyroute/hosts/admin/target.hpp>

#include <algorithm>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>

namespace keyroute::admin {
namespace {

std::optional<std::string> decodePiece(std::string_view piece) {
  auto text = percentDecode(piece);
  return text && isValidUtf8(*text) ? text : std::nullopt;
}

std::optional<std::string> decodeQueryPiece(std::string piece) {
  std::ranges::replace(piece, '+', ' ');
  return decodePiece(piece);
}

}  // namespace

std::optional<std::string_view> Target::parameter(std::string_view name) const {
  for (const auto& [candidate, value] : query) {
    if (candidate == name) {
      return value;
    }
  }
  return std::nullopt;
}

Result<Target> parseTarget(std::string_view text) {
  constexpr const char* kBadEncoding = "The URL is not percent-encoded UTF-8";
  auto [path, query] = splitOnce(text, '?');
  if (!path.starts_with('/')) {
    return fail("The URL's path must start with a slash");
  }
  if (path.size() > 1 && path.ends_with('/')) {
    path.remove_suffix(1);
  }
  Target target;
  for (const std::string_view piece : split(path.substr(1), '/')) {
    auto decoded = decodePiece(piece);
    if (!decoded) {
      return fail(kBadEncoding);
    }
    target.path.push_back(std::move(*decoded));
  }
  for (const std::string_view pair : split(query, '&')) {
    const auto [rawName, rawValue] = splitOnce(pair, '=');
    auto name = decodeQueryPiece(std::string(rawName));
    auto value = decodeQueryPiece(std::string(rawValue));
    if (!name || !value) {
      return fail(kBadEncoding);
    }
    if (!pair.empty()) {
      target.query.emplace_back(std::move(*name), std::move(*value));
    }
  }
  return target;
}

}  // namespace keyroute::admin
