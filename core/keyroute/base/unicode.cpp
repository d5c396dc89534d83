#include <keyroute/base/unicode.hpp>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include <fmt/format.h>
#include <utf8/unchecked.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute {
namespace {

constexpr char32_t kReplacementCharacter = 0xfffd;

constexpr bool isContinuation(char byte) { return (static_cast<std::uint8_t>(byte) & 0xc0U) == 0x80; }

constexpr std::array<std::string_view, 4> kMarks{"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};

std::string_view markOf(TextEncoding encoding) { return kMarks[static_cast<std::size_t>(encoding)]; }

bool isUtf16(TextEncoding encoding) { return encoding >= TextEncoding::Utf16LittleEndian; }

}  // namespace

std::optional<char32_t> takeCodePoint(std::string_view& text) {
  const char* next = text.data();
  char32_t codePoint = 0;
  const bool valid = utf8::internal::validate_next(next, next + text.size(), codePoint) == utf8::internal::UTF8_OK;
  text.remove_prefix(valid ? static_cast<std::size_t>(next - text.data()) : 1);
  return valid ? std::optional(codePoint) : std::nullopt;
}

void appendUtf8(std::string& out, char32_t codePoint) { utf8::unchecked::append(codePoint, std::back_inserter(out)); }

bool isValidUtf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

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
  unfinished_ += chunk;
  std::u16string units(unfinished_.size() / 2, 0);
  for (std::size_t at = 0; at < units.size(); ++at) {
    const auto byte = [&](bool second) { return static_cast<std::uint8_t>(unfinished_[(2 * at) + (second ? 1 : 0)]); };
    units[at] = static_cast<char16_t>(byte(!bigEndian_) << 8U | byte(bigEndian_));
  }
  auto next = units.begin();
  while (next != units.end()) {
    char32_t codePoint = kReplacementCharacter;
    const auto status = utf8::internal::validate_next16(next, units.end(), codePoint);
    if (status == utf8::internal::NOT_ENOUGH_ROOM) {
      break;
    }
    if (status != utf8::internal::UTF8_OK) {
      ++unpairedSurrogates_;
      ++next;
    }
    appendUtf8(out, codePoint);
  }
  unfinished_.erase(0, 2 * static_cast<std::size_t>(next - units.begin()));
}

std::string_view TextDecoder::decode(std::string_view chunk, bool isLast) {
  if (!started_) {
    chunk = start_ += chunk;
    const auto couldFollow = [&](std::string_view mark) { return mark != chunk && mark.starts_with(chunk); };
    if (!isLast && std::ranges::any_of(kMarks, couldFollow)) {
      return {};
    }
    started_ = true;
    const TextEncoding encoding = detectEncoding(chunk);
    chunk.remove_prefix(markOf(encoding).size());
    utf16_ = isUtf16(encoding) ? std::optional(Utf16Decoder(encoding)) : std::nullopt;
  }
  if (!utf16_) {
    return chunk;
  }
  text_.clear();
  utf16_->decode(chunk, text_);
  return text_;
}

std::string decodeStart(std::string_view firstBytes) { return std::string(TextDecoder().decode(firstBytes, true)); }

Result<DecodedText> decodeText(std::string bytes) {
  if (bytes.size() > limits::kDocumentBytes) {
    return fail(fmt::format("the file is larger than the limit of {}", byteSize(limits::kDocumentBytes)));
  }
  const TextEncoding encoding = detectEncoding(bytes);
  bytes.erase(0, markOf(encoding).size());
  if (isUtf16(encoding)) {
    Utf16Decoder decoder(encoding);
    decoder.decode(std::exchange(bytes, {}), bytes);
    if (decoder.midCharacter() || decoder.unpairedSurrogates() != 0) {
      return fail("the file starts as UTF-16 but holds half a character; it may be cut short or damaged");
    }
  }
  return DecodedText{std::move(bytes), encoding};
}

std::string encodeText(std::string_view text, TextEncoding encoding) {
  std::string bytes(markOf(encoding));
  if (!isUtf16(encoding)) {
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
