#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <keyroute/evidence/logs/topic_reader.hpp>

namespace keyroute::test {

/// Reads the bytes as the only segment of partition 0.
inline sources::Coverage readSegment(std::string_view bytes, const dump::Sink& sink) {
  logs::StoredTopic topic;
  topic.partitions[0].push_back({.segments = {{"0.log", bytes.size(), 0}}});
  logs::TopicReader reader(
      [&](const logs::Segment&, std::uint64_t position, std::span<char> buffer) -> Result<std::size_t> {
        return bytes.copy(buffer.data(), buffer.size(), static_cast<std::size_t>(position));
      });
  return reader.read("t", topic, sink);
}

}  // namespace keyroute::test
