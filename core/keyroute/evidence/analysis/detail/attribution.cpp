#include <cmath>
#include <memory>
#include <numeric>

#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// Shares out each partition's keyed records among the hashes.
class Attribution {
 public:
  explicit Attribution(const Report& report)
      : hashes_(report.hashes), records_(report.perPartition.size() * (hashes_.size() + 1)) {}

  void add(const KeyView& key, const Copy& copy) {
    if (copy.partition == kUnknownPartition) {
      return;
    }
    std::array<double, fit::Model::kMostFits> claims{};
    double allClaims = 0;
    for (std::size_t i = 0; i < hashes_.size(); ++i) {
      const bool fits = key.bytes.empty() ? fitsEmptyKey(hashes_[i], copy.partition) : (copy.fits >> i & 1U) != 0;
      claims[i] = fits ? claimOf(hashes_[i], copy.period) : 0;
      allClaims += claims[i];
    }
    const std::span<double> row = rowOf(copy.partition);
    const auto records = static_cast<double>(copy.load.records);
    row.front() += allClaims > 0 ? 0 : records;
    for (std::size_t i = 0; i < hashes_.size() && allClaims > 0; ++i) {
      row[i + 1] += records * claims[i] / allClaims;
    }
  }

  /// Scales the partition's row to whole numbers that sum to `keyed`, which a sample of the keys would not.
  void settle(std::uint32_t partition, std::uint64_t keyed, Authorship& authorship) {
    const std::span<double> row = rowOf(partition);
    std::partial_sum(row.begin(), row.end(), row.begin());
    if (row.back() == 0) {
      // No key of this partition was sampled.
      (hashes_.empty() ? authorship.unexplained : authorship.byHash.front()) = keyed;
      return;
    }
    std::uint64_t given = 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto soFar =
          static_cast<std::uint64_t>(std::llround(static_cast<double>(keyed) * (row[column] / row.back())));
      (column == 0 ? authorship.unexplained : authorship.byHash[column - 1]) = soFar - given;
      given = soFar;
    }
  }

 private:
  /// A record that fits several is shared by their sizes, among those that were writing at its time.
  static double claimOf(const FittedHash& hash, Period period) {
    constexpr double kLeast = 1e-9;
    const bool wasWriting = !hash.time || (period.lastMs >= hash.time->firstMs && period.firstMs <= hash.time->lastMs);
    return (hash.share + kLeast) * (wasWriting ? 1 : kLeast);
  }
  /// The unexplained records, and then each hash's.
  std::span<double> rowOf(std::uint32_t partition) {
    return std::span(records_).subspan(partition * (hashes_.size() + 1), hashes_.size() + 1);
  }

  std::span<const FittedHash> hashes_;
  std::vector<double> records_;
};

}  // namespace

void scheduleAttribution(Agenda& agenda, const Tally& tally, Report& report) {
  if (tally.partitions.empty()) {
    return;
  }
  const auto attribution = std::make_shared<Attribution>(report);
  if (!report.hashes.empty() && report.verdict != Verdict::OneHash) {
    agenda.forEachKey(
        [attribution](const KeyView& key) { key.forEachCopy([&](const Copy& copy) { attribution->add(key, copy); }); });
  }
  agenda.then([attribution, &tally, &report] {
    report.writtenBy.assign(report.perPartition.size(), {.byHash = std::vector<std::uint64_t>(report.hashes.size())});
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
