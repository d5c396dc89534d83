#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <keyroute/evidence/analysis/detail/agenda.hpp>
#include <keyroute/evidence/analysis/detail/log_order.hpp>

namespace keyroute::analysis::detail {

/// A bit for each of `Report::hashes`, as in `Copy::fits`.
using HashBits = unsigned;

/// Over which range of offsets each of the report's hashes wrote.
///
/// Only a hash's own records show that: those that nothing fits but it and its smaller counts. So those of a hash's
/// largest count stand for that client on every count.
class History {
 public:
  struct Range {
    HashBits own = 0;
    std::vector<Span> spans;  ///< By log.
    std::vector<double> recordsByLog;
    double records = 0;
    std::uint64_t slices = 0;  ///< A bit for each 64th of the logs that holds one.
    // By `Copy::fits`, the topic's records in the logs where it has any: all, up to its last, and from its first.
    std::vector<double> inItsLogs;
    std::vector<double> upToLast;
    std::vector<double> fromFirst;
    bool hasValues = false;  ///< Else it wrote nothing but tombstones, as an erasure job does.
    bool hasUncleared = false;
    std::uint64_t splitKeys = 0;  ///< As in `FittedHash`.
  };

  explicit History(const LogOrder& order) : order_(order) {}

  /// Two passes over the keys, unless there is one hash only.
  void schedule(Agenda& agenda, const Report& report);

  [[nodiscard]] const LogOrder& order() const { return order_; }
  [[nodiscard]] const Range& rangeOf(std::size_t hash) const { return ranges_[hash]; }

  /// It is missing from newer offsets, where its rate would have shown it and for longer than it ever paused.
  [[nodiscard]] bool hasStopped(std::size_t hash) const;
  /// The one ended as the other began, apart from the overlap of a roll-out.
  [[nodiscard]] bool precedes(std::size_t earlier, std::size_t later) const;
  /// A count did not give way to the larger ones of its client, of which `largest` is the last. `share` is how much of
  /// the client's records it and the smaller ones wrote.
  [[nodiscard]] bool wroteBesideLarger(std::size_t hash, std::size_t largest, double share) const;

  /// Its own records lie so early in their logs that a writer beside the others would seldom have left them so.
  [[nodiscard]] bool liesAtStart(std::size_t hash) const;

 private:
  void span(const KeyView& key);
  void compare(const Copy& copy);

  const LogOrder& order_;
  std::vector<Range> ranges_;
  std::vector<double> records_;  ///< By `Copy::fits`.
};

}  // namespace keyroute::analysis::detail
