#include <keyroute/evidence/analysis/detail/history.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include <keyroute/base/elementary.hpp>
#include <keyroute/evidence/analysis/detail/inference.hpp>

namespace keyroute::analysis::detail {
namespace {

constexpr int kLogSlices = 64;

bool isOwn(HashBits fits, HashBits own) { return fits != 0 && (fits & ~own) == 0; }

/// Of the records that nothing fits but `own`, those that one of `fitting` does.
double sumOfFitting(const std::vector<double>& byFits, HashBits own, HashBits fitting) {
  double sum = 0;
  for (HashBits fits = 0; fits < byFits.size(); ++fits) {
    sum += isOwn(fits, own) && (fits & fitting) != 0 ? byFits[fits] : 0;
  }
  return sum;
}

double sumOfOwn(const std::vector<double>& byFits, HashBits own) { return sumOfFitting(byFits, own, own); }

double sumOfAll(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// Of a copy's records, only the first and the last have known positions. The others are taken to lie evenly between.
double recordsUpTo(Span span, double records, double position) {
  if (position < span.first || position >= span.last) {
    return position < span.first ? 0 : records;
  }
  return 1 + (std::max(0.0, records - 2) * (position - span.first) / span.length());
}

std::uint64_t slicesOf(Span span, double records, Span log) {
  const auto sliceOf = [&](double position) {
    return std::min(kLogSlices - 1,
                    static_cast<int>(kLogSlices * (position - log.first) / std::max(1.0, log.length())));
  };
  const std::uint64_t first = std::uint64_t{1} << sliceOf(span.first);
  const std::uint64_t last = std::uint64_t{1} << sliceOf(span.last);
  return records > sliceOf(span.last) - sliceOf(span.first) ? (last - first) | last : first | last;
}

}  // namespace

void History::schedule(Agenda& agenda, const Report& report) {
  const std::size_t hashes = report.hashes.size();
  if (hashes < 2) {
    return;
  }
  records_.resize(std::size_t{1} << hashes);
  for (std::size_t i = 0; i < hashes; ++i) {
    const bool isLargerCount = i > 0 && report.hashes[i].hashesLike(report.hashes[i - 1]);
    ranges_.push_back({.own = (isLargerCount ? ranges_.back().own : 0) | 1U << i,
                       .spans = std::vector<Span>(order_.logs()),
                       .recordsByLog = std::vector<double>(order_.logs()),
                       .inItsLogs = records_,
                       .upToLast = records_,
                       .fromFirst = records_});
  }
  agenda.forEachKey([this](const KeyView& key) { span(key); });
  agenda.forEachKey([this](const KeyView& key) {
    key.forEachCopy([&](const Copy& copy) {
      if (isEvidence(key, copy)) {
        compare(copy);
      }
    });
  });
}

void History::span(const KeyView& key) {
  for (Range& range : ranges_) {
    bool hasOwn = false;
    bool hasOther = false;
    key.forEachCopy([&](const Copy& copy) {
      hasOther |= (copy.fits & range.own) == 0 && !copy.isCleared() && isEvidence(key, copy);
      if (!isOwn(copy.fits, range.own)) {
        return;
      }
      hasOwn |= !copy.isCleared();
      range.hasValues |= copy.heldValue || copy.last != Content::Tombstone;
      if (const Span span = order_.spanOf(copy); !span.empty()) {
        const std::size_t log = order_.logOf(copy.partition);
        const auto records = static_cast<double>(copy.load.records);
        range.spans[log].cover(span);
        range.recordsByLog[log] += records;
        range.records += records;
        range.slices |= slicesOf(span, records, order_.whole(log));
      }
    });
    range.hasUncleared |= hasOwn;
    range.splitKeys += hasOwn && hasOther ? std::max(1U, key.weight) : 0;
  }
}

void History::compare(const Copy& copy) {
  const Span span = order_.spanOf(copy);
  const auto records = static_cast<double>(copy.load.records);
  records_[copy.fits] += span.empty() ? 0 : records;
  for (Range& range : ranges_) {
    if (const Span its = range.spans[order_.logOf(copy.partition)]; !its.empty() && !span.empty()) {
      range.inItsLogs[copy.fits] += records;
      range.upToLast[copy.fits] += recordsUpTo(span, records, its.last);
      range.fromFirst[copy.fits] += recordsUpTo({-span.last, -span.first}, records, -its.first);
    }
  }
}

bool History::hasStopped(std::size_t hash) const {
  const Range& range = ranges_[hash];
  if (order_.basis() == Order::None || range.slices == 0) {
    return false;
  }
  // A writer that still runs is one record short at the end of each log, on average. To be short by three times as
  // many and ten more happens once in 10,000 or less.
  const auto logs = static_cast<double>(std::ranges::count_if(range.spans, std::not_fn(&Span::empty)));
  const double upToLast = sumOfAll(range.upToLast);
  const double after = sumOfAll(range.inItsLogs) - upToLast;
  const double rate = range.records >= 2 * logs
                          ? (range.records - logs) / std::max(1.0, sumOfAll(range.fromFirst) - after)
                          : range.records / std::max(1.0, upToLast);
  // A batch job is silent between its runs too, and any writer may slow down for a while.
  int longestPause = 1;
  for (std::uint64_t rest = range.slices >> std::countr_zero(range.slices); rest > 1;) {
    rest >>= 1U;
    longestPause = std::max(longestPause, std::countr_zero(rest));
    rest >>= std::countr_zero(rest);
  }
  return rate * after > (3 * logs) + 10 && std::countl_zero(range.slices) > 2 * longestPause;
}

bool History::precedes(std::size_t earlier, std::size_t later) const {
  constexpr double kLongestRollOut = 0.2;                // Of the records of either.
  constexpr double kOrderOdds = 3 * std::numbers::ln10;  // Against two writers that ran side by side.
  const Range& one = ranges_[earlier];
  const Range& other = ranges_[later];
  double odds = 0;
  for (std::size_t log = 0; log < order_.logs(); ++log) {
    // There are at least so many ways to interleave them.
    const auto [fewer, more] = std::minmax(one.recordsByLog[log], other.recordsByLog[log]);
    odds += fewer > 0 ? fewer * logarithm(1 + (more / fewer)) : 0;
  }
  return order_.basis() != Order::None && odds >= kOrderOdds &&
         sumOfOwn(one.upToLast, other.own) <= kLongestRollOut * sumOfOwn(one.inItsLogs, other.own) &&
         sumOfOwn(other.fromFirst, one.own) <= kLongestRollOut * sumOfOwn(other.inItsLogs, one.own);
}

bool History::liesAtStart(std::size_t hash) const {
  constexpr double kOdds = 1000;
  const Range& range = ranges_[hash];
  return range.records * logarithm(sumOfAll(range.inItsLogs) / sumOfAll(range.upToLast)) >= logarithm(kOdds);
}

bool History::wroteBesideLarger(std::size_t hash, std::size_t largest, double share) const {
  // After a resize, the records up to the old count's last are the old count's. Any more than it wrote are overlap.
  // That holds also where the counts divide each other, and no single record can show it.
  const Range& range = ranges_[hash];
  const HashBits client = ranges_[largest].own;
  const double all = sumOfOwn(records_, client);
  const double inItsLogs = sumOfOwn(range.inItsLogs, client);
  // Its own records are all in its logs. Those that a larger count fits too are there in proportion.
  const double fitsBoth = sumOfFitting(records_, client, range.own) - range.records;
  const double its =
      range.records + (((share * all) - range.records) *
                       (sumOfFitting(range.inItsLogs, client, range.own) - range.records) / std::max(1.0, fitsBoth));
  const double overlap = sumOfOwn(range.upToLast, client) - its;
  const double threeStandardErrors = 3 * std::sqrt(1 + its);
  return order_.basis() != Order::None && overlap > threeStandardErrors &&
         2 * overlap > std::min(its, inItsLogs - its) && !hasStopped(hash);
}

}  // namespace keyroute::analysis::detail
