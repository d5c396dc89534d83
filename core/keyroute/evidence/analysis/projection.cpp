#include <keyroute/evidence/analysis/projection.hpp>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/clients/partition/placement.hpp>

namespace keyroute::analysis {

Result<void> checkScheme(Scheme scheme) {
  if (scheme.partitioner == nullptr) {
    return fail("no partitioner is named");
  }
  if (scheme.partitions < 1 || scheme.partitions > limits::kProjectedPartitions) {
    return fail(fmt::format("a what-if takes from 1 to {} partitions", withCommas(limits::kProjectedPartitions)));
  }
  if (!scheme.partitioner->formula.computable()) {
    const partition::Outcome outcome = partition::place(*scheme.partitioner, "key", scheme.partitions).outcome;
    return fail(fmt::format("{} gives a key no fixed partition: {}", scheme.partitioner->name,
                            partition::whyNoPartition(*scheme.partitioner, outcome)));
  }
  return {};
}

}  // namespace keyroute::analysis
