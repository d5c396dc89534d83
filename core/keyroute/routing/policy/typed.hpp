#pragma once

#include <string_view>

#include <keyroute/routing/policy/fields.hpp>

namespace keyroute::policy {

/// `parseValue`, and also a value as keyroute prints it: `3,000` or `8M`, `50 MB/s` for a rate of bytes, and `10m` or
/// `1h 30m` for seconds.
[[nodiscard]] Result<Value> parseTypedValue(Field field, std::string_view text);

}  // namespace keyroute::policy
