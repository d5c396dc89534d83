#include <algorithm>
#include <cmath>

#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// A set of producers, as in `Stay::fits`.
using ProducerBits = std::size_t;

constexpr ProducerBits bitOf(std::size_t producer) { return ProducerBits{1} << producer; }

/// The stays that, of the `live` producers, exactly `fitting` fit.
Overlap overlapOf(const Evidence& evidence, ProducerBits live, ProducerBits fitting) {
  Overlap sum;
  for (ProducerBits bits = 0; bits < evidence.overlaps.size(); ++bits) {
    if ((bits & live) == fitting) {
      sum.records += evidence.overlaps[bits].records;
      sum.stays += evidence.overlaps[bits].stays;
      sum.period.cover(evidence.overlaps[bits].period);
      sum.lowest = std::min(sum.lowest, evidence.overlaps[bits].lowest);
      sum.highest = std::max(sum.highest, evidence.overlaps[bits].highest);
    }
  }
  return sum;
}

/// An early round may settle on a count that only stands in for two others, as 12 can for 4 and 6. Once those are
/// found, it explains no more of its own than chance would.
ProducerBits dropStandIns(const Evidence& evidence) {
  ProducerBits live = bitOf(evidence.found.size()) - 1;
  for (std::size_t i = 0; i < evidence.found.size(); ++i) {
    const Fit& fit = evidence.found[i].fit;
    const auto relatives = std::ranges::count(evidence.found, fit.formulas.front().hash,
                                              [](const auto& other) { return other.fit.formulas.front().hash; });
    const auto own = static_cast<double>(overlapOf(evidence, live, bitOf(i)).stays);
    const double byChance = static_cast<double>(overlapOf(evidence, live, 0).stays) / (fit.partitions - 1);
    if (relatives > 1 && i + 1 < evidence.found.size() && own <= byChance + (3 * std::sqrt(byChance))) {
      live &= ~bitOf(i);
    }
  }
  return live;
}

/// Shares out the records that several fit, by expectation-maximisation. A writer that nothing explains is taken to
/// pick any partition alike.
std::vector<double> likeliestShares(const Evidence& evidence, ProducerBits live, std::size_t partitions) {
  constexpr int kRounds = 200;
  const std::size_t unknown = evidence.found.size();
  std::vector<double> shares(unknown + 1, 1);
  shares[unknown] = overlapOf(evidence, live, 0).records > 0 ? 1 : 0;
  const auto likelihood = [&](std::size_t writer, ProducerBits bits) {
    if (writer == unknown) {
      return shares[writer] / static_cast<double>(partitions);
    }
    return (bits & live & bitOf(writer)) != 0 ? shares[writer] : 0;
  };
  const auto all = static_cast<double>(overlapOf(evidence, 0, 0).records);
  for (int round = 0; round < kRounds; ++round) {
    std::vector<double> next(shares.size());
    for (ProducerBits bits = 0; bits < bitOf(unknown); ++bits) {
      double sum = 0;
      for (std::size_t writer = 0; writer <= unknown; ++writer) {
        sum += likelihood(writer, bits);
      }
      for (std::size_t writer = 0; writer <= unknown && sum > 0; ++writer) {
        next[writer] += static_cast<double>(evidence.overlaps[bits].records) / all * likelihood(writer, bits) / sum;
      }
    }
    shares = std::move(next);
  }
  return shares;
}

Producer producerOf(const Evidence& evidence, ProducerBits live, std::size_t index) {
  const auto& [fit, keys] = evidence.found[index];
  const Overlap own = overlapOf(evidence, live, bitOf(index));
  Producer producer{.partitions = fit.partitions,
                    .otherCounts = fit.otherCounts,
                    .records = overlapOf(evidence, bitOf(index), bitOf(index)).records,
                    .onlyRecords = own.records,
                    .keys = keys,
                    .evidence = fit.evidence,
                    .time = own.period.range()};
  for (const partition::Partitioner& partitioner : partition::allPartitioners()) {
    if (std::ranges::count(fit.formulas, partitioner.formula) > 0) {
      producer.partitioners.push_back(&partitioner);
    }
  }
  const auto isForeign = [&](const partition::Partitioner* each) {
    return evidence.system && each->system != evidence.system;
  };
  producer.isCustom = std::ranges::all_of(producer.partitioners, isForeign);
  if (!producer.isCustom) {
    std::erase_if(producer.partitioners, isForeign);
  }
  return producer;
}

