#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <keyroute/base/random.hpp>
#include <keyroute/clients/keyless/strategies.hpp>
#include <keyroute/hosts/proxy/detail/produce.hpp>
#include <keyroute/hosts/proxy/scope.hpp>
#include <keyroute/hosts/proxy/verdict.hpp>

namespace keyroute::proxy {

/// Decides HTTP requests by one table. It holds the keyless strategies' state, so each thread needs its own.
class Router {
 public:
  Router(routing::Table table, std::uint64_t seed, Scope scope = {});

  /// In shadow mode a verdict holds only tallies and the explanation. It is valid until the next call.
  [[nodiscard]] const Verdict& decide(const Request& request);
  /// The verdict for a request whose body outgrew `maxBodyBytes`, or outlasted `bodyTimeoutMs`.
  [[nodiscard]] const Verdict& bodyTooLarge();
  [[nodiscard]] const Verdict& bodyTooSlow();

  [[nodiscard]] const routing::Table& table() const { return table_; }
  [[nodiscard]] const Settings& settings() const { return table_.file().proxy; }

 private:
  class Decision;

  struct KeylessState {
    keyless::RoundRobin roundRobin;
    keyless::ByteSticky sticky;
    std::uint64_t request = 0;  ///< The latest one that had a keyless record, and the slot that it got.
    std::uint32_t slot = 0;
  };

  Checked<detail::Reading> read(const Request& request);
  std::uint32_t pickKeyless(const routing::Destination& destination, std::uint64_t bytes);
  void resetVerdict();
  const Verdict& refuseWith(Refusal refusal, const routing::Destination* destination = nullptr);

  routing::Table table_;
  Scope scope_;
  std::optional<detail::IggyReader> iggy_;
  Random random_;
  std::vector<KeylessState> keyless_;  ///< By destination.
  std::uint64_t requests_ = 0;
  // Kept between requests for their capacity.
  detail::Batch batch_;
  Verdict verdict_;
};

}  // namespace keyroute::proxy
