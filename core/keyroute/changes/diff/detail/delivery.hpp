#pragma once

#include <string_view>

#include <keyroute/changes/diff/detail/comparison.hpp>

namespace keyroute::diff::detail {

/// Grades a change of class by what it does to delivery. `who` is a plural subject, such as `events marked "X"`.
void compareClasses(Comparison& comparison, std::string_view who, mapping::TopicClass before, mapping::TopicClass after,
                    json::Node node);

}  // namespace keyroute::diff::detail
