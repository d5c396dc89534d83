#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/clients/partition/placement.hpp>

/// The reverse question: a key was seen on some partitions, so who sent it to each?
namespace keyroute::partition {

/// A common client that would send the key there if one thing were different.
struct NearMiss {
  const Partitioner* partitioner = nullptr;
  std::vector<std::uint32_t> smallerCounts;  ///< From before a resize, largest first.
  std::vector<std::string> keyFormats;       ///< Other serializers of the same text.
};

/// What may have put a key on one partition.
struct Senders {
  std::uint32_t partition = 0;
  std::vector<Agreement> clients;    ///< System by system, Kafka first. Empty when no known hash sends it there.
  std::vector<NearMiss> nearMisses;  ///< Looked for unless a Kafka client's default fits.
};

/// `text` is the key as typed, if `bytes` are that text; else it is empty.
[[nodiscard]] Senders findSenders(std::string_view bytes, std::string_view text, std::uint32_t partitions,
                                  std::uint32_t seen);

/// One sentence for each partition.
[[nodiscard]] std::string summarise(std::span<const Senders> all, std::uint32_t partitions);

/// `kafka-java on 24 or 12 partitions, or with the key as int64`.
[[nodiscard]] std::string describe(const NearMiss& nearMiss);

/// How little one key proves, and what proves more.
[[nodiscard]] std::string describeOddsOfOneKey(std::uint32_t partitions);

/// `keyHex`, `partitions`, and in `seen` each
/// `{"partition","partitioners","nearMisses":[{"partitioner","smallerCounts","keyFormats"}]}`.
[[nodiscard]] Json toJson(std::string_view key, std::uint32_t partitions, std::span<const Senders> all);

}  // namespace keyroute::partition
