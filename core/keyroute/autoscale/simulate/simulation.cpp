#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <keyroute/autoscale/segments/state_file.hpp>
#include <keyroute/autoscale/simulate/detail/traps.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::simulate {
namespace {

/// What a round of reports costs beyond its segments, in segments.
constexpr std::uint64_t kRoundOverhead = 8;

/// The graph with its real times replaced, since the run has a clock of its own.
segments::Graph onVirtualClock(const segments::Graph& graph) {
  std::vector<segments::Segment> parts;
  for (const auto& [id, segment] : graph.all()) {
    segments::Segment& part = parts.emplace_back(segment);
    part.createdAtMs = -1;
    part.sealedAtMs = segment.sealed ? 0 : -1;
  }
  return segments::Graph::restore(graph.epoch(), graph.nextSegmentId(), std::move(parts)).value_or(segments::Graph());
}

/// Load is still measured under an invalid policy, against the thresholds that make sense.
policy::Policy measuringPolicy(const policy::Resolution& resolution) {
  policy::Policy policy = resolution.policy();
  std::ranges::replace_if(
      policy.splitThresholds, [](double threshold) { return threshold <= 0; }, std::numeric_limits<double>::infinity());
  return policy;
}

bool idleForSameCause(const autoscale::Decision& one, const autoscale::Decision& other) {
  return one.action == autoscale::Action::None && other.action == autoscale::Action::None &&
         one.split.hold == other.split.hold && one.split.reason == other.split.reason &&
         one.merge.hold == other.merge.hold && one.rebucket.hold == other.rebucket.hold && one.blocked == other.blocked;
}

tl::unexpected<Error> tooMuchWork() {
  return fail(fmt::format("the run needs more than {} segment reports or {} decisions; shorten it or lower maxSegments",
                          withCommas(limits::kSimulatedReports), withCommas(limits::kSimulatedEvents)));
}

class Runner {
 public:
  Runner(const Scenario& scenario, const Workload& workload)
      : scenario_(scenario),
        workload_(workload),
        policy_(measuringPolicy(scenario.policy)),
        controller_(onVirtualClock(scenario.graph), scenario.settings, 0),
        sampleSpanMs_(workload.durationMs / static_cast<std::int64_t>(std::max<std::size_t>(scenario.maxSamples, 1)) +
                      1),
        peaks_(scenario.graph.active().size()) {
    result_.durationMs = workload.durationMs;
    const auto count = static_cast<std::uint32_t>(peaks_.size());
    result_.totals = {.initialSegments = count, .fewestSegments = count, .mostSegments = count};
    measure(0);
    openLifetimes({active().begin(), active().end()}, 0);
    controller_.setConsumersShareBuckets(scenario.consumersShareBuckets);
  }

