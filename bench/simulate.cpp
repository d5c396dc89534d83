// Thirty days of a 64-segment topic at 10-second reports, beside a bare loop over as many samples.
//
// The load is a daily wave with 10% noise. The topic is first held at 64 segments, and then splits and merges between
// 64 and 128, with a day's retention. No other program does this job, so the peer is the floor: a loop that only draws
// the samples of 64 segments and applies the change threshold to them. Both run under each set of rules, and under
// Pulsar 5.0's a hundred consumers join. The last line is the run that the playground repeats while a slider is
// dragged. One thread, in processor time; the best of five alternating rounds counts.

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include <keyroute/autoscale/simulate/simulation.hpp>

namespace {

using namespace keyroute;

template <typename Work>
void keepBest(double& bestSeconds, Work work) {
  const std::clock_t start = std::clock();
  work();
  bestSeconds = std::min(bestSeconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

std::uint64_t bareLoop(const simulate::Scenario& scenario, const simulate::Workload& workload) {
  const auto ranges = scenario.graph.active();
  const policy::BrokerSettings& broker = scenario.settings.broker;
  std::vector<simulate::Rates> samples(ranges.size());
  std::vector<simulate::Rates> written(ranges.size());
  std::uint64_t writes = 0;
  for (std::int64_t timeMs = 0; timeMs < workload.durationMs; timeMs += broker.reportIntervalMs) {
    workload.sample(timeMs, ranges, samples);
    for (std::size_t index = 0; index < ranges.size(); ++index) {
      if (autoscale::changedMaterially(written[index], samples[index], broker.reportChangeThreshold)) {
        written[index] = samples[index];
        ++writes;
      }
    }
  }
  return writes;
}

simulate::Scenario upTo(std::int64_t maxSegments, policy::Rules rules) {
  policy::Override layer;
  layer.set(policy::Field::MinSegments, std::int64_t{64});
  layer.set(policy::Field::MaxSegments, maxSegments);
  return {policy::resolve(layer),
          segments::Graph(64),
          {.broker = {.rules = rules}, .retentionMs = kDayMs},
          {{0, rules == policy::Rules::Pulsar5 ? 100U : 0U}}};
}

void measure(policy::Rules rules) {
  const simulate::Scenario held = upTo(64, rules);
  const simulate::Scenario scaling = upTo(128, rules);
  const simulate::Shape wave{simulate::ShapeKind::Daily, 30 * kDayMs, 30'000, 900'000};
  const simulate::Workload month = simulate::shapeWorkload(wave, {.noise = 0.1}).value();

  const simulate::Scenario small{policy::resolve({}), segments::Graph(4), {.broker = {.rules = rules}}};
  const simulate::Workload twoDays =
      simulate::shapeWorkload(simulate::shapeFor(simulate::ShapeKind::Daily, small.policy.policy())).value();

  simulate::Totals totals;
  std::uint64_t writes = 0;
  double ours = 1e9;
  double busy = 1e9;
  double bare = 1e9;
  double dragged = 1e9;
  for (int round = 0; round < 5; ++round) {
    keepBest(ours, [&] { static_cast<void>(simulate::run(held, month).value()); });
    keepBest(busy, [&] { totals = simulate::run(scaling, month).value().totals; });
    keepBest(bare, [&] { writes = bareLoop(held, month); });
    keepBest(dragged, [&] { static_cast<void>(simulate::run(small, twoDays).value()); });
  }
  fmt::print("{}: 30 days, 64 segments\n", policy::rulesName(rules));
  fmt::print("  keyroute simulate  {:6.3f} s  (target: under 1 s)\n", ours);
  fmt::print("  bare report loop   {:6.3f} s  ({} records written; keyroute takes {:.1f} times as long)\n", bare,
             writes, ours / bare);
  fmt::print("30 days, {} to {} segments, {} splits, {} merges, {} rebucketings: {:.3f} s\n", totals.fewestSegments,
             totals.mostSegments, totals.splits, totals.merges, totals.rebuckets, busy);
  fmt::print("2 days from 4 segments: {:.1f} ms\n", dragged * 1000);
}

}  // namespace

int main() {
  measure(policy::Rules::Pip483);
  measure(policy::Rules::Pulsar5);
}
