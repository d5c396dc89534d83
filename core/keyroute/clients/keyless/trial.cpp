#include <keyroute/clients/keyless/trial.hpp>

#include <algorithm>
#include <limits>
#include <utility>

#include <keyroute/clients/keyless/detail/producer.hpp>

namespace keyroute::keyless {

using detail::fromMs;
using detail::Microseconds;

/// Three kinds of event move time on. At one moment, outages start or end first, then batches leave, then a record
/// arrives.
class Trial::Run {
 public:
  static constexpr Microseconds kNever = std::numeric_limits<Microseconds>::max();

  Run(const Strategy& strategy, const Scenario& scenario, std::optional<generate::KeyGenerator> keys)
      : strategy_(&strategy),
        scenario_(scenario),
        keys_(std::move(keys)),
        keyedRandom_(~scenario.seed),  // Apart from the producer's, so that every strategy gets the same records.
        accumulator_(scenario),
        producer_(strategy, scenario) {
    for (const Outage& outage : scenario.outages) {
      changes_.emplace_back(fromMs(outage.fromMs), outage.partition);
      if (outage.untilMs) {
        changes_.emplace_back(fromMs(*outage.untilMs), outage.partition);
      }
    }
    std::ranges::sort(changes_, std::greater());
  }

  [[nodiscard]] Microseconds nextEvent() const { return std::min({nextChange(), nextSend(), nextRecord()}); }
  [[nodiscard]] bool finished() const { return nextEvent() == kNever; }

  /// Returns the partition if the event was a record's arrival.
  std::optional<std::uint32_t> runEvent() {
    now_ = nextEvent();
    if (now_ == nextChange()) {
      applyChange();
    } else if (now_ == nextSend()) {
      acknowledgedAt_ = accumulator_.send();
    } else {
      return placeRecord();
    }
    return std::nullopt;
  }

 private:
  friend class Trial;

  [[nodiscard]] Microseconds nextSend() const { return accumulator_.nextSend().value_or(kNever); }

  /// An outage that comes once everything is sent is no part of the run.
  [[nodiscard]] Microseconds nextChange() const {
    if (changes_.empty()) {
      return kNever;
    }
    const auto waits = [](const PartitionState& state) { return state.waitingRecords > 0; };
    const bool running =
        placed_ < scenario_.records || nextSend() != kNever || std::ranges::any_of(accumulator_.states(), waits);
    return running ? changes_.back().first : kNever;
  }

  [[nodiscard]] Microseconds nextRecord() const {
    if (placed_ == scenario_.records) {
      return kNever;
    }
    const Microseconds onSchedule = Microseconds{placed_} * 1'000'000 / scenario_.recordsPerSecond;
    return scenario_.waitForAck ? std::max(onSchedule, acknowledgedAt_) : onSchedule;
  }

  void applyChange() {
    const std::uint32_t partition = changes_.back().second;
    changes_.pop_back();
    const bool available = std::ranges::none_of(scenario_.outages, [&](const Outage& outage) {
      return outage.partition == partition && fromMs(outage.fromMs) <= now_ &&
             (!outage.untilMs || now_ < fromMs(*outage.untilMs));
    });
    producer_.setAvailable(partition, available);
    accumulator_.setAvailable(partition, available, now_);
  }

  std::uint32_t placeRecord() {
    detail::Record record{.time = now_};
    if (keys_ && keyedRandom_.unit() < scenario_.keyedShare) {
      record.key = keys_->next();
    }
    ++placed_;
    acknowledgedAt_ = kNever;
    return producer_.send(record, accumulator_);
  }

  const Strategy* strategy_;
  Scenario scenario_;
  std::optional<generate::KeyGenerator> keys_;
  Random keyedRandom_;
  detail::Accumulator accumulator_;
  detail::Producer producer_;
  std::vector<std::pair<Microseconds, std::uint32_t>> changes_;  ///< When which partition may change, the next last.
  Microseconds now_ = 0;
  Microseconds acknowledgedAt_ = 0;  ///< Of the latest record, when records are sent one at a time.
  std::uint32_t placed_ = 0;
};

Result<Trial> Trial::create(const Strategy& strategy, const Scenario& scenario) {
  if (const Result<void> valid = validate(scenario); !valid) {
    return fail(valid.error().message);
  }
  std::optional<generate::KeyGenerator> keys;
  if (scenario.keys) {
    Result<generate::KeyGenerator> generator = generate::KeyGenerator::create(*scenario.keys);
    if (!generator) {
      return fail(generator.error().message);
    }
    keys = std::move(*generator);
  }
  return Trial(std::make_unique<Run>(strategy, scenario, std::move(keys)));
}

Trial::Trial(std::unique_ptr<Run> run) : run_(std::move(run)) {}
Trial::Trial(Trial&& other) noexcept = default;
Trial& Trial::operator=(Trial&& other) noexcept = default;
Trial::~Trial() = default;

std::optional<std::uint32_t> Trial::step() {
  while (run_->placed_ < run_->scenario_.records && !run_->finished()) {
    if (const std::optional<std::uint32_t> partition = run_->runEvent()) {
      return partition;
    }
  }
  return std::nullopt;
}

void Trial::finish() {
  while (!run_->finished()) {
    run_->runEvent();
  }
}

Summary Trial::summary() const {
  const std::span<const PartitionState> states = run_->accumulator_.states();
  Summary summary{.strategy = run_->strategy_, .partitions = {states.begin(), states.end()}, .records = run_->placed_};
  std::uint64_t sentRecords = 0;
  std::uint64_t sentBytes = 0;
  for (const PartitionState& state : states) {
    summary.strandedRecords += state.available ? 0 : state.waitingRecords;
    summary.idlePartitions += state.available && state.records == 0 ? 1 : 0;
    summary.batches += state.sentBatches;
    sentRecords += state.records - state.waitingRecords;
    sentBytes += state.sentBytes;
  }
  const auto ratio = [](auto amount, std::uint64_t count) {
    return count == 0 ? 0 : static_cast<double>(amount) / static_cast<double>(count);
  };
  const auto busiest = std::ranges::max_element(states, {}, &PartitionState::records);
  summary.busiestPartition = static_cast<std::uint32_t>(busiest - states.begin());
  summary.skew = ratio(busiest->records * states.size(), summary.records);
  summary.recordsPerBatch = ratio(sentRecords, summary.batches);
  summary.bytesPerBatch = ratio(sentBytes, summary.batches);
  summary.meanDelayMs = ratio(run_->accumulator_.totalDelay() / 1000, sentRecords);
  summary.longestDelayMs = ratio(run_->accumulator_.longestDelay(), 1000);
  return summary;
}

}  // namespace keyroute::keyless
