#include <keyroute/hosts/kafka/connection.hpp>

#include <algorithm>
#include <utility>

#include <keyroute/clients/wire/cursor.hpp>

namespace keyroute::kafka {
namespace {

/// A record of the handshake, in any version of TLS. As a length it would be 369 MB.
constexpr std::string_view kTlsStart = "\x16\x03";
/// Far above any that Kafka has, and below what text or a SASL token has in those places.
constexpr std::uint16_t kHighestApiOrVersion = 255;

}  // namespace

class Connection::Requests final : public FrameHandler {
 public:
  Requests(Connection& connection, const config::RoutingFile& file)
      : connection_(connection), counts_(connection.inspector_.counts), file_(file) {}

  [[nodiscard]] bool mayReplace() const override { return file_.kafkaFilter.enforces; }

  Interest onHead(std::string_view head) override {
    wire::Cursor cursor(head);
    const auto length = cursor.fixed<std::int32_t>();
    const auto api = cursor.fixed<std::uint16_t>();
    const auto version = cursor.fixed<std::uint16_t>();
    const auto correlationId = cursor.fixed<std::int32_t>();
    if (head.starts_with(kTlsStart)) {
      return unread(Unread::Tls, Interest::GiveUp);
    }
    if (cursor.failed() || length < 0 || std::max(api, version) > kHighestApiOrVersion) {
      return connection_.hasSaslTokens_ ? unread(Unread::Sasl) : unread(Unread::Unparsable, Interest::GiveUp);
    }
    switch (static_cast<wire::Api>(api)) {
      case wire::Api::Produce:
        return version <= wire::kLatestProduce ? Interest::Read : unread(Unread::UnknownVersion);
      case wire::Api::Metadata:
        if (version > wire::kLatestMetadata) {
          return unread(Unread::UnknownVersion);
        }
        connection_.await({correlationId, version});
        return Interest::Skip;
      case wire::Api::SaslHandshake:
        connection_.hasSaslTokens_ = version == 0;
        return unread(Unread::Sasl);
      case wire::Api::SaslAuthenticate:
        return unread(Unread::Sasl);
      default:
        return Interest::Skip;
    }
  }

  std::optional<std::string> onFrame(std::string_view frame, bool heldBack) override {
    const auto request = wire::readProduceRequest(frame, limits::kKafkaRequestEntries);
    if (!request) {
      counts_.add(Unread::Unparsable);
      return std::nullopt;
    }
    std::vector<wire::Refusal> refusals = connection_.inspector_.judge(*request, file_, heldBack);
    if (refusals.empty()) {
      return std::nullopt;
    }
    std::string replacement = wire::withoutRecords(*request, refusals);
    if (request->expectsResponse()) {
      connection_.await({request->correlationId, request->version, std::move(refusals)});
    }
    return replacement;
  }

  void onTooLarge() override { counts_.add(Unread::TooLarge); }

 private:
  Interest unread(Unread reason, Interest interest = Interest::Skip) {
    counts_.add(reason);
    return interest;
  }

  Connection& connection_;
  Counts& counts_;
  const config::RoutingFile& file_;
};

class Connection::Responses final : public FrameHandler {
 public:
  explicit Responses(Connection& connection) : connection_(connection), inspector_(connection.inspector_) {}

  [[nodiscard]] bool mayReplace() const override { return connection_.awaitedRefusals_ > 0; }

  Interest onHead(std::string_view head) override {
    wire::Cursor cursor(head);
    cursor.bytes(wire::kLengthBytes);
    const auto correlationId = cursor.fixed<std::int32_t>();
    const auto& awaited = connection_.awaited_;
    const bool matters = !cursor.failed() && !awaited.empty() && awaited.front().correlationId == correlationId;
    return matters ? Interest::Read : Interest::Skip;
  }

  std::optional<std::string> onFrame(std::string_view frame, bool /*heldBack*/) override {
    const Awaited& request = connection_.awaited_.front();
    std::optional<std::string> replacement;
    if (!request.refusals.empty()) {
      replacement = wire::withReasons(frame, request.version, request.refusals);
    }
    if (request.refusals.empty() ? !learnFrom(frame, request.version) : !replacement) {
      inspector_.counts.add(Unread::Unparsable);
    }
    connection_.dropAwaited();
    return replacement;
  }

  void onTooLarge() override {
    inspector_.counts.add(Unread::TooLarge);
    connection_.dropAwaited();
  }

 private:
  bool learnFrom(std::string_view frame, std::uint16_t version) {
    const auto topics = wire::readMetadataResponse(frame, version, limits::kKafkaTopics);
    if (!topics) {
      return false;
    }
    for (const wire::TopicMetadata& topic : *topics) {
      inspector_.learn({Sighting::Kind::Metadata, std::string(topic.name), std::string(topic.id), topic.partitions});
    }
    return true;
  }

  Connection& connection_;
  Inspector& inspector_;
};

std::optional<std::string> Connection::fromClient(Chunk& chunk, const config::RoutingFile& file) {
  Requests handler(*this, file);
  return requests_.feed(chunk, handler);
}

std::optional<std::string> Connection::fromBroker(Chunk& chunk) {
  Responses handler(*this);
  return responses_.feed(chunk, handler);
}

void Connection::await(Awaited request) {
  // A refusal that is not awaited still gets the broker's own INVALID_RECORD, without our reason.
  if (awaited_.size() + awaitedRefusals_ + request.refusals.size() < limits::kKafkaAwaited) {
    awaitedRefusals_ += request.refusals.size();
    awaited_.push_back(std::move(request));
  }
}

void Connection::dropAwaited() {
  awaitedRefusals_ -= awaited_.front().refusals.size();
  awaited_.pop_front();
}

}  // namespace keyroute::kafka
