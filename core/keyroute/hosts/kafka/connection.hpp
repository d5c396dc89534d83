#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include <keyroute/hosts/kafka/frames.hpp>
#include <keyroute/hosts/kafka/inspector.hpp>

namespace keyroute::kafka {

/// One client's connection to a broker. Unless the file enforces some topic, it changes nothing and holds nothing back.
/// It never adds, drops or reorders a request or a response.
class Connection {
 public:
  explicit Connection(Inspector& inspector)
      : inspector_(inspector), requests_(inspector.heldBytes), responses_(inspector.heldBytes) {}

  /// Each returns what to send in place of the chunk, unless it goes as it is.
  [[nodiscard]] std::optional<std::string> fromClient(Chunk& chunk, const config::RoutingFile& file);
  [[nodiscard]] std::optional<std::string> fromBroker(Chunk& chunk);

 private:
  class Requests;
  class Responses;

  /// A request whose response matters: a Produce with refusals, or else a Metadata.
  struct Awaited {
    std::int32_t correlationId = 0;
    std::uint16_t version = 0;
    std::vector<wire::Refusal> refusals;
  };

  void await(Awaited request);
  void dropAwaited();

  Inspector& inspector_;
  FrameReader requests_;
  FrameReader responses_;
  std::list<Awaited> awaited_;  ///< A broker answers in the order of the requests.
  std::size_t awaitedRefusals_ = 0;
  bool hasSaslTokens_ = false;  ///< After the first version of the handshake, they travel as frames without a header.
};

}  // namespace keyroute::kafka
