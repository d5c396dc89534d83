#pragma once

#include <cstdint>
#include <string_view>

namespace keyroute::wire {

/// The checksum of a record batch (Castagnoli), by the processor's own instruction where it has one.
[[nodiscard]] std::uint32_t crc32c(std::string_view bytes);

/// The same by tables alone, as in WebAssembly.
[[nodiscard]] std::uint32_t portableCrc32c(std::string_view bytes);

}  // namespace keyroute::wire
