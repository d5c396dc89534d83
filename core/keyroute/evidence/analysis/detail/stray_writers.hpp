#pragma once

#include <keyroute/evidence/analysis/detail/labels.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::analysis::detail {

/// True if its hash also wrote the topic on a larger count.
[[nodiscard]] bool isOutgrown(const Report& report, const Producer& producer);

/// True if it is no stray: it hashes like the main producer, on a count that the topic has or had.
[[nodiscard]] bool isMain(const Report& report, const Producer& producer);

/// Holds each label's values against the report's producers, and keeps the label that best singles out the strays.
[[nodiscard]] LabelledWriters attributeToWriters(const Labels& labels, const Report& report);

}  // namespace keyroute::analysis::detail
