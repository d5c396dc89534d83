#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include <keyroute/clients/wire/codecs.hpp>

namespace keyroute::wire {

using KeyVisitor = std::function<void(std::optional<std::string_view>)>;

/// Shows each key of a set of messages in format v0 or v1, which Kafka 3 still takes. False at the first fault.
[[nodiscard]] bool visitOldKeys(std::string_view messages, Decompressor& decompressor, const KeyVisitor& visit);

}  // namespace keyroute::wire
