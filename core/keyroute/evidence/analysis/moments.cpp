#include <keyroute/evidence/analysis/moments.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/analysis/detail/phrases.hpp>
#include <keyroute/evidence/analysis/detail/stray_writers.hpp>

namespace keyroute::analysis {
namespace {

void addStrayMoments(const Report& report, std::vector<Moment>& found) {
  for (std::size_t i = 0; i < report.producers.size(); ++i) {
    const Producer& stray = report.producers[i];
    const bool isToldAlready = i > 0 && stray.hashesLike(report.producers[i - 1]);
    if (stray.time && !isToldAlready && !detail::isMain(report, stray) && !detail::wasReplaced(stray, report)) {
      const std::optional<std::string> writers = nameWritersOf(report, i);
      found.push_back({stray.time->firstMs, fmt::format("The first stray record here{}, placed as by {} on {}.",
                                                        writers ? " of " + *writers : "", detail::nameProducer(stray),
                                                        counted(stray.partitions, "partition"))});
    }
  }
}

}  // namespace

std::vector<Moment> moments(const Report& report) {
  std::vector<Moment> found;
  addStrayMoments(report, found);
  for (const Switch& change : report.switches) {
    found.push_back({change.firstNewMs, fmt::format("The hash of {} takes over from that of {}.",
                                                    detail::nameProducer(report.producers[change.to]),
                                                    detail::nameProducer(report.producers[change.from]))});
  }
  for (const Growth& growth : report.growth) {
    found.push_back(
        {growth.firstNewMs, fmt::format("The topic has grown from {} to {} partitions.", growth.from, growth.to)});
  }
  for (const Growth& late : report.lateArrivals) {
    found.push_back({late.firstNewMs, fmt::format("Partitions from {} up get their first record.", late.from)});
  }
  if (const auto& keys = report.logicalKeys; keys && keys->sinceMs) {
    found.push_back(
        {*keys->sinceMs, fmt::format("Keys come in a new encoding: {}.", detail::describeEncodings(*keys))});
  }
  std::ranges::sort(found, {}, &Moment::timeMs);
  return found;
}

}  // namespace keyroute::analysis
