#include <keyroute/clients/batch/detail/vector_kernel.hpp>

#include <keyroute/clients/batch/detail/lane_hashes.hpp>

namespace keyroute::batch::detail {

#ifdef KEYROUTE_VECTOR

namespace {

using partition::KeyHash;
using partition::Reduction;

/// Each hash is one long chain of dependent steps, so several vectors go side by side to keep the processor busy.
constexpr std::size_t kVectors = kGroupKeys / kLanes;
using Group = std::array<Lanes, kVectors>;

KEYROUTE_LANEWISE std::uint32_t wordAfterWholeWords(const char* bytes, Slice slice) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes + slice.offset + (slice.size & ~3U), sizeof word);
  return word;
}

KEYROUTE_LANEWISE Lanes loadTails(const char* bytes, const Slice* slices, Lanes sizes) {
  Lanes words{};
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    words[lane] = wordAfterWholeWords(bytes, slices[lane]);
  }
  return words & lookUp(Lanes{0, 0xff, 0xffff, 0xffffff}, sizes & 3U);
}

/// Every lane runs as far as the longest key, and keeps its state once its own key has ended.
template <typename Hash>
KEYROUTE_LANEWISE void hashWholeWords(const char* bytes, const Slice* slices, const Group& sizes, std::uint32_t longest,
                                      Group& states) {
  const std::uint32_t words = longest / 4;
  for (std::uint32_t first = 0; first < words; first += kBlockBytes / 4) {
    std::array<Block, kVectors> blocks;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled at once.
#pragma GCC unroll 4
    for (std::size_t vector = 0; vector < kVectors; ++vector) {
      blocks[vector] = loadBlock(bytes + (std::size_t{first} * 4), slices + (vector * kLanes));
    }
#pragma GCC unroll 4
    for (std::uint32_t word = 0; word < kBlockBytes / 4; ++word) {
      if (first + word == words) {
        return;
      }
#pragma GCC unroll 4
      for (std::size_t vector = 0; vector < kVectors; ++vector) {
        const SignedLanes inKey = asSigned(sizes[vector] >> 2U) > static_cast<std::int32_t>(first + word);
        states[vector] = inKey ? Hash::word(states[vector], blocks[vector][word]) : states[vector];
      }
    }
  }
}

/// Declines, having read no key, unless a whole block past the longest key fits in the buffer from every key's start.
template <typename Hash>
KEYROUTE_LANEWISE bool hashGroup(std::string_view buffer, const Slice* slices, std::uint32_t* hashes) {
  Group sizes{};
  Group states{};
  Lanes mostOffsets{};
  Lanes mostSizes{};
#pragma GCC unroll 4
  for (std::size_t vector = 0; vector < kVectors; ++vector) {
    const SliceLanes lanes = loadSlices(slices + (vector * kLanes));
    sizes[vector] = lanes.sizes;
    states[vector] = Hash::start(lanes.sizes);
    mostOffsets = greater(mostOffsets, lanes.offsets);
    mostSizes = greater(mostSizes, lanes.sizes);
  }
  const std::uint32_t longest = greatest(mostSizes);
  if (std::uint64_t{greatest(mostOffsets)} + longest + kBlockBytes > buffer.size()) {
    return false;
  }
  hashWholeWords<Hash>(buffer.data(), slices, sizes, longest, states);
#pragma GCC unroll 4
  for (std::size_t vector = 0; vector < kVectors; ++vector) {
    const Lanes tails = loadTails(buffer.data(), slices + (vector * kLanes), sizes[vector]);
    store(hashes + (vector * kLanes), Hash::finish(states[vector], tails, sizes[vector]));
  }
  return true;
}

template <typename Hash>
KEYROUTE_VECTOR std::size_t hashGroups(Keys keys, std::uint32_t* hashes) {
  std::size_t done = 0;
  while (keys.size() - done >= kGroupKeys && hashGroup<Hash>(keys.buffer, &keys.slices[done], hashes + done)) {
    done += kGroupKeys;
  }
  return done;
}

