#include <algorithm>

#include <fmt/format.h>

#include <keyroute/autoscale/traffic/series.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/time.hpp>

namespace keyroute::traffic {
namespace {

using Chosen = std::vector<const Series*>;
using Points = std::vector<Point>;

std::string namesOf(const Chosen& chosen) {
  constexpr std::size_t kNamed = 4;
  return listSome(collect(chosen, [](const Series* series) { return inQuotes(series->name); }), kNamed);
}

Result<Chosen> chooseSeries(const Export& data, const std::vector<std::string>& names) {
  Chosen all = collect(data.series, [](const Series& series) { return &series; });
  if (all.empty()) {
    return fail("the file holds no series; check the query and its time range");
  }
  if (names.empty()) {
    const auto stranger = std::ranges::find_if(all, [&](const Series* one) { return one->family != all[0]->family; });
    if (stranger != all.end()) {
      return fail(fmt::format("{} may not be parts of one load; pick with --series NAME, or add all with --series '*'",
                              namesOf({all[0], *stranger})));
    }
    return all;
  }
  Chosen chosen;
  for (const std::string& name : names) {
    const bool exact = std::ranges::find(all, name, &Series::name) != all.end();
    const std::size_t before = chosen.size();
    std::ranges::copy_if(all, std::back_inserter(chosen), [&](const Series* series) {
      return exact ? series->name == name : name == "*" || series->name.find(name) != std::string::npos;
    });
    if (chosen.size() == before) {
      return fail(fmt::format("no series has {} in its name; the file has {}", inQuotes(name), namesOf(all)));
    }
  }
  std::ranges::sort(chosen);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  return chosen;
}

/// Rises, and falls only seldom and steeply, as a counter does when its process restarts.
bool movesLikeCounter(const Series& series) {
  std::size_t rises = 0;
  std::size_t resets = 0;
  for (std::size_t index = 1; index < series.points.size(); ++index) {
    const double before = series.points[index - 1].value;
    const double now = series.points[index].value;
    if (now < before && now > before / 2) {
      return false;
    }
    rises += now > before ? 1 : 0;
    resets += now < before ? 1 : 0;
  }
  return rises >= 2 && rises > 2 * resets;
}

Result<bool> areCounters(const Chosen& chosen, ValueKind declared) {
  if (declared != ValueKind::Detect || std::ranges::all_of(chosen, &Series::namedLikeCounter)) {
    return declared != ValueKind::Rate;
  }
  const auto suspect = std::ranges::find_if(
      chosen, [](const Series* series) { return series->namedLikeCounter || movesLikeCounter(*series); });
  if (suspect != chosen.end()) {
    return fail(
        fmt::format("{} keeps rising, so it may be a counter and not a rate; say which with --values counter "
                    "or --values rate",
                    inQuotes((*suspect)->name)));
  }
  return false;
}

/// A fall is a restart from zero, as in Prometheus's `rate`.
Points rateOfCounter(const Points& counts) {
  Points rates;
  for (std::size_t index = 1; index < counts.size(); ++index) {
    const Point before = counts[index - 1];
    const Point now = counts[index];
    const double rate = (now.value < before.value ? now.value : now.value - before.value) * 1000 /
                        static_cast<double>(now.timeMs - before.timeMs);
    if (index == 1) {
      rates.push_back({before.timeMs, rate});
    }
    rates.push_back({now.timeMs, rate});
  }
  return rates;
}

/// A zero at every time that any part has.
Points commonTimes(const std::vector<Points>& parts) {
  Points total;
  for (const Points& part : parts) {
    append(total, collect(part, [](const Point& point) { return Point{point.timeMs, 0}; }));
  }
  std::ranges::sort(total, {}, &Point::timeMs);
  total.erase(std::ranges::unique(total).begin(), total.end());
  return total;
}

/// In rising order.
std::vector<std::int64_t> stepsOf(const Points& points) {
  std::vector<std::int64_t> stepsMs;
  for (std::size_t index = 1; index < points.size(); ++index) {
    stepsMs.push_back(points[index].timeMs - points[index - 1].timeMs);
  }
  std::ranges::sort(stepsMs);
  return stepsMs;
}

/// Whether the part counts at a time just before its point `next`, or after its last. Its short gaps are bridged,
/// and it may miss the file's first or last step.
bool coversTime(const Points& part, std::size_t next, std::int64_t timeMs, const Points& total,
                std::int64_t shortGapMs) {
  const auto stepTo = [&](std::size_t index) {
    return part.size() < 2 ? 0 : part[index].timeMs - part[index - 1].timeMs;
  };
  if (next == part.size()) {
    return total.back().timeMs - part.back().timeMs <= std::min(stepTo(next - 1), shortGapMs);
  }
  if (part[next].timeMs == timeMs) {
    return true;
  }
  return next == 0 ? part.front().timeMs - total.front().timeMs <= std::min(stepTo(1), shortGapMs)
                   : stepTo(next) <= shortGapMs;
}

/// In a long gap the part adds nothing, since another series has likely taken over, as when a partition changes
/// broker. Says whether it had one.
bool addPart(Points& total, const Points& part, std::int64_t shortGapMs) {
  bool silent = false;
  std::size_t next = 0;
  for (Point& sum : total) {
    while (next < part.size() && part[next].timeMs < sum.timeMs) {
      ++next;
    }
    if (coversTime(part, next, sum.timeMs, total, shortGapMs)) {
      sum.value += valueAt(part, sum.timeMs);
    } else {
      silent = true;
    }
  }
  return silent;
}

Result<void> sumParts(const std::vector<Points>& parts, RateCurve& curve) {
  curve.points = commonTimes(parts);
  if (curve.points.size() < 2) {
    return fail("the series need values at two times at least");
  }
  if (std::uint64_t{curve.points.size()} * parts.size() > 4 * limits::kMetricSamples) {
    return fail("the series do not share their times; join them by time, or sum them in the query");
  }
  const auto stepsMs = stepsOf(curve.points);
  const std::int64_t usualStepMs = stepsMs[(stepsMs.size() - 1) / 2];
  const std::int64_t shortGapMs = std::max(5 * kMinuteMs, 3 * usualStepMs);
  std::size_t silent = 0;
  for (const Points& part : parts) {
    silent += addPart(curve.points, part, shortGapMs) ? 1 : 0;
  }
  if (silent > 0) {
    curve.notes.push_back(fmt::format("{} started late, ended early or paused, and counted as zero meanwhile",
                                      counted(silent, "series", "series")));
  }
  if (stepsMs.back() > 2 * usualStepMs) {
    curve.notes.push_back(fmt::format("Gaps without any sample are bridged by a straight line; the longest is {}",
                                      formatDuration(stepsMs.back())));
  }
  return {};
}

}  // namespace

double valueAt(std::span<const Point> points, std::int64_t timeMs) {
  const auto next = std::ranges::upper_bound(points, timeMs, {}, &Point::timeMs);
  if (next == points.begin() || next == points.end()) {
    return next == points.begin() ? points.front().value : points.back().value;
  }
  const Point& before = *std::prev(next);
  const double along = static_cast<double>(timeMs - before.timeMs) / static_cast<double>(next->timeMs - before.timeMs);
  return before.value + (next->value - before.value) * along;
}

Result<RateCurve> totalRate(const Export& data, const Selection& selection) {
  const auto chosen = chooseSeries(data, selection.names);
  const auto counters = chosen.and_then([&](const Chosen& series) { return areCounters(series, selection.values); });
  KEYROUTE_RETURN_IF_ERROR(counters);
  RateCurve curve{.inBytes = chosen->front()->inBytes, .outbound = chosen->front()->outbound, .notes = data.notes};
  std::vector<Points> parts;
  std::size_t missing = 0;
  for (const Series* series : *chosen) {
    if (series->inBytes != curve.inBytes && !series->points.empty()) {
      return fail(fmt::format("of {}, one is in bytes and one is not; pick with --series NAME",
                              namesOf({chosen->front(), series})));
    }
    missing += series->missing;
    if (Points part = *counters ? rateOfCounter(series->points) : series->points; !part.empty()) {
      parts.push_back(std::move(part));
    }
  }
  if (chosen->size() > 1) {
    curve.notes.push_back(fmt::format("The load is the sum of {}", namesOf(*chosen)));
  }
  if (*counters) {
    curve.notes.emplace_back("The values were read as a counter, and turned into a rate");
  }
  if (missing > 0) {
    curve.notes.push_back(fmt::format("Left out {}: blank, NaN or infinite", counted(missing, "sample")));
  }
  return sumParts(parts, curve).map([&] { return std::move(curve); });
}

}  // namespace keyroute::traffic
