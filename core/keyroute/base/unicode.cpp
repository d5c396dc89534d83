#include <keyroute/base/unicode.hpp>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute {
namespace {

constexpr char32_t kReplacementCharacter = 0xfffd;

constexpr bool isContinuation(char byte) { return (static_cast<std::uint8_t>(byte) & 0xc0U) == 0x80; }

std::string_view markOf(TextEncoding encoding) {
  constexpr std::array<std::string_view, 4> kMarks{"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};
  return kMarks[static_cast<std::size_t>(encoding)];
}

}  // namespace

std::optional<char32_t> takeCodePoint(std::string_view& text) {
  const auto lead = static_cast<std::uint8_t>(text.front());
  const std::string_view sequence = text;
  text.remove_prefix(1);
  if (lead < 0x80) {
    return lead;
  }
  const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (lead < 0xc2 || lead > 0xf4 || sequence.size() < length) {
    return std::nullopt;
  }
  char32_t codePoint = lead & (0x7fU >> length);
  for (const char byte : sequence.substr(1, length - 1)) {
    if (!isContinuation(byte)) {
      return std::nullopt;
    }
    codePoint = codePoint << 6U | (static_cast<std::uint8_t>(byte) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
  if (codePoint < kLeastOfLength[length] || codePoint > 0x10ffff || (codePoint >= 0xd800 && codePoint <= 0xdfff)) {
    return std::nullopt;
  }
  text.remove_prefix(length - 1);
  return codePoint;
}

void appendUtf8(std::string& out, char32_t codePoint) {
  if (codePoint < 0x80) {
    out += static_cast<char>(codePoint);
    return;
  }
  const unsigned continuations = 1U + (codePoint >= 0x800 ? 1U : 0U) + (codePoint >= 0x10000 ? 1U : 0U);
  out += static_cast<char>((0xff80U >> continuations) | (codePoint >> (6 * continuations)));
  for (unsigned left = continuations; left-- > 0;) {
    out += static_cast<char>(0x80U | ((codePoint >> (6 * left)) & 0x3fU));
  }
}

bool isValidUtf8(std::string_view text) {
  while (!text.empty()) {
    if (!takeCodePoint(text)) {
      return false;
    }
  }
  return true;
}

TextEncoding detectEncoding(std::string_view firstBytes) {
  for (const TextEncoding encoding :
       {TextEncoding::Utf8WithMark, TextEncoding::Utf16LittleEndian, TextEncoding::Utf16BigEndian}) {
    if (firstBytes.starts_with(markOf(encoding))) {
      return encoding;
    }
  }
  return TextEncoding::Utf8;
}

void Utf16Decoder::decode(std::string_view chunk, std::string& out) {
  for (const char raw : chunk) {
    const auto byte = static_cast<std::uint8_t>(raw);
    if (!firstByte_) {
      firstByte_ = byte;
      continue;
    }
    const char32_t first = *firstByte_;
    firstByte_.reset();
    decodeUnit(bigEndian_ ? first << 8U | byte : char32_t{byte} << 8U | first, out);
  }
}

void Utf16Decoder::decodeUnit(char32_t unit, std::string& out) {
  const bool isLow = unit >= 0xdc00 && unit <= 0xdfff;
  const char32_t high = std::exchange(highSurrogate_, 0);
  if (high != 0 && isLow) {
    appendUtf8(out, 0x10000 + ((high - 0xd800) << 10U) + (unit - 0xdc00));
    return;
  }
  if (high != 0 || isLow) {
    ++unpairedSurrogates_;
    appendUtf8(out, kReplacementCharacter);
  }
  if (unit >= 0xd800 && unit <= 0xdbff) {
    highSurrogate_ = unit;
  } else if (!isLow) {
    appendUtf8(out, unit);
  }
}

Result<DecodedText> decodeText(std::string bytes) {
  if (bytes.size() > limits::kDocumentBytes) {
    return fail(fmt::format("the file is larger than the limit of {}", byteSize(limits::kDocumentBytes)));
  }
  const TextEncoding encoding = detectEncoding(bytes);
  bytes.erase(0, markOf(encoding).size());
  if (encoding == TextEncoding::Utf8 || encoding == TextEncoding::Utf8WithMark) {
    if (bytes.size() >= 4 && ((bytes[0] == 0 && bytes[2] == 0) != (bytes[1] == 0 && bytes[3] == 0))) {
      return fail("the file looks like UTF-16 without a byte-order mark; save it as UTF-8");
    }
    return DecodedText{std::move(bytes), encoding};
  }
  DecodedText decoded{{}, encoding};
  Utf16Decoder decoder(encoding);
  decoder.decode(bytes, decoded.text);
  if (decoder.midCharacter() || decoder.unpairedSurrogates() != 0) {
    return fail("the file starts as UTF-16 but holds half a character; it may be cut short or damaged");
  }
  return decoded;
}

std::string encodeText(std::string_view text, TextEncoding encoding) {
  std::string bytes(markOf(encoding));
  if (encoding == TextEncoding::Utf8 || encoding == TextEncoding::Utf8WithMark) {
    return bytes.append(text);
  }
  const auto appendUnit = [&](char32_t unit) {
    const bool bigEndian = encoding == TextEncoding::Utf16BigEndian;
    bytes += static_cast<char>(bigEndian ? unit >> 8U : unit);
    bytes += static_cast<char>(bigEndian ? unit : unit >> 8U);
  };
  while (!text.empty()) {
    forEachUtf16Unit(takeCodePoint(text).value_or(kReplacementCharacter), appendUnit);
  }
  return bytes;
}

LineIndex::LineIndex(std::string_view text) : text_(text), lineStarts_{0} {
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    lineStarts_.push_back(static_cast<std::uint32_t>(at + 1));
  }
}

Place LineIndex::placeAt(std::size_t offset) const {
  const auto nextLine = std::ranges::upper_bound(lineStarts_, offset);
  const std::size_t lineStart = *(nextLine - 1);
  const std::string_view before = text_.substr(lineStart, offset - lineStart);
  // Editors count characters. Far into a minified file bytes have to do, or many findings would take quadratic time.
  constexpr std::size_t kLongestCountedLine = 4096;
  const auto continuations = before.size() <= kLongestCountedLine ? std::ranges::count_if(before, isContinuation) : 0;
  return {static_cast<std::uint32_t>(nextLine - lineStarts_.begin()),
          static_cast<std::uint32_t>(before.size() - static_cast<std::size_t>(continuations) + 1),
          {}};
}

}  // namespace keyroute
