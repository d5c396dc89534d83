#include <algorithm>
#include <numeric>

#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// The copies that a hash fits, or with `alone` that no other does.
Overlap overlapOf(const Evidence& evidence, std::size_t hash, bool alone) {
  if (alone) {
    return evidence.overlaps[std::size_t{1} << hash];
  }
  Overlap sum;
  for (HashBits bits = 0; bits < evidence.overlaps.size(); ++bits) {
    sum.records += (bits >> hash & 1U) * evidence.overlaps[bits].records;
    sum.keys += (bits >> hash & 1U) * evidence.overlaps[bits].keys;
  }
  return sum;
}

/// Shares out the records that several fit, by expectation-maximisation. A writer that nothing explains is taken to
/// pick any partition alike.
std::vector<double> likeliestShares(const Evidence& evidence, std::size_t partitions) {
  constexpr int kRounds = 200;
  const std::size_t unknown = evidence.model.fits.size();
  std::vector<double> shares(unknown + 1, 1);
  shares[unknown] = evidence.overlaps.front().records > 0 ? 1 : 0;
  const auto likelihood = [&](std::size_t writer, HashBits bits) {
    if (writer == unknown) {
      return shares[writer] / static_cast<double>(partitions);
    }
    return (bits >> writer & 1U) != 0 ? shares[writer] : 0;
  };
  std::vector<double> next(shares.size());
  const auto all = static_cast<double>(sumOf(evidence.overlaps, &Overlap::records));
  for (int round = 0; round < (unknown > 1 || shares[unknown] > 0 ? kRounds : 1); ++round) {
    std::ranges::fill(next, 0);
    for (HashBits bits = 0; bits < evidence.overlaps.size(); ++bits) {
      double sum = 0;
      for (std::size_t writer = 0; writer <= unknown; ++writer) {
        sum += likelihood(writer, bits);
      }
      for (std::size_t writer = 0; writer <= unknown && sum > 0; ++writer) {
        next[writer] += static_cast<double>(evidence.overlaps[bits].records) / all * likelihood(writer, bits) / sum;
      }
    }
    std::swap(shares, next);
  }
  return shares;
}

FittedHash hashOfFit(const Evidence& evidence, std::size_t index) {
  const fit::Fit& fit = evidence.model.fits[index];
  const Overlap own = overlapOf(evidence, index, true);
  const Overlap all = overlapOf(evidence, index, false);
  FittedHash hash{.partitions = fit.partitions,
                  .otherCounts = fit.otherCounts,
                  .records = all.records,
                  .onlyRecords = own.records,
                  .keys = all.keys,
                  .evidence = static_cast<std::uint32_t>(std::max(0.0, fit.evidence)),
                  .time = own.period.range()};
  for (const partition::Partitioner& partitioner : partition::allPartitioners()) {
    if (std::ranges::count(fit.formulas, partitioner.formula) > 0) {
      hash.partitioners.push_back(&partitioner);
    }
  }
  const auto hashesAnotherPart = [&](const partition::Partitioner* each) {
    return !each->keyField.empty() && (!evidence.hashedPart || evidence.hashedPart->field != each->keyField);
  };
  if (!std::ranges::all_of(hash.partitioners, hashesAnotherPart)) {
    std::erase_if(hash.partitioners, hashesAnotherPart);
  }
  const auto isForeign = [&](const partition::Partitioner* each) {
    return evidence.system && each->system != evidence.system;
  };
  hash.isCustom = std::ranges::all_of(hash.partitioners, isForeign);
  if (!hash.isCustom) {
    std::erase_if(hash.partitioners, isForeign);
  }
  return hash;
}

/// Clients that share a hash differ on null and empty keys. One that would have hashed them all to one partition did
/// not write a topic that has them elsewhere.
void narrowByKeylessRecords(const Tally& tally, FittedHash& hash, Key key, Load PartitionTally::* records) {
  const std::uint64_t all = (tally.sum().*records).records;
  const auto contradicted = [&](const partition::Partitioner* partitioner) {
    const auto home = partition::place(*partitioner, key, hash.partitions).partition();
    return home && all > (*home < tally.partitions.size() ? (tally.partitions[*home].*records).records : 0);
  };
  if (!std::ranges::all_of(hash.partitioners, contradicted)) {
    std::erase_if(hash.partitioners, contradicted);
  }
}