/// Java hashes UTF-16 code units, which are the key's bytes only if it is ASCII. Stops at a group that is not.
KEYROUTE_VECTOR std::size_t hashAsciiGroupsAsJava(Keys keys, std::uint32_t* hashes) {
  std::size_t done = 0;
  for (; keys.size() - done >= kGroupKeys; done += kGroupKeys) {
    std::array<std::uint32_t, kGroupKeys> highBits{};
    const bool ascii =
        hashGroup<HighBitLanes>(keys.buffer, &keys.slices[done], highBits.data()) && highBits == decltype(highBits){};
    if (!ascii || !hashGroup<BytewiseLanes<JavaUnsignedStep>>(keys.buffer, &keys.slices[done], hashes + done)) {
      break;
    }
  }
  return done;
}

template <Reduction kReduction>
KEYROUTE_VECTOR std::size_t reduceLanes(std::span<const std::uint32_t> hashes, std::uint32_t partitions,
                                        std::uint32_t* placed) {
  // Multiplying by this gives the quotient or one less, so the remainder is too large by `partitions` at most.
  const std::uint32_t reciprocal = 0xffffffffU / partitions;
  std::size_t done = 0;
  for (; hashes.size() - done >= kLanes; done += kLanes) {
    Lanes value = load(&hashes[done]);
    if constexpr (kReduction == Reduction::Masked) {
      value &= 0x7fffffffU;
    } else if constexpr (kReduction == Reduction::Magnitude) {
      value = lesser(value, 0U - value);
    }
    value -= multiplyHigh(value, reciprocal) * partitions;
    value = lesser(value, value - partitions);
    if constexpr (kReduction == Reduction::ZeroIsLast) {
      value = value == 0U ? splat(partitions) : value;
    }
    store(placed + done, value);
  }
  return done;
}

}  // namespace

std::optional<Kernel> vectorKernel() { return processorHasVectors() ? std::optional(kVectorKernel) : std::nullopt; }

std::size_t hashVectors(KeyHash hash, const Keys& keys, std::span<std::uint32_t> hashes) {
  switch (hash) {
    case KeyHash::Murmur2:
      return hashGroups<Murmur2Lanes>(keys, hashes.data());
    case KeyHash::KafkaJsMurmur2:
      return hashGroups<KafkaJsMurmur2Lanes>(keys, hashes.data());
    case KeyHash::JavaString:
      return hashAsciiGroupsAsJava(keys, hashes.data());
    case KeyHash::Murmur3:
      return hashGroups<Murmur3Lanes>(keys, hashes.data());
    case KeyHash::Crc32:
      return hashGroups<Crc32Lanes>(keys, hashes.data());
    case KeyHash::Fnv1a:
      return hashGroups<BytewiseLanes<Fnv1aStep>>(keys, hashes.data());
    case KeyHash::JavaStringUnsignedBytes:
      return hashGroups<BytewiseLanes<JavaUnsignedStep>>(keys, hashes.data());
    case KeyHash::JavaStringSignedBytes:
      return hashGroups<BytewiseLanes<JavaSignedStep>>(keys, hashes.data());
    default:
      return 0;
  }
}

std::size_t reduceVectors(Reduction reduction, std::span<const std::uint32_t> hashes, std::uint32_t partitions,
                          std::span<std::uint32_t> placed) {
  switch (reduction) {
    case Reduction::Masked:
      return reduceLanes<Reduction::Masked>(hashes, partitions, placed.data());
    case Reduction::Unsigned:
      return reduceLanes<Reduction::Unsigned>(hashes, partitions, placed.data());
    case Reduction::Magnitude:
      return reduceLanes<Reduction::Magnitude>(hashes, partitions, placed.data());
    case Reduction::ZeroIsLast:
      return reduceLanes<Reduction::ZeroIsLast>(hashes, partitions, placed.data());
    default:
      return 0;
  }
}

#else

std::optional<Kernel> vectorKernel() { return std::nullopt; }

std::size_t hashVectors(partition::KeyHash /*hash*/, const Keys& /*keys*/, std::span<std::uint32_t> /*hashes*/) {
  return 0;
}

std::size_t reduceVectors(partition::Reduction /*reduction*/, std::span<const std::uint32_t> /*hashes*/,
                          std::uint32_t /*partitions*/, std::span<std::uint32_t> /*placed*/) {
  return 0;
}

#endif

}  // namespace keyroute::batch::detail
