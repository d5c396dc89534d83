#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <keyroute/base/json/document.hpp>

namespace keyroute::keys {

enum class JsonLibrary : std::uint8_t {
  Jackson,
  RapidJson,
  Python,  ///< orjson, ujson or the standard module, whichever is installed.
  Unknown,
};

/// A key's bytes, or why they cannot be known.
using JsonKey = tl::expected<std::string, std::string_view>;

/// What a library writes for the key. It gives up wherever that depends on which library, or on its version.
[[nodiscard]] JsonKey rewriteJson(json::Node key, JsonLibrary library);

/// True for a number written as digits alone, which every JSON library writes back the same.
[[nodiscard]] bool isPlainInteger(json::Node node);

}  // namespace keyroute::keys
