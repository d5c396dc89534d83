#pragma once

#include <cstdint>

#include <keyroute/hosts/kafka/inspector.hpp>

#include "wasm/host.hpp"

namespace keyroute::filter {

/// Keeps the workers' topic catalogs alike. A client may get its metadata through one worker and produce through
/// another a millisecond later, so a change is shared before the response that brought it goes on.
class SharedCatalog {
 public:
  SharedCatalog(Host& host, kafka::Inspector& inspector) : host_(host), inspector_(inspector) {}

  /// Takes what other workers have learnt. It costs one short look-up when there is nothing new.
  void pull();
  /// Shares what this worker has learnt. True if there was anything.
  bool push();

 private:
  Host& host_;
  kafka::Inspector& inspector_;
  std::uint32_t stampVersion_ = 0;
};

}  // namespace keyroute::filter
