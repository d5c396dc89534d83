#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <keyroute/evidence/analysis/report.hpp>

/// What a key means, apart from how a serializer wrote it.
namespace keyroute::analysis::detail {

/// The id in a schema registry's prefix, if what follows it reads as Avro, Protobuf or JSON. Some binary numbers pass
/// that test too, so the caller decides for the whole topic whether its keys are framed.
[[nodiscard]] std::optional<std::uint32_t> schemaIdOf(std::string_view key);

/// A key's bytes, and whether to read them as having the registry's prefix.
struct EncodedKey {
  std::string_view bytes;
  bool isFramed = false;
};

/// Keys with one signature were encoded alike. It takes no parsing, and for plain text no more than a glance.
[[nodiscard]] std::uint64_t signatureOf(EncodedKey key);

/// The same text for every encoding of one key.
[[nodiscard]] std::string logicalKeyOf(EncodedKey key);

/// For two encodings of one key.
[[nodiscard]] EncodingCause causeBetween(EncodedKey first, EncodedKey second);

}  // namespace keyroute::analysis::detail
