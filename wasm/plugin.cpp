#include "wasm/plugin.hpp"

#include <algorithm>

#include "wasm/configuration.hpp"

namespace keyroute::filter {

Plugin::Plugin(Host& host, Counters& counters, const proxy::PluginConfig& config, std::string_view digest)
    : host_(host), counters_(counters), scope_(config.scope) {
  adopt(config.table);
  if (const auto& link = config.server) {
    reporter_.emplace(host, counters, *link);
    // After a reload, the other workers may already have a newer table than the configuration's.
    adopt(poller_.emplace(host, counters, *link, config.bodyRouting, digest).takeShared());
  }
  host.setTickPeriod(tickPeriodMs(config));
}

void Plugin::adopt(std::optional<routing::Table> table) {
  if (!table) {
    return;
  }
  if (counts_) {
    counts_->flush();
  }
  hasSegments_ = std::ranges::any_of(table->destinations(), &routing::Destination::scalable);
  counts_ = std::make_unique<MessageCounts>(counters_, *table);
  router_ = std::make_shared<proxy::Router>(std::move(*table), host_.randomBits(), scope_);
}

void Plugin::account(const proxy::Router& router, const proxy::Verdict& verdict) {
  // A request that began under an earlier table names that table's topics.
  std::optional<MessageCounts> earlier;
  MessageCounts& counts = &router == router_.get() ? *counts_ : earlier.emplace(counters_, router.table());
  for (const proxy::Tally& tally : verdict.tallies) {
    counts.add(tally);
  }
  if (earlier) {
    earlier->flush();
  }
  if (verdict.mixedBatch) {
    counters_.add("mixed_batches");
  }
  for (const proxy::Arrival& arrival : verdict.arrivals) {
    addLoad(arrival);
  }
}

void Plugin::addLoad(const proxy::Arrival& arrival) {
  if (reporter_) {
    reporter_->add(arrival);
  }
}

void Plugin::onTick(std::uint64_t nowMs) {
  counts_->flush();
  if (poller_) {
    adopt(poller_->takeShared());
    poller_->pollIfDue(nowMs);
  }
  // In shadow mode an idle report would pass for a quiet topic, and invite a merge.
  if (reporter_ && hasSegments_ && !router_->settings().shadow) {
    reporter_->reportIfDue(nowMs);
  } else if (reporter_) {
    reporter_->restart(nowMs);
  }
}

void Plugin::onCallResponse(std::uint32_t token, std::size_t bodySize) {
  if (poller_ && reporter_) {
    adopt(poller_->onResponse(token, bodySize));
    reporter_->onResponse(token);
    adopt(poller_->takeShared());
  }
}

}  // namespace keyroute::filter
