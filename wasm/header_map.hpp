#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/routing/proxy/request.hpp>

/// Proxy-Wasm's form of a header map: a count, a name's and a value's length for each header, all little-endian u32,
/// and then each name and value with a NUL after it.
namespace keyroute::filter {

[[nodiscard]] std::string packHeaders(std::span<const proxy::Header> headers);

/// Fills `headers` with views into `packed`. False if it is cut short.
[[nodiscard]] bool unpackHeaders(std::string_view packed, std::vector<proxy::Header>& headers);

}  // namespace keyroute::filter
