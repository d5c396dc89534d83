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
  [[nodiscard]] bool midCharacter() const { return !unfinished_.empty(); }
  [[nodiscard]] std::uint64_t unpairedSurrogates() const { return unpairedSurrogates_; }

 private:
  bool bigEndian_;
  std::string unfinished_;
  std::uint64_t unpairedSurrogates_ = 0;
};

/// Turns a file's bytes into UTF-8 chunk by chunk, and drops the byte-order mark. Bytes without a mark pass unchanged.
class TextDecoder {
 public:
  /// Valid while the chunk is, and until the next call. A possible start of a mark waits for more, or for `isLast`.
  [[nodiscard]] std::string_view decode(std::string_view chunk, bool isLast = false);
  [[nodiscard]] bool midCharacter() const { return utf16_ && utf16_->midCharacter(); }

 private:
  bool started_ = false;
  std::string start_;
  std::string text_;
  std::optional<Utf16Decoder> utf16_;
};

struct DecodedText {
  std::string text;  ///< UTF-8 without a byte-order mark. Line ends are as they were.
  TextEncoding encoding = TextEncoding::Utf8;
};

/// The way in for every text file that is read whole. Refuses one above `limits::kDocumentBytes`.
[[nodiscard]] Result<DecodedText> decodeText(std::string bytes);

/// The text of a file's first bytes, which may stop anywhere. For telling what kind of file it is.
[[nodiscard]] std::string decodeStart(std::string_view firstBytes);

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
