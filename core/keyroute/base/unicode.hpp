#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/result.hpp>

namespace keyroute {

/// Removes one UTF-8 sequence from `text`, which is not empty. A byte that starts no valid sequence is removed alone
/// and gives nothing.
std::optional<char32_t> takeCodePoint(std::string_view& text);
void appendUtf8(std::string& out, char32_t codePoint);
[[nodiscard]] bool isValidUtf8(std::string_view text);

/// Calls `take` with the one or two UTF-16 code units of a code point.
template <typename Take>
void forEachUtf16Unit(char32_t codePoint, const Take& take) {
  if (codePoint < 0x10000) {
    take(codePoint);
    return;
  }
  take(0xd800 + ((codePoint - 0x10000) >> 10U));
  take(0xdc00 + (codePoint & 0x3ffU));
}

/// How a file was saved. Only a byte-order mark tells UTF-16.
enum class TextEncoding : std::uint8_t { Utf8, Utf8WithMark, Utf16LittleEndian, Utf16BigEndian };

[[nodiscard]] TextEncoding detectEncoding(std::string_view firstBytes);

/// Turns UTF-16 into UTF-8 chunk by chunk. The caller drops the byte-order mark.
class Utf16Decoder {
 public:
  explicit Utf16Decoder(TextEncoding encoding) : bigEndian_(encoding == TextEncoding::Utf16BigEndian) {}
  /// An unpaired surrogate becomes U+FFFD and is counted.
  void decode(std::string_view chunk, std::string& out);
  /// True if the input so far stops inside a character.
  [[nodiscard]] bool midCharacter() const { return firstByte_.has_value() || highSurrogate_ != 0; }
  [[nodiscard]] std::uint64_t unpairedSurrogates() const { return unpairedSurrogates_; }

 private:
  void decodeUnit(char32_t unit, std::string& out);

  bool bigEndian_;
  std::optional<std::uint8_t> firstByte_;
  char32_t highSurrogate_ = 0;
  std::uint64_t unpairedSurrogates_ = 0;
};

struct DecodedText {
  std::string text;  ///< UTF-8 without a byte-order mark. Line ends are as they were.
  TextEncoding encoding = TextEncoding::Utf8;
};

/// The way in for every text file that is read whole. Refuses one above `limits::kDocumentBytes`.
[[nodiscard]] Result<DecodedText> decodeText(std::string bytes);

/// The reverse of `decodeText`, so that an edited file is saved the way it came.
[[nodiscard]] std::string encodeText(std::string_view text, TextEncoding encoding);

/// Turns byte offsets of a text, which must outlive it, into lines and columns.
class LineIndex {
 public:
  explicit LineIndex(std::string_view text = {});
  [[nodiscard]] Place placeAt(std::size_t offset) const;

 private:
  std::string_view text_;
  std::vector<std::uint32_t> lineStarts_;
};

}  // namespace keyroute
