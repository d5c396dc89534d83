#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <keyroute/clients/batch/batch.hpp>

/// The vector kernel does as much as it safely can from the front of its input, and returns how many items that was.
/// The output is as long as the input. Call these two only if `vectorKernel` has a value.
namespace keyroute::batch::detail {

/// Keys are hashed this many at a time.
inline constexpr std::size_t kGroupKeys = 16;

[[nodiscard]] std::optional<Kernel> vectorKernel();

/// Stops at a group that it cannot do, such as one too near the buffer's end, and at once for a hash it lacks.
[[nodiscard]] std::size_t hashVectors(partition::KeyHash hash, const Keys& keys, std::span<std::uint32_t> hashes);

[[nodiscard]] std::size_t reduceVectors(partition::Reduction reduction, std::span<const std::uint32_t> hashes,
                                        std::uint32_t partitions, std::span<std::uint32_t> placed);

}  // namespace keyroute::batch::detail
