#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include <keyroute/clients/partition/placement.hpp>

namespace keyroute::dump {

/// A record's header. Its value may be a secret or personal data.
struct Header {
  std::string_view name;
  std::string_view value;
};

/// One message of a dump. Only what the format carries is set.
struct Record {
  Key key;
  std::string_view topic;                   ///< Empty when the dump names none.
  std::optional<std::uint32_t> partition;   ///< Where the message was found: evidence, not a request.
  std::optional<std::uint32_t> valueBytes;  ///< 0 for a null value.
  std::optional<std::int64_t> timeMs;       ///< Since the Unix epoch.
  std::uint64_t line = 0;                   ///< Where the record starts, from 1.
  bool keyLost = false;                     ///< `key` is not the bytes that were hashed, so it must not be routed.
  bool tombstone = false;                   ///< The value is known to be null.
  std::optional<std::int64_t> offset;
  std::optional<std::int64_t> producerId;  ///< Only an idempotent or transactional producer has one.
  std::span<const Header> headers;

  /// Key and value together.
  [[nodiscard]] std::uint64_t bytes() const { return std::uint64_t{valueBytes.value_or(0)} + (key ? key->size() : 0); }
};

/// Takes records in order, a batch at a time. Their views are valid only during the call. It must not throw.
using Sink = std::function<void(std::span<const Record>)>;

}  // namespace keyroute::dump
