#pragma once

#include <string_view>

/// The marks that an export leaves on a key. Each cause completes "the export lost key bytes:".
namespace keyroute::dump::detail {

namespace cause {
inline constexpr std::string_view kReplaced = "bytes that are not text were replaced";
inline constexpr std::string_view kRounded = "a spreadsheet rounded long numbers";
inline constexpr std::string_view kNotUtf8 = "the file is not UTF-8, so it was probably saved in another encoding";
inline constexpr std::string_view kMisdecoded = "UTF-8 was opened as another encoding and saved again";
inline constexpr std::string_view kDecoded = "the tool shows the keys decoded";
inline constexpr std::string_view kUndecodable = "the tool failed to decode the keys, and left them out";
inline constexpr std::string_view kSeparator = "a separator or a line break inside a key hides where it ends";
inline constexpr std::string_view kWrongLength = "keys differ from their stated length";
inline constexpr std::string_view kBadSpelling = "their hex or base64 is damaged";
inline constexpr std::string_view kNotPrinted = "kafka-dump-log ran without --print-data-log";
inline constexpr std::string_view kOnlyValues = "the only column of text is probably the value";
}  // namespace cause

/// True if the text holds U+FFFD, which a decoder leaves where it met bytes that are not UTF-8.
[[nodiscard]] bool hasReplacementCharacter(std::string_view text);

/// True for a byte that text never holds, whatever its encoding.
[[nodiscard]] bool hasControlByte(std::string_view key);

/// What probably changed this key, or nothing. A producer may also have written it so, which only a hash can show.
[[nodiscard]] std::string_view likelyDamage(std::string_view key);

/// A number with more digits than the 15 that a spreadsheet keeps.
[[nodiscard]] bool isLongNumber(std::string_view key);
/// A long number with only zeros past those digits. It takes many such keys to mean anything.
[[nodiscard]] bool isZeroFilled(std::string_view key);

}  // namespace keyroute::dump::detail