void creditEmptyKeys(const Tally& tally, Report& report) {
  std::vector<bool> credited(report.hashes.size());
  for (std::uint32_t at = 0; at < tally.partitions.size(); ++at) {
    const std::uint64_t records = tally.partitions[at].emptyKeys.records;
    std::vector<FittedHash*> fitting;
    for (std::size_t i = 0; i < report.hashes.size() && records > 0; ++i) {
      FittedHash& hash = report.hashes[i];
      if (fitsEmptyKey(hash, at)) {
        fitting.push_back(&hash);
        hash.records += records;
        hash.keys += credited[i] ? 0 : 1;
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

/// The largest client first, and its counts in rising order.
std::vector<std::size_t> orderOf(const std::vector<FittedHash>& hashes) {
  std::vector<std::size_t> ordered;
  std::vector<std::size_t> left(hashes.size());
  std::iota(left.begin(), left.end(), 0);
  const auto shareOfClient = [&](std::size_t one) {
    double share = 0;
    for (const std::size_t other : left) {
      share += hashes[other].hashesLike(hashes[one]) ? hashes[other].share : 0;
    }
    return share;
  };
  while (!left.empty()) {
    const FittedHash& largest = hashes[std::ranges::max(left, {}, shareOfClient)];
    const auto alike =
        std::ranges::stable_partition(left, [&](std::size_t i) { return !hashes[i].hashesLike(largest); });
    std::ranges::stable_sort(alike, {}, [&](std::size_t i) { return hashes[i].partitions; });
    ordered.insert(ordered.end(), alike.begin(), alike.end());
    left.erase(alike.begin(), alike.end());
  }
  return ordered;
}

void scheduleReordering(Agenda& agenda, const std::vector<std::size_t>& order) {
  std::vector<std::uint8_t> reordered(std::size_t{1} << order.size());
  for (HashBits bits = 0; bits < reordered.size(); ++bits) {
    for (std::size_t i = 0; i < order.size(); ++i) {
      reordered[bits] |= (bits >> order[i] & 1U) << i;
    }
  }
  agenda.forEachKey(
      [reordered](const KeyView& key) { key.forEachCopy([&](Copy& copy) { copy.fits = reordered[copy.fits]; }); });
}

}  // namespace

bool fitsEmptyKey(const FittedHash& hash, std::uint32_t partition) {
  return std::ranges::any_of(hash.partitioners, [&](const partition::Partitioner* partitioner) {
    const partition::Placement placement = partition::place(*partitioner, "", hash.partitions);
    return placement.partition() == partition || (placement.keyless() && partition < hash.partitions);
  });
}

void scheduleNaming(Agenda& agenda, const Evidence& evidence, const Tally& tally, Report& report) {
  report.keyFormatHint = evidence.keyFormatHint;
  report.hashedPart = evidence.hashedPart;
  report.followsKeyNumbers = evidence.model.followsKeyNumbers && evidence.model.fits.empty();
  if (evidence.model.fits.empty()) {
    report.unexplainedRecords = tally.partitions.empty() ? 0 : report.keyedRecords();
    return;
  }
  const std::vector<double> shares = likeliestShares(evidence, std::max<std::size_t>(tally.partitions.size(), 2));
  std::vector<FittedHash> hashes;
  for (std::size_t i = 0; i < evidence.model.fits.size(); ++i) {
    hashes.emplace_back(hashOfFit(evidence, i)).share = shares[i];
  }
  const std::vector<std::size_t> order = orderOf(hashes);
  report.hashes = collect(order, [&](std::size_t index) { return hashes[index]; });
  if (!std::ranges::is_sorted(order)) {
    scheduleReordering(agenda, order);
  }
  const Overlap unexplained = evidence.overlaps.front();
  report.unexplainedRecords = unexplained.records;
  if (unexplained.lowest == unexplained.highest) {
    report.unexplainedPartition = unexplained.lowest;
  }
  if (report.hashes.size() == 1 && report.unexplainedRecords == 0 && report.input.doubtfulNulls == 0) {
    narrowByKeylessRecords(tally, report.hashes.front(), std::nullopt, &PartitionTally::nullKeys);
    narrowByKeylessRecords(tally, report.hashes.front(), "", &PartitionTally::emptyKeys);
  }
  creditEmptyKeys(tally, report);
}

}  // namespace keyroute::analysis::detail
