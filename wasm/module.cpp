#include "wasm/module.hpp"

#include <vector>

#include "wasm/configuration.hpp"

namespace keyroute::filter {

void Module::onCreate(std::uint32_t context, std::uint32_t root) {
  if (const auto found = plugins_.find(root); found != plugins_.end()) {
    streams_.try_emplace(context, host_, found->second, shadowBytes_);
  }
}

bool Module::onConfigure(std::uint32_t root, std::size_t size) {
  const auto configuration = readConfiguration(host_, size);
  if (configuration) {
    plugins_[root] = std::make_shared<Plugin>(host_, counters_, configuration->config, configuration->digest);
  }
  return configuration.has_value();
}

void Module::onTick(std::uint32_t root) {
  const std::uint64_t nowMs = host_.nowMs();
  if (Plugin* found = plugin(root)) {
    found->onTick(nowMs);
  }
  // Ids first, since a host may delete a request as soon as it is answered.
  std::vector<std::uint32_t> due;
  for (const auto& [context, waiting] : streams_) {
    if (waiting.needsTick(nowMs)) {
      due.push_back(context);
    }
  }
  for (const std::uint32_t context : due) {
    if (Stream* found = stream(context); found != nullptr && host_.select(context)) {
      found->onTick();
    }
  }
}

void Module::onCallResponse(std::uint32_t root, std::uint32_t token, std::size_t bodySize) {
  if (Plugin* found = plugin(root)) {
    found->onCallResponse(token, bodySize);
  }
}

void Module::onDelete(std::uint32_t context) {
  if (streams_.erase(context) != 0) {
    return;
  }
  if (Plugin* found = plugin(context)) {
    found->flushCounts();
    plugins_.erase(context);
  }
}

Action Module::onRequestHeaders(std::uint32_t context, bool isEnd) {
  if (Stream* found = stream(context)) {
    return found->onHeaders(isEnd);
  }
  const proxy::Refusal refusal{503, "not-configured", "the filter has no valid configuration"};
  host_.reply(refusal.status, "keyroute_not-configured", refusal.toJson());
  return Action::Pause;
}

Stream* Module::stream(std::uint32_t context) {
  const auto found = streams_.find(context);
  return found == streams_.end() ? nullptr : &found->second;
}

Plugin* Module::plugin(std::uint32_t root) {
  const auto found = plugins_.find(root);
  return found == plugins_.end() ? nullptr : found->second.get();
}

}  // namespace keyroute::filter
