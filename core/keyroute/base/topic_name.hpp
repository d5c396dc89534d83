#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace keyroute {

/// Why Kafka would refuse the name, completing "the name …". Nothing for a legal one.
[[nodiscard]] std::optional<std::string> kafkaNameProblem(std::string_view name);

/// Kafka refuses a second topic whose name gives the same text here, because its metrics read `.` as `_`.
[[nodiscard]] std::string kafkaCollisionKey(std::string_view name);

}  // namespace keyroute
