#pragma once

#include <optional>

#include <keyroute/evidence/dump/detail/reading.hpp>
#include <keyroute/evidence/dump/format.hpp>

namespace keyroute::dump::detail {

/// False if the format leaves nothing to learn from the head, so that records can be handed on at once.
[[nodiscard]] bool needsHead(const std::optional<Format>& format);

/// Settles how to read a file, within `format` if one is given. Fails, saying what the file seems to be, when it holds
/// no keys. What was guessed is remarked on in `output`.
[[nodiscard]] Result<Reading> findReading(const std::optional<Format>& format, Head head, bool blankLineIsKey,
                                          Output& output);

}  // namespace keyroute::dump::detail
