#include <keyroute/evidence/analysis/detail/projector.hpp>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/clients/batch/batch.hpp>
#include <keyroute/clients/fit/long_keys.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/evidence/analysis/projection.hpp>

namespace keyroute::analysis::detail {
namespace {

static_assert(batch::kNoPartition == kUnknownPartition);

void addFlow(Flow& flow, std::uint64_t keys, Load load) {
  flow.keys += keys;
  flow.records += load.records;
  flow.bytes += load.bytes;
}

/// The formula alone gives `placed`. For a key that a client may decline, the client has the last word.
std::uint32_t partitionUnder(Scheme scheme, const HashCache& hashes, std::string_view key, std::uint32_t placed) {
  if (key.empty() ||
      (scheme.partitioner->hashes == partition::Hashes::UpTo255Bytes && key.size() > partition::kIggyKeyBytes)) {
    return fit::placeStored(scheme, hashes.part(), key).value_or(batch::kNoPartition);
  }
  return placed;
}

/// A local copy of what each key adds to, which the compiler can keep in registers.
struct Sums {
  Flow total;
  Flow moved;
  Flow unplaced;
  std::span<Flow> perPartition;
  std::span<Flow> matrix;
  std::uint32_t rows = 0;

  [[gnu::always_inline]] void add(const KeyView& key, std::uint32_t target, std::optional<std::uint32_t> source) {
    const Load load = key.load();
    addFlow(total, key.weight, load);
    if (target != batch::kNoPartition) {
      addFlow(perPartition[target], key.weight, load);
    }
    if (target == batch::kNoPartition || source == batch::kNoPartition) {
      addFlow(unplaced, key.weight, load);
      return;
    }
    Load leaving;
    const auto travel = [&](std::uint32_t from, Load travelling) {
      if (from < rows) {
        addFlow(matrix[(from * perPartition.size()) + target], key.weight, travelling);
      }
      // Multiplied rather than branched on: whether a key moves is as good as random.
      const auto moves =
          static_cast<std::uint64_t>(from != target) & static_cast<std::uint64_t>(from != kUnknownPartition);
      leaving += {travelling.records * moves, travelling.bytes * moves};
    };
    if (source) {
      travel(*source, load);
    } else {
      key.forEachCopy([&](const Copy& copy) { travel(copy.partition, copy.load); });
    }
    addFlow(moved, key.weight * static_cast<std::uint64_t>(leaving.records > 0), leaving);
  }
};

}  // namespace

Projector::Projector(HashCache& hashes, Scheme to, std::optional<Scheme> from, std::size_t recordedPartitions)
    : hashes_(hashes), projection_{.from = from, .to = to} {
  projection_.perPartition.resize(to.slots());
  const std::uint64_t rows = from ? from->slots() : recordedPartitions;
  if (rows * to.slots() <= limits::kMatrixCells) {
    projection_.rows = static_cast<std::uint32_t>(rows);
    projection_.matrix.resize(std::size_t{projection_.rows} * to.slots());
  }
}

void Projector::add(std::size_t index, KeyTable& table) {
  const Scheme to = projection_.to;
  const std::vector<std::uint32_t> targets = hashes_.place(index, to.partitioner->formula, to.partitions);
  Sums sums{projection_.total,        projection_.moved,  projection_.unplaced,
            projection_.perPartition, projection_.matrix, projection_.rows};
  if (const std::optional<Scheme> from = projection_.from) {
    const std::vector<std::uint32_t> sources = hashes_.place(index, from->partitioner->formula, from->partitions);
    table.forEachKey([&](const KeyView& key) {
      sums.add(key, partitionUnder(to, hashes_, key.bytes, targets[key.index]),
               partitionUnder(*from, hashes_, key.bytes, sources[key.index]));
    });
  } else {
    table.forEachKey(
        [&](const KeyView& key) { sums.add(key, partitionUnder(to, hashes_, key.bytes, targets[key.index]), {}); });
  }
  projection_.total = sums.total;
  projection_.moved = sums.moved;
  projection_.unplaced = sums.unplaced;
}

}  // namespace keyroute::analysis::detail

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
