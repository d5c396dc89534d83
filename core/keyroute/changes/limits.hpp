#pragma once

#include <cstddef>

#include <keyroute/base/limits.hpp>

namespace keyroute::limits {

/// In one YAML document. The list that kubectl prints has about a hundred for each topic.
inline constexpr std::size_t kYamlValues = 2'000'000;

}  // namespace keyroute::limits
