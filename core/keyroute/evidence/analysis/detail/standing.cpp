#include <algorithm>
#include <vector>

#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// A hash with less than this part of another's records is too small to be taken for the topic's own.
constexpr double kLeastRival = 0.1;
/// One with this part may be the larger tomorrow, so size alone would move the blame from one night to the next.
constexpr double kNearTie = 0.8;

/// One hash on all its counts.
struct Client {
  std::size_t first = 0;  ///< In `Report::hashes`.
  std::size_t last = 0;
  double share = 0;
  bool wasLeft = false;  ///< Its writers have gone on with another hash.
};

class Standings {
 public:
  Standings(const History& history, const WriterKeys& writers, const Tally& tally, Report& report)
      : history_(history), writers_(writers), tally_(tally), report_(report) {
    for (std::size_t i = 0; i < report.hashes.size(); ++i) {
      if (i == 0 || !report.hashes[i].hashesLike(report.hashes[i - 1])) {
        clients_.push_back({.first = i});
      }
      clients_.back().last = i;
      clients_.back().share += report.hashes[i].share;
    }
    for (Client& client : clients_) {
      client.wasLeft = report.order == Order::Offsets && writers.haveLeft(history, client.last);
    }
  }

  void settle(const partition::Partitioner* intended) {
    const Client& established = chooseEstablished(intended);
    for (const Client& client : clients_) {
      const Client* const next = successorOf(client);
      const bool stopped = clients_.size() > 1 && (next != nullptr || history_.hasStopped(client.last));
      const Standing standing = &client == &established ? Standing::Established : standingOf(client, established);
      for (std::size_t i = client.first; i <= client.last; ++i) {
        FittedHash& hash = report_.hashes[i];
        hash.standing = standing;
        hash.stopped = stopped;
        hash.splitKeys = rangeOf(client).splitKeys;
      }
      settleCounts(client);
      if (next != nullptr) {
        const auto timeOf = [&](std::size_t hash, std::int64_t TimeRange::* end) {
          const std::optional<TimeRange>& time = report_.hashes[hash].time;
          return time ? std::optional((*time).*end) : std::nullopt;
        };
        report_.switches.push_back({client.last, next->last, timeOf(client.last, &TimeRange::lastMs),
                                    timeOf(next->first, &TimeRange::firstMs)});
      }
    }
    std::ranges::stable_sort(report_.switches, {}, &Switch::firstNewMs);
  }

 private:
  [[nodiscard]] const History::Range& rangeOf(const Client& client) const { return history_.rangeOf(client.last); }
  [[nodiscard]] bool precedes(const Client& one, const Client& other) const {
    return &one != &other && history_.precedes(one.last, other.last);
  }
  [[nodiscard]] bool canFollow(const Client& one, const Client& other) const {
    return report_.hashes[one.last].settingToMatch(report_.hashes[other.last]) != nullptr;
  }
  [[nodiscard]] bool holdsRows(const Client& client) const {
    return rangeOf(client).hasValues && rangeOf(client).hasUncleared;
  }

  /// The largest that passes.
  [[nodiscard]] const Client* findClient(const auto& test) const {
    const auto found = std::ranges::find_if(clients_, test);
    return found != clients_.end() ? &*found : nullptr;
  }

  /// Of those that began as it ended, the largest that none of the others came before.
  [[nodiscard]] const Client* successorOf(const Client& old) const {
    return findClient([&](const Client& next) {
      return rangeOf(next).hasValues && precedes(old, next) &&
             findClient([&](const Client& between) { return precedes(old, between) && precedes(between, next); }) ==
                 nullptr;
    });
  }

  /// The largest hash, unless one came after the other. Records cannot tell a replacement from a stray then, so while
  /// keys are split the earlier one stays established, if the later can be set to follow it.
  [[nodiscard]] const Client& chooseEstablished(const partition::Partitioner* intended) const {
    if (const Client* const named = findClient([&](const Client& each) {
          return intended != nullptr && report_.hashes[each.last].hasFormula(intended->formula);
        })) {
      return *named;
    }
    const Client* chosen = findClient([&](const Client& each) { return holdsRows(each) && !each.wasLeft; });
    chosen = chosen != nullptr ? chosen : &clients_.front();
    const Client* const fixed = findClient([&](const Client& each) {
      return holdsRows(each) && !each.wasLeft && each.share >= kNearTie * chosen->share && !canFollow(each, *chosen) &&
             canFollow(*chosen, each);
    });
    chosen = fixed != nullptr ? fixed : chosen;
    const auto givesWay = [&](const Client& old, const Client& next) {
      if (old.wasLeft || rangeOf(old).splitKeys == 0 || rangeOf(next).splitKeys == 0) {
        return old.wasLeft || next.share >= kLeastRival * old.share;
      }
      return canFollow(old, next) && ((!canFollow(next, old) && next.share >= 2 * kLeastRival * old.share) ||
                                      old.share < kLeastRival * next.share);
    };
    if (const Client* const earlier = findClient([&](const Client& old) {
          return holdsRows(old) && precedes(old, *chosen) && !givesWay(old, *chosen) && canFollow(*chosen, old);
        })) {
      return *earlier;
    }
    for (std::size_t step = 0; step < clients_.size(); ++step) {
      const Client* const next = successorOf(*chosen);
      chosen = next != nullptr && holdsRows(*next) && givesWay(*chosen, *next) ? next : chosen;
    }
    return *chosen;
  }

