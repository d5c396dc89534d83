#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <keyroute/hosts/proxy/router.hpp>

#include "wasm/counters.hpp"
#include "wasm/load_reporter.hpp"
#include "wasm/table_poller.hpp"

namespace keyroute::filter {

/// One configuration of the filter in one worker: its table, its metrics, and its link to the server.
class Plugin {
 public:
  Plugin(Host& host, Counters& counters, const proxy::PluginConfig& config, std::string_view digest);

  /// The configuration's table may be older than the server's, so requests wait until the server has been asked.
  [[nodiscard]] bool ready() const { return !poller_ || poller_->settled() || router_->settings().shadow; }

  /// A request that outlasts its first callback keeps a copy, and so is decided by one table throughout.
  [[nodiscard]] const std::shared_ptr<proxy::Router>& router() const { return router_; }

  /// Counts a verdict of that router.
  void account(const proxy::Router& router, const proxy::Verdict& verdict);
  void addLoad(const proxy::Arrival& arrival);

  void onTick(std::uint64_t nowMs);
  void onCallResponse(std::uint32_t token, std::size_t bodySize);
  void flushCounts() { counts_->flush(); }

 private:
  void adopt(std::optional<routing::Table> table);

  Host& host_;
  Counters& counters_;
  proxy::Scope scope_;
  std::shared_ptr<proxy::Router> router_;
  std::unique_ptr<MessageCounts> counts_;
  bool hasSegments_ = false;
  std::optional<TablePoller> poller_;
  std::optional<LoadReporter> reporter_;
};

}  // namespace keyroute::filter