  Result<Simulation> run() && {
    auto step = scenario_.consumers.begin();
    std::int64_t nextReportMs = 0;
    std::int64_t segmentMs = 0;
    for (std::int64_t nowMs = 0; nowMs < workload_.durationMs;) {
      for (; step != scenario_.consumers.end() && step->timeMs <= nowMs; ++step) {
        consumers_ = step->consumers;
        controller_.setConsumers(consumers_, nowMs);
      }
      if (nowMs == nextReportMs) {
        nextReportMs += scenario_.settings.broker.reportIntervalMs;
        measure(nowMs);
        controller_.reportAll(truth_, nowMs);
        recordSample(nowMs);
      }
      if (controller_.nextDueMs() <= nowMs) {
        poll(nowMs);
      }
      if (work_ > limits::kSimulatedReports || result_.events.size() > limits::kSimulatedEvents) {
        return tooMuchWork();
      }
      const std::int64_t nextMs = std::min({nextReportMs, controller_.nextDueMs(), workload_.durationMs,
                                            step == scenario_.consumers.end() ? kNever : step->timeMs});
      segmentMs += (nextMs - nowMs) * std::ssize(truth_);
      result_.totals.overThresholdMs += hottest_ > 1 ? nextMs - nowMs : 0;
      nowMs = nextMs;
    }
    for (std::size_t index = 0; index < peaks_.size(); ++index) {
      lifetimeOf(active()[index].id).hottest = heatOf(peaks_[index]);
    }
    result_.totals.finalSegments = static_cast<std::uint32_t>(peaks_.size());
    result_.totals.segmentHours = static_cast<double>(segmentMs) / kHourMs;
    result_.traps = detail::findTraps(result_, scenario_, workload_, stale_);
    result_.finding = detail::findingOf(result_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::span<const segments::Range> active() const { return controller_.graph().active(); }
  [[nodiscard]] double heatOf(const Rates& rates) const { return autoscale::scoreOf(rates, policy_).ratio; }

  Lifetime& lifetimeOf(segments::SegmentId id) {
    return *std::ranges::lower_bound(result_.lifetimes, id, {}, [](const Lifetime& one) { return one.range.id; });
  }

  /// Takes the true load of the active segments.
  void measure(std::int64_t nowMs) {
    truth_.resize(active().size());
    workload_.sample(nowMs, active(), truth_);
    work_ += truth_.size() + kRoundOverhead;
    Rates highest{};
    Rates total{};
    for (std::size_t index = 0; index < truth_.size(); ++index) {
      const Rates rates = truth_[index];
      Rates& peak = peaks_[index];
#pragma GCC unroll 4  // So that the sums stay in registers.
      for (std::size_t metric = 0; metric < rates.size(); ++metric) {
        highest[metric] = std::max(highest[metric], rates[metric]);
        peak[metric] = std::max(peak[metric], rates[metric]);
        total[metric] += rates[metric];
      }
    }
    total_ = total;
    hottest_ = heatOf(highest);
    result_.totals.hottest = std::max(result_.totals.hottest, hottest_);
  }

  void recordSample(std::int64_t nowMs) {
    const Sample sample{nowMs, total_, hottest_, static_cast<std::uint32_t>(truth_.size()), consumers_};
    std::vector<Sample>& samples = result_.samples;
    if (samples.empty() || samples.back().timeMs / sampleSpanMs_ != nowMs / sampleSpanMs_) {
      samples.push_back(sample);
    } else if (sample.hottest > samples.back().hottest) {
      samples.back() = sample;
    }
  }

  void poll(std::int64_t nowMs) {
    // The policy is asked for just before the evaluator runs, which is the moment to see what it sees.
    autoscale::Snapshot seen;
    auto evaluation = controller_.poll(nowMs, [&] {
      seen = controller_.snapshot();
      return scenario_.policy;
    });
    if (!evaluation) {
      return;
    }
    work_ += 2 * (truth_.size() + kRoundOverhead);
    stale_.observe(*evaluation, seen, truth_, policy_);
    if (!evaluation->created.empty()) {
      followAction(*evaluation);
    }
    std::vector<Event>& events = result_.events;
    if (!events.empty() && idleForSameCause(events.back().evaluation.decision, evaluation->decision)) {
      ++events.back().evaluations;
      return;
    }
    if (!events.empty()) {
      events.back().untilMs = nowMs;
    }
    events.push_back({std::move(*evaluation), workload_.durationMs, 1, static_cast<std::uint32_t>(truth_.size())});
  }

  void closeLifetime(segments::SegmentId id, const Rates& peak, std::int64_t nowMs) {
    Lifetime& lifetime = lifetimeOf(id);
    lifetime.untilMs = nowMs;
    lifetime.sealed = true;
    lifetime.hottest = heatOf(peak);
  }

  void followAction(const autoscale::Evaluation& evaluation) {
    Totals& totals = result_.totals;
    const auto sealed = evaluation.decision.segments();
    const auto peakAt = [&](const segments::Range& range) {
      return peaks_.begin() + static_cast<std::ptrdiff_t>(routing::findSegment(active(), range.start));
    };
    if (evaluation.decision.action == autoscale::Action::Rebucket) {
      ++totals.rebuckets;
      for (const segments::SegmentId id : sealed) {
        closeLifetime(id, std::exchange(*peakAt(lifetimeOf(id).range), {}), evaluation.timeMs);
      }
    } else {
      ++(evaluation.decision.action == autoscale::Action::Split ? totals.splits : totals.merges);
      auto peak = peakAt(evaluation.created.front());
      for (const segments::SegmentId id : sealed) {
        closeLifetime(id, *peak, evaluation.timeMs);
        peak = peaks_.erase(peak);
      }
      peaks_.insert(peak, evaluation.created.size(), Rates{});
    }
    measure(evaluation.timeMs);
    openLifetimes(evaluation.created, evaluation.timeMs);
    totals.fewestSegments = std::min(totals.fewestSegments, static_cast<std::uint32_t>(truth_.size()));
    totals.mostSegments = std::max(totals.mostSegments, static_cast<std::uint32_t>(truth_.size()));
  }

  void openLifetimes(std::vector<segments::Range> ranges, std::int64_t nowMs) {
    std::ranges::sort(ranges, {}, &segments::Range::id);
    for (const segments::Range& range : ranges) {
      result_.lifetimes.push_back({.range = range,
                                   .fromMs = nowMs,
                                   .untilMs = workload_.durationMs,
                                   .firstLoad = heatOf(truth_[routing::findSegment(active(), range.start)])});
    }
  }

  const Scenario& scenario_;
  const Workload& workload_;
  policy::Policy policy_;
  autoscale::Controller controller_;
  std::int64_t sampleSpanMs_;
  std::vector<Rates> truth_;  ///< In the order of the active segments.
  std::vector<Rates> peaks_;  ///< Likewise.
  Rates total_{};
  double hottest_ = 0;
  std::uint32_t consumers_ = 0;
  std::uint64_t work_ = 0;
  detail::StaleReportWatch stale_;
  Simulation result_;
};

}  // namespace

Result<Scenario> scenarioFor(const config::RoutingFile& file, const config::Topic& topic) {
  return segments::requireScalable(topic).map([&](std::uint32_t count) {
    return Scenario{file.policyOf(topic), segments::Graph(count), autoscale::controllerSettings(file)};
  });
}

const Event* Simulation::eventAt(std::int64_t timeMs) const {
  const auto next =
      std::ranges::upper_bound(events, timeMs, {}, [](const Event& event) { return event.evaluation.timeMs; });
  return next == events.begin() ? nullptr : &*std::prev(next);
}

Result<Simulation> run(const Scenario& scenario, const Workload& workload) {
  if (workload.durationMs <= 0 || workload.durationMs > limits::kSimulatedDays * kDayMs) {
    return fail(fmt::format("a run must last more than 0s and at most {} days, and this one would last {}",
                            limits::kSimulatedDays, formatDuration(workload.durationMs)));
  }
  const auto rounds = static_cast<std::uint64_t>(workload.durationMs / scenario.settings.broker.reportIntervalMs);
  if (rounds * (scenario.graph.active().size() + kRoundOverhead) > limits::kSimulatedReports) {
    return tooMuchWork();
  }
  return Runner(scenario, workload).run();
}

}  // namespace keyroute::simulate
