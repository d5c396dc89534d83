#pragma once

#include <string_view>

namespace keyroute {

/// `*` stands for any text, and `?` for any one byte.
[[nodiscard]] bool matchesPattern(std::string_view pattern, std::string_view name);

}  // namespace keyroute
