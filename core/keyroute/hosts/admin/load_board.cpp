#include <keyroute/hosts/admin/load_board.hpp>

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/time.hpp>

namespace keyroute::admin {
namespace {

constexpr std::int64_t kMissedReports = 3;
constexpr std::int64_t kShortestSilenceMs = 2 * kSecondMs;
constexpr std::int64_t kLongestSilenceMs = kHourMs;
/// Small enough that no sum of reports overflows.
constexpr double kHighestRate = 1e18;

void addRates(autoscale::Rates& sum, const autoscale::Rates& rates) {
  std::ranges::transform(sum, rates, sum.begin(), std::plus());
}

/// Gives the number of entries added.
std::size_t addSegments(SegmentRates& sum, const SegmentRates& segments) {
  for (const auto& [segment, rates] : segments) {
    addRates(sum[segment], rates);
  }
  return segments.size();
}

TopicRates perSecond(TopicRates counts, std::int64_t spanMs) {
  for (auto& [topic, segments] : counts) {
    for (auto& [segment, values] : segments) {
      for (double& value : values) {
        value = value * kSecondMs / static_cast<double>(spanMs);
      }
    }
  }
  return counts;
}

void readSegmentRates(json::Reader& reader, json::Node node, SegmentRates& segments) {
  const auto& names = policy::kMetricNames;
  reader.element(node, {"segment", names[0], names[1], names[2], names[3]});
  const auto id = reader.integer(reader.required(node, "segment"), 0, segments::kNoIdLimit);
  autoscale::Rates rates{};
  for (std::size_t metric = 0; metric < policy::kMetricCount; ++metric) {
    rates[metric] = reader.number(node[names[metric]]).value_or(0);
    if (rates[metric] < 0 || rates[metric] > kHighestRate) {
      reader.error(node[names[metric]], "out-of-range", "a rate is a number from 0 to 1e18");
    }
  }
  if (id && !segments.emplace(*id, rates).second) {
    reader.error(node["segment"], "duplicate-id", fmt::format("segment {} is listed twice", *id));
  }
}

}  // namespace

RateReport readRateReport(json::Reader& reader, json::Node root) {
  RateReport report;
  reader.element(root, {"reporter", "validForSeconds", "consumers", "consumersShareBuckets", "segments"});
  report.reporter = reader.string(root["reporter"]).value_or(report.reporter);
  if (report.reporter.size() > limits::kNameBytes) {
    reader.error(root["reporter"], "invalid-name",
                 fmt::format("a reporter's name takes at most {} bytes", limits::kNameBytes));
  }
  if (const auto seconds = reader.integer(root["validForSeconds"], 1, kLongestSilenceMs / kSecondMs)) {
    report.validForMs = toMs(*seconds);
  }
  report.consumers = reader.count(root["consumers"], 0, INT32_MAX).value_or(0);
  report.consumersShareBuckets = reader.boolean(root["consumersShareBuckets"]).value_or(true);
  if (reader.array(root["segments"])) {
    SegmentRates& segments = report.segments.emplace();
    for (const json::Node node : root["segments"]) {
      readSegmentRates(reader, node, segments);
    }
  }
  return report;
}

autoscale::Rates Sample::ratesOf(std::string_view topic, segments::SegmentId segment) const {
  const SegmentRates* const reported = findIn(topics, topic);
  const autoscale::Rates* const rates = reported != nullptr ? findIn(*reported, segment) : nullptr;
  return rates != nullptr ? *rates : autoscale::Rates{};
}

Result<void> LoadBoard::reserve(bool isNewReporter, std::size_t entries) {
  if (isNewReporter && reporters_ >= limits::kLoadReporters) {
    return fail(fmt::format("The server already has its limit of {} reporters", withCommas(limits::kLoadReporters)));
  }
  if (entries_ + entries > limits::kLoadEntries) {
    return fail(
        fmt::format("The server already holds its limit of {} reported segments", withCommas(limits::kLoadEntries)));
  }
  reporters_ += isNewReporter ? 1 : 0;
  return {};
}

Result<void> LoadBoard::add(const proxy::LoadReport& report, std::int64_t nowMs) {
  KEYROUTE_RETURN_IF_ERROR(reserve(!filters_.contains(report.reporter), report.segments.size()));
  Filter& filter = filters_[report.reporter];
  filter.intervalMs = report.intervalMs;
  filter.expiresAtMs = nowMs + std::clamp(kMissedReports * filter.intervalMs, kShortestSilenceMs, kLongestSilenceMs);
  filter.countedMs += filter.intervalMs;
  for (const proxy::SegmentLoad& load : report.segments) {
    const auto [counts, isNew] = filter.counts[load.topic].try_emplace(load.segment);
    addRates(counts->second, {static_cast<double>(load.messages), static_cast<double>(load.bytes), 0, 0});
    entries_ += isNew ? 1 : 0;
  }
  return {};
}

Result<void> LoadBoard::add(const std::string& topic, RateReport report, std::int64_t nowMs) {
  auto& reports = standing_[topic];
  const std::size_t entries = report.segments ? report.segments->size() : 0;
  KEYROUTE_RETURN_IF_ERROR(reserve(!reports.contains(report.reporter), entries));
  Standing& standing = reports[report.reporter];
  entries_ += entries;
  entries_ -= standing.report.segments ? standing.report.segments->size() : 0;
  standing.expiresAtMs = nowMs + report.validForMs;
  standing.report = std::move(report);
  return {};
}

void LoadBoard::sampleFilters(std::int64_t nowMs, Sample& sample) {
  std::set<std::string> watched;
  for (auto& [name, filter] : filters_) {
    if (filter.countedMs > 0) {
      // A steady reporter covers the window to within one interval. One that started or stopped inside the window is
      // averaged over all of it, so that a restarted Envoy is not counted twice.
      const std::int64_t spanMs = std::max(filter.countedMs, nowMs - sampledAtMs_ - filter.intervalMs);
      for (const auto& [topic, segments] : filter.rates) {
        filter.counts.try_emplace(topic);
      }
      filter.rates = perSecond(std::exchange(filter.counts, {}), spanMs);
      filter.countedMs = 0;
    } else if (filter.expiresAtMs <= nowMs) {
      continue;
    }
    for (const auto& [topic, segments] : filter.rates) {
      entries_ += addSegments(sample.topics[topic], segments);
      if (filter.expiresAtMs > nowMs) {
        watched.insert(topic);
      }
    }
  }
  std::erase_if(filters_, [nowMs](const auto& entry) { return entry.second.expiresAtMs <= nowMs; });
  // The tail of a reporter that stopped says nothing of the load now.
  std::erase_if(sample.topics, [&](const auto& entry) { return !watched.contains(entry.first); });
  sample.filters = filters_.size();
  reporters_ += filters_.size();
}

void LoadBoard::sampleStanding(std::int64_t nowMs, Sample& sample) {
  for (auto& [topic, reports] : standing_) {
    std::erase_if(reports, [nowMs](const auto& entry) { return entry.second.expiresAtMs <= nowMs; });
    for (const auto& [name, standing] : reports) {
      if (standing.report.segments) {
        entries_ += addSegments(sample.topics[topic], *standing.report.segments);
      }
    }
    reporters_ += reports.size();
  }
  std::erase_if(standing_, [](const auto& entry) { return entry.second.empty(); });
}

Sample LoadBoard::sample(std::int64_t nowMs) {
  Sample sample;
  reporters_ = 0;
  entries_ = 0;
  sampleFilters(nowMs, sample);
  sampleStanding(nowMs, sample);
  sampledAtMs_ = nowMs;
  return sample;
}

std::pair<std::uint32_t, bool> LoadBoard::largestSubscription(std::string_view topic, std::int64_t nowMs) const {
  std::pair<std::uint32_t, bool> largest(0, true);
  if (const auto reports = standing_.find(topic); reports != standing_.end()) {
    for (const auto& [name, standing] : reports->second) {
      if (standing.expiresAtMs > nowMs) {
        largest = std::max(largest, std::pair(standing.report.consumers, standing.report.consumersShareBuckets));
      }
    }
  }
  return largest;
}

}  // namespace keyroute::admin
