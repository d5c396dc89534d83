#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// Shares out each partition's keyed records among the producers.
class Attribution {
 public:
  Attribution(const Evidence& evidence, const Report& report)
      : producers_(report.producers), records_(report.perPartition.size() * (producers_.size() + 1)) {
    for (const Producer& producer : producers_) {
      const auto found = std::ranges::find_if(evidence.found, [&](const Evidence::Found& each) {
        return each.fit.partitions == producer.partitions &&
               std::ranges::count(each.fit.formulas, producer.partitioners.front()->formula) > 0;
      });
      bits_.push_back(1U << static_cast<unsigned>(found - evidence.found.begin()));
    }
  }

  void add(const KeyView& key, const Stay& stay) {
    if (stay.partition == kUnknownPartition) {
      return;
    }
    std::array<double, kMostProducers> claims{};
    double allClaims = 0;
    for (std::size_t i = 0; i < producers_.size(); ++i) {
      const bool fits = key.bytes.empty() ? fitsEmptyKey(producers_[i], stay.partition) : (stay.fits & bits_[i]) != 0;
      claims[i] = fits ? claimOf(producers_[i], stay.period) : 0;
      allClaims += claims[i];
    }
    const std::span<double> row = rowOf(stay.partition);
    const auto records = static_cast<double>(stay.load.records);
    row.front() += allClaims > 0 ? 0 : records;
    for (std::size_t i = 0; i < producers_.size() && allClaims > 0; ++i) {
      row[i + 1] += records * claims[i] / allClaims;
    }
  }

  /// Scales the partition's row to whole numbers that sum to `keyed`, which a sample of the keys would not.
  void settle(std::uint32_t partition, std::uint64_t keyed, Authorship& authorship) {
    const std::span<double> row = rowOf(partition);
    std::partial_sum(row.begin(), row.end(), row.begin());
    if (row.back() == 0) {
      // No key of this partition was sampled.
      (producers_.empty() ? authorship.unexplained : authorship.byProducer.front()) = keyed;
      return;
    }
    std::uint64_t given = 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto soFar =
          static_cast<std::uint64_t>(std::llround(static_cast<double>(keyed) * (row[column] / row.back())));
      (column == 0 ? authorship.unexplained : authorship.byProducer[column - 1]) = soFar - given;
      given = soFar;
    }
  }

 private:
  /// A record that fits several is shared by their sizes, among those that were writing at its time.
  static double claimOf(const Producer& producer, Period period) {
    constexpr double kLeast = 1e-9;
    const bool wasWriting =
        !producer.time || (period.lastMs >= producer.time->firstMs && period.firstMs <= producer.time->lastMs);
    return (producer.share + kLeast) * (wasWriting ? 1 : kLeast);
  }
  /// The unexplained records, and then each producer's.
  std::span<double> rowOf(std::uint32_t partition) {
    return std::span(records_).subspan(partition * (producers_.size() + 1), producers_.size() + 1);
  }

  std::span<const Producer> producers_;
  std::vector<unsigned> bits_;  ///< Each producer's in `Stay::fits`.
  std::vector<double> records_;
};

}  // namespace

void scheduleAttribution(Agenda& agenda, const Evidence& evidence, const Tally& tally, Report& report) {
  if (tally.partitions.empty()) {
    return;
  }
  const auto attribution = std::make_shared<Attribution>(evidence, report);
  if (!report.producers.empty() && report.verdict != Verdict::OneProducer) {
    agenda.forEachStripe([attribution](std::size_t, Stripe& stripe) {
      stripe.forEachKey(
          [&](const KeyView& key) { key.forEachStay([&](const Stay& stay) { attribution->add(key, stay); }); });
    });
  }
  agenda.then([attribution, &tally, &report] {
    report.writtenBy.assign(report.perPartition.size(),
                            {.byProducer = std::vector<std::uint64_t>(report.producers.size())});
    for (std::uint32_t at = 0; at < tally.partitions.size(); ++at) {
      const PartitionTally& partition = tally.partitions[at];
      Authorship& authorship = report.writtenBy[at];
      authorship.keyless = partition.nullKeys.records;
      authorship.lost = partition.lostRecords;
      attribution->settle(at, partition.load.records - authorship.keyless - authorship.lost, authorship);
    }
  });
}

}  // namespace keyroute::analysis::detail
