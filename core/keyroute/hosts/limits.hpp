#pragma once

#include <cstddef>

#include <keyroute/base/limits.hpp>

namespace keyroute::limits {

// The Kafka filter. What is past one of these still reaches the broker, and is counted.
/// One request, or one Metadata response. A broker's own default is the same.
inline constexpr std::size_t kKafkaFrameBytes = 100 * kMiB;
/// The unfinished frames of all of one worker's connections.
inline constexpr std::size_t kKafkaHeldBytes = 256 * kMiB;
inline constexpr std::size_t kKafkaInflatedBytes = 32 * kMiB;
/// The topics and partitions of one Produce request.
inline constexpr std::size_t kKafkaRequestEntries = 100'000;
/// Of one connection: the Metadata requests and the refused batches that await a response.
inline constexpr std::size_t kKafkaAwaited = 1000;
inline constexpr std::size_t kKafkaTopics = 20'000;
/// Counters of one worker that name a client. Those of misplaced and refused records have as many again.
inline constexpr std::size_t kKafkaSeries = 2000;
inline constexpr std::size_t kKafkaClientBytes = 100;
/// Pairs of a topic and a client that one worker diagnoses, and that the server lists.
inline constexpr std::size_t kKafkaStrays = 1000;

}  // namespace keyroute::limits
