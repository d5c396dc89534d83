#include "wasm/load_reporter.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace keyroute::filter {

LoadReporter::LoadReporter(Host& host, Counters& counters, const proxy::ServerLink& link)
    : counters_(counters),
      client_(host, counters, link, "load"),
      name_(fmt::format("{:016x}", host.randomBits())),
      sinceMs_(host.nowMs()) {}

void LoadReporter::add(const proxy::Arrival& arrival) {
  Traffic& traffic = traffic_[arrival.destination->declared->fullName][arrival.segment];
  traffic.messages += arrival.messages;
  traffic.bytes += arrival.bytes.value_or(0);
}

void LoadReporter::reportIfDue(std::uint64_t nowMs) {
  if (client_.busy() || nowMs < sinceMs_ + client_.link().reportMs) {
    return;
  }
  proxy::LoadReport report{name_, static_cast<std::uint32_t>(std::min<std::uint64_t>(nowMs - sinceMs_, 0xffffffff))};
  for (const auto& [topic, segments] : traffic_) {
    for (const auto& [segment, traffic] : segments) {
      report.segments.push_back({topic, segment, traffic.messages, traffic.bytes});
    }
  }
  restart(nowMs);
  client_.post(proxy::kLoadPath, proxy::writeLoadReport(report));
}

void LoadReporter::restart(std::uint64_t nowMs) {
  traffic_.clear();
  sinceMs_ = nowMs;
}

void LoadReporter::onResponse(std::uint32_t token) {
  const auto response = client_.receive(token, 0);
  if (!response) {
    return;
  }
  if (response->status.starts_with('2')) {
    counters_.add("load.reports");
    client_.noteSuccess();
  } else {
    client_.noteFailure(*response);
  }
}

}  // namespace keyroute::filter
