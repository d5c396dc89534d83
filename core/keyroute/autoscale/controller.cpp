#include <keyroute/autoscale/controller.hpp>

#include <algorithm>
#include <utility>

#include <keyroute/base/ranges.hpp>

namespace keyroute::autoscale {
namespace {

constexpr std::int64_t kPruneIntervalMs = kMinuteMs;

/// The first time after `nowMs` on a fixed-rate schedule that was due at `dueMs`. Missed turns are not made up.
std::int64_t nextTurn(std::int64_t dueMs, std::int64_t intervalMs, std::int64_t nowMs) {
  return after(nowMs - (nowMs - dueMs) % intervalMs, intervalMs);
}

}  // namespace

ControllerSettings controllerSettings(const config::RoutingFile& file) {
  return {.broker = file.broker, .idLimit = file.layout.partition().maximum};
}

Controller::Controller(segments::Graph graph, ControllerSettings settings, std::int64_t nowMs)
    : graph_(std::move(graph)),
      settings_(settings),
      tracked_(graph_.active().size()),
      nowMs_(nowMs),
      nextPruneMs_(after(nowMs, kPruneIntervalMs)) {
  readHistory();
  scheduleFirstTick();
}

void Controller::reportAll(std::span<const Rates> rates, std::int64_t nowMs) {
  nowMs_ = nowMs;
  for (std::size_t index = 0; index < std::min(rates.size(), tracked_.size()); ++index) {
    Tracked& segment = tracked_[index];
    if ((!segment.writtenAtMs ||
         changedMaterially(segment.written, rates[index], settings_.broker.reportChangeThreshold)) &&
        std::ranges::all_of(rates[index], [](double rate) { return rate >= 0 && std::isfinite(rate); })) {
      segment.written = rates[index];
      segment.writtenAtMs = nowMs;
    }
  }
}

void Controller::setConsumers(std::uint32_t consumers, std::int64_t nowMs) {
  nowMs_ = nowMs;
  consumerJoined_ = consumerJoined_ || consumers > consumers_;
  consumers_ = consumers;
}

std::int64_t Controller::nextDueMs() const {
  const std::int64_t followUpMs = followUpsMs_.empty() ? kNever : std::ranges::min(followUpsMs_);
  return std::min(
      {consumerJoined_ ? nowMs_ : nextTickMs_, followUpMs, settings_.retentionMs < 0 ? kNever : nextPruneMs_});
}

std::optional<Evaluation> Controller::poll(std::int64_t nowMs, const PolicySource& policy) {
  nowMs_ = nowMs;
  pruneIfDue();
  const auto trigger = takeTrigger();
  if (!trigger) {
    return std::nullopt;
  }
  const policy::Resolution resolution = policy();
  Evaluation evaluation{.timeMs = nowMs, .trigger = *trigger, .decision = evaluate(resolution, snapshot())};
  if (!resolution.valid()) {
    evaluation.policyProblem = resolution.explain(resolution.violations.front());
  } else if (evaluation.decision.action != Action::None) {
    carryOut(evaluation, resolution.policy());
  }
  return evaluation;
}

segments::Created Controller::split(SegmentId id, std::int64_t nowMs) {
  nowMs_ = nowMs;
  auto created = graph_.split(id, nowMs, settings_.idLimit);
  if (created) {
    const auto parent = trackedAt(created->front().start);
    const Tracked child{.merges = std::move(parent->merges)};
    *parent = child;
    tracked_.insert(parent, child);
    lastSplitMs_ = nowMs;
  }
  return created;
}

segments::Created Controller::merge(SegmentId first, SegmentId second, std::int64_t nowMs) {
  nowMs_ = nowMs;
  auto created = graph_.merge(first, second, nowMs, settings_.idLimit);
  if (created) {
    const auto lower = trackedAt(created->front().start);
    Tracked child;
    std::ranges::set_union(lower[0].merges, lower[1].merges, std::back_inserter(child.merges));
    child.merges.push_back(created->front().id);
    *tracked_.erase(lower) = std::move(child);
    lastMergeMs_ = nowMs;
  }
  return created;
}

segments::Created Controller::rebucket(SegmentId id, std::int64_t entryBuckets, std::int64_t nowMs) {
  nowMs_ = nowMs;
  auto created = graph_.rebucket(id, entryBuckets, nowMs, settings_.idLimit);
  if (created) {
    trackedAt(created->front().start)->writtenAtMs.reset();
    lastRebucketMs_ = nowMs;
  }
  return created;
}

void Controller::adopt(segments::Graph graph, std::int64_t nowMs) {
  nowMs_ = nowMs;
  tracked_ = collect(graph.active(), [this](const segments::Range& range) {
    const auto position = graph_.positionOf(range.id);
    return position && graph_.active()[*position] == range ? tracked_[*position] : Tracked{};
  });
  graph_ = std::move(graph);
  readHistory();
}

void Controller::configure(const ControllerSettings& settings, std::int64_t nowMs) {
  nowMs_ = nowMs;
  const bool newInterval = settings.broker.tickMs != settings_.broker.tickMs;
  settings_ = settings;
  graph_.adoptBuckets(settings_.broker);
  if (newInterval) {
    scheduleFirstTick();
  }
}

Snapshot Controller::snapshot() const {
  const auto since = [this](std::optional<std::int64_t> thenMs) {
    return thenMs ? std::optional(nowMs_ - *thenMs) : std::nullopt;
  };
  Snapshot snapshot{.consumers = consumers_,
                    .msSinceSplit = since(lastSplitMs_),
                    .msSinceMerge = since(lastMergeMs_),
                    .rules = settings_.broker.rules,
                    .consumersShareBuckets = consumersShareBuckets_,
                    .maxEntryBuckets = settings_.broker.maxEntryBuckets,
                    .msSinceRebucket = since(lastRebucketMs_)};
  // Filled in place: a long simulation takes millions, and copying what was just written stalls the processor.
  snapshot.segments.resize(tracked_.size());
  for (std::size_t index = 0; index < tracked_.size(); ++index) {
    const auto& [written, writtenAtMs, merges] = tracked_[index];
    auto& [range, mergeDepth, load] = snapshot.segments[index];
    range = graph_.active()[index];
    mergeDepth = static_cast<std::uint32_t>(merges.size());
    if (writtenAtMs) {
      load.emplace(Load{written, nowMs_ - *writtenAtMs});
    }
  }
  return snapshot;
}

std::vector<Controller::Tracked>::iterator Controller::trackedAt(std::uint16_t hash) {
  return tracked_.begin() + static_cast<std::ptrdiff_t>(routing::findSegment(graph_.active(), hash));
}

void Controller::readHistory() {
  graph_.adoptBuckets(settings_.broker);
  for (std::size_t index = 0; index < tracked_.size(); ++index) {
    tracked_[index].merges = graph_.mergesBehind(graph_.active()[index].id);
  }
  for (const auto& [id, segment] : graph_.all()) {
    if (!segment.parentIds.empty() && segment.createdAtMs >= 0) {
      const segments::Segment* parent = graph_.find(segment.parentIds.front());
      const bool sameRange =
          parent != nullptr && parent->range.start == segment.range.start && parent->range.end == segment.range.end;
      std::optional<std::int64_t>& ofOneParent = sameRange ? lastRebucketMs_ : lastSplitMs_;
      std::optional<std::int64_t>& lastMs = segment.fromMerge() ? lastMergeMs_ : ofOneParent;
      lastMs = std::max(lastMs, std::optional(std::min(segment.createdAtMs, nowMs_)));
    }
  }
}

void Controller::scheduleFirstTick() {
  nextTickMs_ = settings_.broker.tickMs > 0 ? after(nowMs_, settings_.broker.tickMs) : kNever;
}

void Controller::pruneIfDue() {
  if (nowMs_ < nextPruneMs_) {
    return;
  }
  nextPruneMs_ = nextTurn(nextPruneMs_, kPruneIntervalMs, nowMs_);
  if (graph_.prune(nowMs_, settings_.retentionMs) == 0) {
    return;
  }
  // History expires oldest first, so the merges that no longer count are at the front.
  const auto stillCounts = [this](SegmentId id) {
    const segments::Segment* segment = graph_.find(id);
    return segment != nullptr && segment->fromMerge();
  };
  for (Tracked& segment : tracked_) {
    segment.merges.erase(segment.merges.begin(), std::ranges::find_if(segment.merges, stillCounts));
  }
}

std::optional<Trigger> Controller::takeTrigger() {
  std::optional<Trigger> trigger;
  if (nextTickMs_ != kNever && nowMs_ >= nextTickMs_) {
    nextTickMs_ = nextTurn(nextTickMs_, settings_.broker.tickMs, nowMs_);
    trigger = Trigger::Tick;
  }
  if (std::erase_if(followUpsMs_, [this](std::int64_t dueMs) { return dueMs <= nowMs_; }) > 0) {
    trigger = Trigger::FollowUp;
  }
  return std::exchange(consumerJoined_, false) ? Trigger::Consumer : trigger;
}

segments::Created Controller::rebucketAll(const Decision& decision) {
  if (graph_.nextSegmentId() + decision.rebucketed.size() > settings_.idLimit) {
    return tl::unexpected(segments::Refusal{segments::Refusal::Kind::IdLimit});
  }
  // Pulsar goes by id, which decides the successors' ids.
  std::vector<SegmentId> ids = decision.rebucketed;
  std::ranges::sort(ids);
  std::vector<segments::Range> successors;
  for (const SegmentId id : ids) {
    if (const auto created = rebucket(id, decision.entryBuckets, nowMs_)) {
      successors.push_back(created->front());
    }
  }
  std::ranges::sort(successors, {}, &segments::Range::start);
  return successors;
}

void Controller::carryOut(Evaluation& evaluation, const policy::Policy& policy) {
  Decision& decision = evaluation.decision;
  const bool splits = decision.action == Action::Split;
  const bool merges = decision.action == Action::Merge;
  Pass& pass = splits ? decision.split : merges ? decision.merge : decision.rebucket;
  segments::Created created = splits   ? split(pass.segments[0], nowMs_)
                              : merges ? merge(pass.segments[0], pass.segments[1], nowMs_)
                                       : rebucketAll(decision);
  if (!created) {
    decision.action = Action::None;
    pass.hold = created.error().kind == segments::Refusal::Kind::IdLimit ? Hold::IdLimit : Hold::SingleValue;
    pass.limit = static_cast<std::int64_t>(settings_.idLimit);
    return;
  }
  evaluation.created = std::move(*created);
  if (!merges) {
    followUpsMs_.push_back(
        after(after(nowMs_, toMs(splits ? policy.splitCooldownSeconds : policy.rebucketCooldownSeconds)), 1));
  }
}

}  // namespace keyroute::autoscale
