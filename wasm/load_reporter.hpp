#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include <keyroute/hosts/proxy/verdict.hpp>

#include "wasm/server_client.hpp"

namespace keyroute::filter {

/// Counts what one worker sends into each segment, and tells the server, which sums the workers.
class LoadReporter {
 public:
  LoadReporter(Host& host, Counters& counters, const proxy::ServerLink& link);

  void add(const proxy::Arrival& arrival);
  /// A report that fails is not sent again: the next one has fresher rates.
  void reportIfDue(std::uint64_t nowMs);
  /// Begins a new interval without reporting the last.
  void restart(std::uint64_t nowMs);
  void onResponse(std::uint32_t token);

 private:
  struct Traffic {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
  };

  Counters& counters_;
  ServerClient client_;
  std::string name_;
  std::uint64_t sinceMs_;
  /// By topic name, which outlives a change of table, and then by segment.
  std::map<std::string, std::map<std::uint64_t, Traffic>, std::less<>> traffic_;
};

}  // namespace keyroute::filter
