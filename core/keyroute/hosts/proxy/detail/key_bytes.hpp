#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <keyroute/base/json/document.hpp>
#include <keyroute/routing/proxy/settings.hpp>

namespace keyroute::proxy::detail {

/// How a produce request carries its keys.
enum class EmbeddedFormat : std::uint8_t { Json, Binary, Text, Schema, Unknown };

/// The bytes that an ingress makes of a key (nothing for a null key), or why they cannot be known.
using KeyBytes = tl::expected<std::optional<std::string>, std::string_view>;

[[nodiscard]] KeyBytes keyBytes(json::Node key, EmbeddedFormat format, Ingress ingress);

}  // namespace keyroute::proxy::detail