  [[nodiscard]] Standing standingOf(const Client& client, const Client& established) const {
    const History::Range& range = rangeOf(client);
    const bool missesDeletes = !range.hasValues && range.splitKeys > 0;
    if (!range.hasUncleared) {
      return Standing::Past;
    }
    if (precedes(client, established) && !missesDeletes) {
      return Standing::Predecessor;
    }
    if (precedes(established, client) && !missesDeletes) {
      return range.hasValues ? Standing::Newcomer : Standing::Past;  // An erasure job replaces no producer.
    }
    // Times may be a day old, and an erasure job may run once a night, so neither is cleared by its silence.
    const bool isSilent = report_.order == Order::Offsets && !missesDeletes && history_.hasStopped(client.last);
    return client.wasLeft || isSilent ? Standing::Past : Standing::Stray;
  }

  void settleCounts(const Client& client) {
    // An unknown writer's records fit the old count now and then, anywhere in the log, which hides where that ended.
    const bool endIsClear = report_.unexplainedRecords == 0 || report_.unexplainedPartition;
    double share = 0;
    for (std::size_t i = client.first; i < client.last; ++i) {
      FittedHash& older = report_.hashes[i];
      const FittedHash& newer = report_.hashes[i + 1];
      share += older.share;
      // With offsets, each of those hides it in one partition only.
      const bool hidesFew = report_.order == Order::Offsets &&
                            8 * report_.unexplainedRecords < std::uint64_t{older.partitions} * older.partitions;
      const std::optional<bool> isKept = writers_.anyKeepsCount(report_, history_.order(), i);
      const bool isStale =
          ((endIsClear || hidesFew) && history_.wroteBesideLarger(i, client.last, share / client.share)) ||
          isKept == true;
      if (older.standing == Standing::Established) {
        older.standing = isStale ? Standing::StaleCount : Standing::Outgrown;
      }
      older.splitKeys = isStale ? history_.rangeOf(i).splitKeys : older.splitKeys;
      // Several clients may each show the one resize.
      const std::optional<std::int64_t> firstNewMs = firstTimeOnAdded(older, newer);
      if (!isStale && report_.order != Order::None && (isKept == false || showsResize(i, firstNewMs)) &&
          std::ranges::count(report_.growth, newer.partitions, &Growth::to) == 0) {
        report_.growth.push_back({older.partitions, newer.partitions,
                                  endIsClear && older.time ? std::optional(older.time->lastMs) : std::nullopt,
                                  firstNewMs});
      }
    }
  }

  /// For a count that was not seen to write beside the larger one. With few records that proves nothing, so either
  /// their offsets or their times must speak for a resize.
  [[nodiscard]] bool showsResize(std::size_t older, std::optional<std::int64_t> firstNewMs) const {
    constexpr double kFewestToShowOverlap = 7;
    constexpr double kLongestOverlap = 0.05;  // Of the topic's time, for producers that hear of the resize late.
    const std::optional<TimeRange>& time = report_.hashes[older].time;
    const bool timesAgree =
        time && firstNewMs &&
        elapsed(*firstNewMs, time->lastMs) <= kLongestOverlap * elapsed(report_.time->firstMs, report_.time->lastMs);
    return history_.rangeOf(older).records >= kFewestToShowOverlap || timesAgree || history_.liesAtStart(older);
  }

  [[nodiscard]] std::optional<std::int64_t> firstTimeOnAdded(const FittedHash& older, const FittedHash& newer) const {
    Period added;
    const std::size_t end = std::min<std::size_t>(newer.scheme().slots(), tally_.partitions.size());
    for (std::size_t at = older.scheme().slots(); at < end; ++at) {
      added.cover(tally_.partitions[at].period);
    }
    const std::optional<TimeRange> time = added.range() ? added.range() : newer.time;
    return time ? std::optional(time->firstMs) : std::nullopt;
  }

  const History& history_;
  const WriterKeys& writers_;
  const Tally& tally_;
  Report& report_;
  std::vector<Client> clients_;  ///< Largest first.
};

}  // namespace

void settleStandings(const History& history, const WriterKeys& writers, const Tally& tally,
                     const partition::Partitioner* intended, Report& report) {
  if (report.hashes.size() > 1) {
    Standings(history, writers, tally, report).settle(intended);
  }
}

}  // namespace keyroute::analysis::detail