/// Clients that share a hash differ on null and empty keys. One that would have hashed them all to one partition did
/// not write a topic that has them elsewhere.
void narrowByKeylessRecords(const Tally& tally, Producer& producer, Key key, Load PartitionTally::* records) {
  const std::uint64_t all = (tally.sum().*records).records;
  const auto contradicted = [&](const partition::Partitioner* partitioner) {
    const auto home = partition::place(*partitioner, key, producer.partitions).partition();
    return home && all > (*home < tally.partitions.size() ? (tally.partitions[*home].*records).records : 0);
  };
  if (!std::ranges::all_of(producer.partitioners, contradicted)) {
    std::erase_if(producer.partitioners, contradicted);
  }
}

void creditEmptyKeys(const Tally& tally, Report& report) {
  std::vector<bool> credited(report.producers.size());
  for (std::uint32_t at = 0; at < tally.partitions.size(); ++at) {
    const std::uint64_t records = tally.partitions[at].emptyKeys.records;
    std::vector<Producer*> fitting;
    for (std::size_t i = 0; i < report.producers.size() && records > 0; ++i) {
      Producer& producer = report.producers[i];
      if (fitsEmptyKey(producer, at)) {
        fitting.push_back(&producer);
        producer.records += records;
        producer.keys += credited[i] ? 0 : 1;
        credited[i] = true;
      }
    }
    if (fitting.size() == 1) {
      fitting.front()->onlyRecords += records;
    } else if (fitting.empty() && records > 0) {
      report.unexplainedRecords += records;
      report.unexplainedPartition.reset();
    }
  }
}

void orderProducers(std::vector<Producer>& producers) {
  std::vector<Producer> ordered;
  const auto shareOfHash = [&](const Producer& producer) {
    double share = 0;
    for (const Producer& other : producers) {
      share += other.hashesLike(producer) ? other.share : 0;
    }
    return share;
  };
  while (!producers.empty()) {
    const Producer largest = std::ranges::max(producers, {}, shareOfHash);
    const auto alike =
        std::ranges::stable_partition(producers, [&](const Producer& other) { return !other.hashesLike(largest); });
    std::ranges::stable_sort(alike, {}, &Producer::partitions);
    ordered.insert(ordered.end(), alike.begin(), alike.end());
    producers.erase(alike.begin(), alike.end());
  }
  producers = std::move(ordered);
}

}  // namespace

bool fitsEmptyKey(const Producer& producer, std::uint32_t partition) {
  return std::ranges::any_of(producer.partitioners, [&](const partition::Partitioner* partitioner) {
    const partition::Placement placement = partition::place(*partitioner, "", producer.partitions);
    return placement.partition() == partition || (placement.keyless() && partition < producer.partitions);
  });
}

void nameProducers(const Evidence& evidence, const Tally& tally, Report& report) {
  report.keyFormatHint = evidence.keyFormatHint;
  report.hashedPart = evidence.hashedPart;
  report.followsKeyNumbers = evidence.followsKeyNumbers;
  if (evidence.found.empty()) {
    report.unexplainedRecords = tally.partitions.empty() ? 0 : report.keyedRecords();
    return;
  }
  const ProducerBits live = dropStandIns(evidence);
  const std::vector<double> shares = likeliestShares(evidence, live, std::max<std::size_t>(tally.partitions.size(), 2));
  for (std::size_t i = 0; i < evidence.found.size(); ++i) {
    if ((live & bitOf(i)) != 0) {
      report.producers.push_back(producerOf(evidence, live, i));
      report.producers.back().share = shares[i];
    }
  }
  orderProducers(report.producers);
  const Overlap unexplained = overlapOf(evidence, live, 0);
  report.unexplainedRecords = unexplained.records;
  if (unexplained.lowest == unexplained.highest) {
    report.unexplainedPartition = unexplained.lowest;
  }
  if (report.producers.size() == 1 && report.unexplainedRecords == 0 && report.input.doubtfulNulls == 0) {
    narrowByKeylessRecords(tally, report.producers.front(), std::nullopt, &PartitionTally::nullKeys);
    narrowByKeylessRecords(tally, report.producers.front(), "", &PartitionTally::emptyKeys);
  }
  creditEmptyKeys(tally, report);
}

}  // namespace keyroute::analysis::detail
