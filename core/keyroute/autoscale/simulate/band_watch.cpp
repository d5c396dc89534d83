#include <algorithm>
#include <utility>

#include <keyroute/autoscale/simulate/detail/traps.hpp>

namespace keyroute::simulate::detail {

namespace {

/// The first metric that is not below its merge threshold.
std::size_t warmMetric(const Rates& rates, const policy::Policy& policy) {
  std::size_t metric = 0;
  while (metric + 1 < rates.size() && rates[metric] < policy.mergeThresholds[metric]) {
    ++metric;
  }
  return metric;
}

}  // namespace

void Spell::add(std::int64_t startMs, std::int64_t endMs) {
  latestMs = (times > 0 && startMs == untilMs ? latestMs : 0) + endMs - startMs;
  longestMs = std::max(longestMs, latestMs);
  totalMs += endMs - startMs;
  fromMs = times++ == 0 ? startMs : fromMs;
  untilMs = endMs;
}

void BandWatch::observe(const autoscale::Evaluation& evaluation, const autoscale::Snapshot& seen,
                        std::span<const Rates> truth, const policy::Policy& policy) {
  const std::int64_t sinceMs = std::exchange(previousMs_, evaluation.timeMs);
  const auto positionOf = [&](segments::SegmentId id) {
    const auto found = std::ranges::find(seen.segments, id, [](const auto& segment) { return segment.range.id; });
    return static_cast<std::size_t>(found - seen.segments.begin());
  };
  const auto written = [&](std::size_t at) { return seen.segments[at].load.value_or(autoscale::Load{}).rates; };
  const auto record = [&](Misreport& misreport, std::size_t at, std::size_t metric) {
    const double error = std::abs(truth[at][metric] / written(at)[metric] - 1);
    if (misreport.spell.times == 0 || error > std::abs(misreport.real / misreport.written - 1)) {
      misreport = {misreport.spell, seen.segments[at].range.id, metric, written(at)[metric], truth[at][metric]};
    }
    misreport.spell.add(sinceMs, evaluation.timeMs);
  };
  // Of the pair that starts at `lower`, one that is not cold by these rates.
  const auto warmOne = [&](std::size_t lower, const auto& ratesAt) -> std::optional<std::size_t> {
    const std::size_t at = autoscale::isCold(ratesAt(lower), policy) ? lower + 1 : lower;
    return autoscale::isCold(ratesAt(at), policy) ? std::nullopt : std::optional(at);
  };

  const autoscale::Decision& decision = evaluation.decision;
  if (decision.action == autoscale::Action::Merge) {
    if (const auto at = warmOne(positionOf(decision.merge.segments[0]), [&](std::size_t one) { return truth[one]; })) {
      record(warmMerges, *at, warmMetric(truth[*at], policy));
    }
  }
  if (decision.action != autoscale::Action::None || decision.split.hold == autoscale::Hold::InvalidPolicy) {
    return;
  }
  corrected_ = seen;
  for (std::size_t index = 0; index < truth.size(); ++index) {
    if (auto& load = corrected_.segments[index].load) {
      load->rates = truth[index];
    }
  }
  const autoscale::Decision wouldBe = autoscale::evaluate(policy, corrected_);
  if (wouldBe.action == autoscale::Action::Split && decision.split.reason == autoscale::Reason::None) {
    record(hiddenHeat, positionOf(wouldBe.split.segments[0]), wouldBe.split.metric);
  } else if (wouldBe.action == autoscale::Action::Merge) {
    if (const auto at = warmOne(positionOf(wouldBe.merge.segments[0]), written)) {
      record(hiddenCold, *at, warmMetric(written(*at), policy));
    }
  }
}

}  // namespace keyroute::simulate::detail
