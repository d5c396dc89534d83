#include <keyroute/autoscale/evaluator.hpp>

#include <algorithm>
#include <tuple>

#include <keyroute/base/time.hpp>

namespace keyroute::autoscale {

namespace {

/// `ms < seconds * 1000`, for any number of seconds. Pulsar's multiplication overflows.
bool shorterThan(std::int64_t ms, std::int64_t seconds) { return ms < 0 || ms / kSecondMs < seconds; }

void holdBack(Pass& pass, Hold hold, std::int64_t observed, std::int64_t limit) {
  pass.hold = hold;
  pass.observed = observed;
  pass.limit = limit;
}

Pass busiestForConsumers(const Snapshot& snapshot) {
  const auto rank = [](const ActiveSegment& segment) {
    return std::tuple(segment.load ? -segment.load->rates[0] : 0.0, segment.range.id);
  };
  return {.reason = Reason::ConsumerCount,
          .segments = {std::ranges::min_element(snapshot.segments, {}, rank)->range.id},
          .value = static_cast<double>(snapshot.consumers),
          .bound = static_cast<double>(snapshot.segments.size())};
}

Pass hottestSegment(const policy::Policy& policy, const Snapshot& snapshot) {
  Pass pass;
  double highest = 1;
  for (const ActiveSegment& segment : snapshot.segments) {
    if (!segment.load) {
      continue;
    }
    const Score score = scoreOf(segment.load->rates, policy);
    const bool winsTie = score.ratio == highest && pass.reason == Reason::Hot && segment.range.id < pass.segments[0];
    if (score.ratio > highest || winsTie) {
      highest = score.ratio;
      pass = {.reason = Reason::Hot,
              .segments = {segment.range.id},
              .metric = score.metric,
              .value = segment.load->rates[score.metric],
              .bound = policy.splitThresholds[score.metric]};
    }
  }
  return pass;
}

Pass splitPass(const policy::Policy& policy, const Snapshot& snapshot) {
  const auto count = static_cast<std::int64_t>(snapshot.segments.size());
  Pass pass =
      count > 0 && snapshot.consumers > count ? busiestForConsumers(snapshot) : hottestSegment(policy, snapshot);
  if (pass.reason == Reason::None) {
    return pass;
  }
  if (count >= policy.maxSegments) {
    holdBack(pass, Hold::MaxSegments, count, policy.maxSegments);
  } else if (snapshot.msSinceSplit && shorterThan(*snapshot.msSinceSplit, policy.splitCooldownSeconds)) {
    holdBack(pass, Hold::SplitCooldown, *snapshot.msSinceSplit, policy.splitCooldownSeconds);
  }
  return pass;
}

/// For two neighbours of which neither is known to be warm.
Pass judgePair(const policy::Policy& policy, const ActiveSegment& lower, const ActiveSegment& upper) {
  Pass pass{.reason = Reason::Cold, .segments = {lower.range.id, upper.range.id}};
  if (!lower.load || !upper.load) {
    pass.hold = Hold::NoLoadRecord;
    return pass;
  }
  pass.value = lower.load->rates[0] + upper.load->rates[0];
  const std::uint32_t depth = std::max(lower.mergeDepth, upper.mergeDepth);
  const std::int64_t ageMs = std::min(lower.load->ageMs, upper.load->ageMs);
  if (depth >= policy.maxDagDepth) {
    holdBack(pass, Hold::MergeDepth, depth, policy.maxDagDepth);
  } else if (shorterThan(ageMs, policy.mergeWindowSeconds)) {
    holdBack(pass, Hold::MergeWindow, ageMs, policy.mergeWindowSeconds);
  }
  return pass;
}

/// Messages and bytes are added unweighted, as Pulsar adds them.
double plainSum(const ActiveSegment& segment) {
  const Rates rates = segment.load.value_or(Load{}).rates;
  return rates[0] + rates[1] + rates[2] + rates[3];
}

/// The pair to merge, or failing that the one nearest to merging.
Pass coldestPair(const policy::Policy& policy, const Snapshot& snapshot) {
  const auto mayBeCold = [&](const ActiveSegment& segment) {
    return !segment.load || isCold(segment.load->rates, policy);
  };
  Pass best;
  std::tuple<Hold, double> bestRank;
  for (std::size_t index = 1; index < snapshot.segments.size(); ++index) {
    const ActiveSegment& lower = snapshot.segments[index - 1];
    const ActiveSegment& upper = snapshot.segments[index];
    if (!mayBeCold(lower) || !mayBeCold(upper) || lower.range.end + 1 != upper.range.start) {
      continue;
    }
    const Pass pass = judgePair(policy, lower, upper);
    static_assert(Hold::None < Hold::MergeWindow && Hold::MergeWindow < Hold::MergeDepth &&
                  Hold::MergeDepth < Hold::NoLoadRecord);
    const std::tuple rank(pass.hold, plainSum(lower) + plainSum(upper));
    if (best.reason == Reason::None || rank < bestRank) {
      best = pass;
      bestRank = rank;
    }
  }
  return best;
}

Pass mergePass(const policy::Policy& policy, const Snapshot& snapshot) {
  const auto count = static_cast<std::int64_t>(snapshot.segments.size());
  if (count <= policy.minSegments) {
    return {.hold = Hold::MinSegments, .observed = count, .limit = policy.minSegments};
  }
  Pass pass = coldestPair(policy, snapshot);
  const bool onlyWaits = pass.reason == Reason::Cold && pass.hold == Hold::None;
  if (onlyWaits && snapshot.msSinceMerge && shorterThan(*snapshot.msSinceMerge, policy.mergeCooldownSeconds)) {
    holdBack(pass, Hold::MergeCooldown, *snapshot.msSinceMerge, policy.mergeCooldownSeconds);
  }
  return pass;
}

bool goesAhead(const Pass& pass) { return pass.reason != Reason::None && pass.hold == Hold::None; }

}  // namespace

Decision evaluate(const policy::Policy& policy, const Snapshot& snapshot) {
  if (!policy.enabled) {
    return {.split = {.hold = Hold::Disabled}, .merge = {.hold = Hold::Disabled}};
  }
  const Pass split = splitPass(policy, snapshot);
  if (goesAhead(split)) {
    return {.action = Action::Split, .split = split};
  }
  const Pass merge = mergePass(policy, snapshot);
  return {.action = goesAhead(merge) ? Action::Merge : Action::None, .split = split, .merge = merge};
}

Decision evaluate(const policy::Resolution& resolution, const Snapshot& snapshot) {
  if (!resolution.valid()) {
    return {.split = {.hold = Hold::InvalidPolicy}, .merge = {.hold = Hold::InvalidPolicy}};
  }
  return evaluate(resolution.policy(), snapshot);
}

std::span<const SegmentId> Decision::segments() const {
  if (action == Action::None) {
    return {};
  }
  return action == Action::Split ? std::span(split.segments).first(1) : std::span(merge.segments).first(2);
}

std::string_view Decision::reason() const {
  if (action == Action::Split) {
    return split.reason == Reason::Hot ? policy::kMetricNames[split.metric] : "consumer-count";
  }
  return action == Action::Merge ? "cold" : "";
}

}  // namespace keyroute::autoscale
