#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <keyroute/base/json/fwd.hpp>
#include <keyroute/base/result.hpp>
#include <keyroute/clients/hash/hashes.hpp>

/// Iggy's packing of stream, topic and partition into one 64-bit id, and the shard that follows from it.
namespace keyroute::groupid {

enum class GroupId : std::uint64_t {};

[[nodiscard]] constexpr std::uint64_t bitsOf(GroupId id) { return static_cast<std::uint64_t>(id); }

inline constexpr unsigned kSentinelBit = 63;
/// The metadata group. It is no partition, and always lives on shard 0.
inline constexpr GroupId kMetadataSentinel{std::uint64_t{1} << kSentinelBit};

struct Parts {
  std::uint64_t stream = 0;
  std::uint64_t topic = 0;
  std::uint64_t partition = 0;

  friend bool operator==(const Parts&, const Parts&) = default;
};

/// One run of bits. Valid values are below `maximum`, which may be short of what the mask holds.
struct Field {
  std::string_view name;
  std::uint64_t maximum = 1;
  unsigned shift = 0;

  [[nodiscard]] constexpr unsigned width() const { return std::max(1U, unsigned(std::bit_width(maximum - 1))); }
  /// One past the field's highest bit.
  [[nodiscard]] constexpr unsigned end() const { return shift + width(); }
  [[nodiscard]] constexpr std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - width()); }
  [[nodiscard]] constexpr std::uint64_t extract(GroupId id) const { return (bitsOf(id) >> shift) & mask(); }

  friend bool operator==(const Field&, const Field&) = default;
};

/// How many of each thing there may be. The defaults are Iggy's.
struct Maxima {
  std::uint64_t streams = 1'048'576;
  std::uint64_t topics = 4'096;
  std::uint64_t partitions = 1'000'000;

  friend bool operator==(const Maxima&, const Maxima&) = default;
};

enum class Kind : std::uint8_t {
  Partition,
  MetadataSentinel,
  NeverIssued,  ///< Every field fits its mask, but one is at or above its maximum.
  OutsideLayout,
};

/// Always valid: every maximum is at least 1, and the fields stay clear of the sentinel bit.
class Layout {
 public:
  constexpr Layout() : Layout(Maxima{}) {}
  [[nodiscard]] static Result<Layout> create(Maxima maxima);

  [[nodiscard]] constexpr const Field& stream() const { return stream_; }
  [[nodiscard]] constexpr const Field& topic() const { return topic_; }
  [[nodiscard]] constexpr const Field& partition() const { return partition_; }
  /// From the high bits to the low.
  [[nodiscard]] constexpr std::array<Field, 3> fields() const { return {stream_, topic_, partition_}; }
  [[nodiscard]] constexpr Maxima maxima() const { return {stream_.maximum, topic_.maximum, partition_.maximum}; }
  [[nodiscard]] constexpr unsigned usedBits() const { return stream_.end(); }

  [[nodiscard]] constexpr bool admits(Parts parts) const {
    return parts.stream < stream_.maximum && parts.topic < topic_.maximum && parts.partition < partition_.maximum;
  }
  /// Refuses a part at or above its maximum.
  [[nodiscard]] Result<GroupId> pack(Parts parts) const;
  /// For parts that are known to be admitted.
  [[nodiscard]] constexpr GroupId packAdmitted(Parts parts) const {
    return GroupId{parts.stream << stream_.shift | parts.topic << topic_.shift | parts.partition};
  }
  /// Only shifts and masks, as upstream does. `classify` says whether the parts mean anything.
  [[nodiscard]] constexpr Parts unpack(GroupId id) const {
    return {stream_.extract(id), topic_.extract(id), partition_.extract(id)};
  }
  [[nodiscard]] constexpr Kind classify(GroupId id) const {
    if (id == kMetadataSentinel) {
      return Kind::MetadataSentinel;
    }
    if (bitsOf(id) >> usedBits() != 0) {
      return Kind::OutsideLayout;
    }
    return admits(unpack(id)) ? Kind::Partition : Kind::NeverIssued;
  }

  friend bool operator==(const Layout&, const Layout&) = default;

 private:
  explicit constexpr Layout(Maxima maxima)
      : partition_{"partition", maxima.partitions, 0},
        topic_{"topic", maxima.topics, partition_.end()},
        stream_{"stream", maxima.streams, topic_.end()} {}

  Field partition_;
  Field topic_;
  Field stream_;
};

/// The shard, from 0, that owns a group. `shards` is at least 1.
[[nodiscard]] constexpr std::uint32_t shardOf(GroupId id, std::uint32_t shards) {
  return id == kMetadataSentinel ? 0 : (hash::murmur3OfU64(bitsOf(id)) >> 16U) % shards;
}

/// `shardOf` for an id from outside. No server holds a group that the layout never issues, so that has no owner.
[[nodiscard]] constexpr std::optional<std::uint32_t> ownerOf(const Layout& layout, GroupId id, std::uint32_t shards) {
  const Kind kind = layout.classify(id);
  return kind == Kind::Partition || kind == Kind::MetadataSentinel ? std::optional(shardOf(id, shards)) : std::nullopt;
}

/// The parts of the sentinel, or of an id outside the layout, mean nothing.
[[nodiscard]] constexpr bool hasParts(Kind kind) { return kind == Kind::Partition || kind == Kind::NeverIssued; }

/// The answer of `id --json`.
[[nodiscard]] Json toJson(const Layout& layout, GroupId id, std::uint32_t shards);

/// `0x` and sixteen hex digits.
[[nodiscard]] std::string format(GroupId id);

/// Takes hex with `0x` or decimal, with optional underscores.
[[nodiscard]] Result<GroupId> parseGroupId(std::string_view text);

/// `partition`, `metadata`, `never-issued` or `outside-layout`.
[[nodiscard]] std::string_view kindName(Kind kind);

/// One sentence on what the id is under this layout.
[[nodiscard]] std::string describe(const Layout& layout, GroupId id);

/// The arithmetic of `pack` and of `shardOf`, with the numbers filled in.
[[nodiscard]] std::string showPacking(const Layout& layout, Parts parts);
[[nodiscard]] std::string showShard(GroupId id, std::uint32_t shards);

}  // namespace keyroute::groupid
