#include "wasm/kafka/kafka_module.hpp"

#include <algorithm>

#include "wasm/configuration.hpp"

namespace keyroute::filter {
namespace {

/// Enough for a run of Produce responses, and little beside a Fetch response.
constexpr std::size_t kResponseWindowBytes = 512;

/// Asks the host for a window of the buffer at a time, since each call costs as much as copying a few kilobytes.
class HostChunk final : public kafka::Chunk {
 public:
  HostChunk(Host& host, Buffer buffer, std::size_t size) : host_(host), buffer_(buffer), size_(size) {}

  [[nodiscard]] std::size_t size() const override { return size_; }

  std::string_view read(std::size_t start, std::size_t count) override {
    if (start < windowStart_ || start + count > windowStart_ + window_.size()) {
      const std::size_t wanted = buffer_ == Buffer::Downstream ? size_ : std::max(count, kResponseWindowBytes);
      windowStart_ = start;
      window_ = host_.peek(buffer_, start, std::min(wanted, size_ - start));
    }
    return window_.substr(start - windowStart_, count);
  }

 private:
  Host& host_;
  Buffer buffer_;
  std::size_t size_;
  std::size_t windowStart_ = 0;
  std::string_view window_;
};

}  // namespace

void KafkaModule::onCreate(std::uint32_t context, std::uint32_t root) {
  if (const auto found = plugins_.find(root); found != plugins_.end()) {
    sessions_.try_emplace(context, found->second, inspector_);
  }
}

bool KafkaModule::onConfigure(std::uint32_t root, std::size_t size) {
  const auto configuration = readConfiguration(host_, size);
  if (configuration) {
    inspector_.nowMs = host_.nowMs();
    plugins_[root] =
        std::make_shared<KafkaPlugin>(host_, counters_, inspector_, configuration->config, configuration->digest);
  }
  return configuration.has_value();
}

void KafkaModule::onTick(std::uint32_t root) {
  inspector_.nowMs = host_.nowMs();
  shared_.pull();
  flushCounts();
  for (const std::string& line : inspector_.strays.takeLogLines(inspector_.nowMs)) {
    host_.log(LogLevel::Warning, "keyroute kafka: " + line);
  }
  if (const auto found = plugins_.find(root); found != plugins_.end()) {
    found->second->onTick(inspector_.nowMs);
  }
}

void KafkaModule::onCallResponse(std::uint32_t root, std::uint32_t token, std::size_t bodySize) {
  if (const auto found = plugins_.find(root); found != plugins_.end()) {
    found->second->onCallResponse(token, bodySize);
    shared_.push();
  }
}

void KafkaModule::onData(std::uint32_t context, Buffer direction, std::size_t size) {
  const auto found = sessions_.find(context);
  if (found == sessions_.end()) {
    return;
  }
  auto& [plugin, connection] = found->second;
  HostChunk chunk(host_, direction, size);
  const bool fromClient = direction == Buffer::Downstream;
  if (fromClient) {
    shared_.pull();
  }
  if (const auto changed = fromClient ? connection.fromClient(chunk, plugin->file()) : connection.fromBroker(chunk)) {
    host_.replace(direction, size, *changed);
  }
  if (shared_.push()) {
    plugin->reportAtNextTick();
  }
}

void KafkaModule::onDelete(std::uint32_t context) {
  sessions_.erase(context);
  if (plugins_.erase(context) != 0) {
    flushCounts();
  }
}

void KafkaModule::flushCounts() {
  for (const auto& [name, amount] : inspector_.counts.take()) {
    counters_.add(name, amount);
  }
}

}  // namespace keyroute::filter
