#include <algorithm>

#include <keyroute/evidence/analysis/detail/conclusion.hpp>

namespace keyroute::analysis::detail {
namespace {

/// Producers learn of new partitions when their metadata expires, by default within five minutes in Java and
/// librdkafka and ten in Sarama. Until then the two counts overlap. A rolling deployment takes about as long.
constexpr double kLongestOverlapMs = 15 * 60 * 1000;
/// A client has stopped once others have written for a minute without it, and for ten of its usual pauses. A steady
/// client pauses so long once in 20,000 times.
constexpr double kShortestSilenceMs = 60 * 1000;
constexpr double kPausesInSilence = 10;

std::optional<Growth> growthBetween(const Producer& older, const Producer& newer, const Tally& tally,
                                    const Report& report) {
  Period added;
  for (std::size_t at = older.scheme().slots();
       at < std::min<std::size_t>(newer.scheme().slots(), tally.partitions.size()); ++at) {
    added.cover(tally.partitions[at].period);
  }
  const auto firstNewMs = added.range() ? added.firstMs : newer.time.value_or(TimeRange{}).firstMs;
  if (!older.time || !newer.time || older.time->firstMs >= firstNewMs) {
    return std::nullopt;
  }
  // An unknown writer's records fit the old count now and then, at any time, which hides when that count ended.
  const bool endIsClear = report.unexplainedRecords == 0 || report.unexplainedPartition;
  const double before = elapsed(older.time->firstMs, firstNewMs);
  const double overlap = elapsed(firstNewMs, older.time->lastMs);
  const double after = elapsed(firstNewMs, newer.time->lastMs);
  // Then it must have been alone for most of the dump, or be absent from the last quarter of the new count's time.
  if (endIsClear ? overlap > std::min(kLongestOverlapMs, before) : before < after && 4 * overlap > 3 * after) {
    return std::nullopt;
  }
  return Growth{older.partitions, newer.partitions, endIsClear ? std::optional(older.time->lastMs) : std::nullopt,
                firstNewMs};
}

/// The producers of one hash, on all its counts.
struct Client {
  std::size_t first = 0;  ///< In `Report::producers`.
  std::size_t last = 0;
  Period period;
  std::uint64_t records = 0;
  bool mayOnlyDelete = false;  ///< The tombstones could be all that it wrote, as an erasure job's are.
};

std::vector<Client> clientsOf(std::span<const Producer> producers, std::uint64_t tombstones) {
  std::vector<Client> clients;
  for (std::size_t i = 0; i < producers.size(); ++i) {
    if (i == 0 || !producers[i].hashesLike(producers[i - 1])) {
      clients.push_back({.first = i});
    }
    clients.back().last = i;
    clients.back().records += producers[i].onlyRecords;
    clients.back().mayOnlyDelete = clients.back().records <= tombstones;
    if (const auto& time = producers[i].time) {
      clients.back().period.cover({time->firstMs, time->lastMs});
    }
  }
  std::erase_if(clients, [](const Client& client) { return !client.period.range(); });
  return clients;
}

/// True if `other` kept writing long after `client` ended. One late burst, such as a batch job's, does not show that.
bool outlasts(const Client& other, const Client& client) {
  const double silence = elapsed(std::max(client.period.lastMs, other.period.firstMs), other.period.lastMs);
  const double usualPause = client.period.length() / static_cast<double>(std::max<std::uint64_t>(client.records, 1));
  return !other.mayOnlyDelete && silence >= std::max(kShortestSilenceMs, kPausesInSilence * usualPause);
}

/// Of the clients that outlast it, the first to begin, if that began only as this one ended.
const Client* successorOf(const Client& old, std::span<const Client> clients) {
  const Client* next = nullptr;
  for (const Client& other : clients) {
    next = outlasts(other, old) && (next == nullptr || other.period.firstMs < next->period.firstMs) ? &other : next;
  }
  const bool tookOver =
      next != nullptr && next->period.firstMs > old.period.firstMs &&
      elapsed(next->period.firstMs, old.period.lastMs) <= std::min(kLongestOverlapMs, old.period.length() / 2);
  return tookOver ? next : nullptr;
}

}  // namespace

void dateProducers(const Tally& tally, Report& report) {
  std::vector<Producer>& producers = report.producers;
  for (std::size_t i = 1; i < producers.size(); ++i) {
    const auto growth = growthBetween(producers[i - 1], producers[i], tally, report);
    // Several clients may each show the one change.
    if (producers[i].hashesLike(producers[i - 1]) && growth &&
        std::ranges::count(report.growth, growth->to, &Growth::to) == 0) {
      report.growth.push_back(*growth);
    }
  }
  const std::vector<Client> clients = clientsOf(producers, tally.deletions.tombstones());
  for (const Client& client : clients) {
    const bool stopped = std::ranges::any_of(clients, [&](const Client& other) { return outlasts(other, client); });
    for (std::size_t i = client.first; i <= client.last; ++i) {
      producers[i].stopped = stopped;
    }
    if (const Client* const next = successorOf(client, clients)) {
      report.switches.push_back({client.last, next->last, client.period.lastMs, next->period.firstMs});
    }
  }
  std::ranges::sort(report.switches, {}, &Switch::firstNewMs);
}

}  // namespace keyroute::analysis::detail
