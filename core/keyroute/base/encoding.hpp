#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <keyroute/base/result.hpp>

namespace keyroute {

/// Lower-case digits, with `separator` between bytes.
[[nodiscard]] std::string toHex(std::string_view bytes, std::string_view separator = {});

/// Takes an optional `0x`, either case, and spaces or colons between bytes.
[[nodiscard]] Result<std::string> fromHex(std::string_view text);

enum class Base64Style : unsigned char { Padded, UrlSafe };

[[nodiscard]] std::string toBase64(std::string_view bytes, Base64Style style = Base64Style::Padded);

/// Takes either alphabet, with or without padding.
[[nodiscard]] Result<std::string> fromBase64(std::string_view text);

/// As for a URL's path: all but letters, digits, `/` and `-._~` becomes `%XX`.
[[nodiscard]] std::string percentEncode(std::string_view bytes);

/// Nothing if a `%` is not followed by two hex digits. A plus sign stays as it is.
[[nodiscard]] std::optional<std::string> percentDecode(std::string_view text);

}  // namespace keyroute
