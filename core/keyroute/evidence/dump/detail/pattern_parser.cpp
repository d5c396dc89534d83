#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/dump/detail/capture_row.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/parser.hpp>
#include <keyroute/evidence/dump/detail/pattern.hpp>

namespace keyroute::dump::detail {
namespace {

/// Matches one row against a pattern, token by token.
class PatternRow {
 public:
  enum class Match : std::uint8_t { Yes, No, NeedsMore };

  PatternRow(std::string_view text, bool atEnd, Record& record, Output& output)
      : rest_(text), atEnd_(atEnd), record_(record), output_(output) {}

  Match match(std::span<const PatternToken> tokens) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      // The last token is a line end, so every field has one after it.
      if (const Match result = take(tokens[i], tokens[std::min(i + 1, tokens.size() - 1)]); result != Match::Yes) {
        return result;
      }
    }
    return Match::Yes;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] const std::string& why() const { return why_; }
  [[nodiscard]] bool doubtfulNull() const { return doubtfulNull_; }

 private:
  using Kind = PatternToken::Kind;
  using Spelling = PatternToken::Spelling;

  Match refuse(std::string why) {
    why_ = std::move(why);
    return Match::No;
  }

  Match take(const PatternToken& token, const PatternToken& next) {
    if (!seeLine()) {
      return Match::NeedsMore;
    }
    switch (token.kind) {
      case Kind::Literal:
        return takeLiteral(token.literal);
      case Kind::LineEnd:
        return takeLineEnd();
      case Kind::Key:
        return takeKey(token, next);
      case Kind::Value:
        return takeValue(token, next);
      case Kind::Topic:
        record_.topic = takeUpTo(next);
        return Match::Yes;
      case Kind::Headers:
        takeUpTo(next);
        return Match::Yes;
      default:
        return takeNumber(token.kind, takeUpTo(next));
    }
  }

  /// Finds the end of the current line, once. False if it has not arrived.
  bool seeLine() {
    if (!afterLine_) {
      std::string_view after = rest_;
      const auto line = takeWholeLine(after, atEnd_);
      if (!line && !atEnd_) {
        return false;
      }
      afterLine_ = after;
      tailBytes_ = rest_.size() - withoutReturn(line.value_or("")).size();
    }
    return true;
  }

  [[nodiscard]] std::string_view restOfLine() const { return rest_.substr(0, rest_.size() - tailBytes_); }

  std::string_view takeUpTo(const PatternToken& next) {
    std::string_view text = restOfLine();
    text = next.kind == Kind::Literal ? text.substr(0, text.find(next.literal)) : text;
    rest_.remove_prefix(text.size());
    return text;
  }

  Match takeLiteral(std::string_view literal) {
    if (restOfLine().starts_with(literal)) {
      rest_.remove_prefix(literal.size());
      return Match::Yes;
    }
    // Editors strip the white space that an empty last field leaves behind.
    const bool stripped = restOfLine().empty() && isBlank(literal) && (keySize_ ? *keySize_ <= 0 : false);
    return stripped ? Match::Yes : refuse(fmt::format("the row ends or differs where {} should be", inQuotes(literal)));
  }

  Match takeLineEnd() {
    if (!restOfLine().empty()) {
      return refuse("the row goes on past its last field");
    }
    rest_ = afterLine_.value_or("");
    afterLine_.reset();
    return Match::Yes;
  }

  Match takeNumber(Kind kind, std::string_view text) {
    if (kind == Kind::Partition) {
      record_.partition = readPartition(text);
      return record_.partition ? Match::Yes : refuse(whyNotPartition(text));
    }
    const auto number = parseInteger<std::int64_t>(text);
    if (!number || *number < -1) {
      return refuse(fmt::format("{} stands where a number should", inQuotes(text, 24)));
    }
    if (kind == Kind::Time) {
      record_.timeMs = readTime(text);
    } else if (kind == Kind::KeySize) {
      keySize_ = number;
      return std::cmp_greater(*number, limits::kKeyBytes)
                 ? refuse(fmt::format("the key's length is above the limit of {}", byteSize(limits::kKeyBytes)))
                 : Match::Yes;
    } else if (kind == Kind::ValueSize) {
      record_.valueBytes = readSize(text);
      return record_.valueBytes ? Match::Yes : refuse("the value's size is above 4 GiB");
    }
    return Match::Yes;
  }

  /// Takes exactly `size` bytes, line ends among them, if `next` follows.
  Match takeSized(std::size_t size, const PatternToken& next, std::string_view& text) {
    const std::size_t lookAhead = std::max<std::size_t>(next.literal.size(), 2);
    if (rest_.size() < size + lookAhead && !atEnd_) {
      return Match::NeedsMore;
    }
    if (rest_.size() < size) {
      return Match::No;
    }
    const std::string_view after = rest_.substr(size);
    if (next.kind == Kind::Literal ? !after.starts_with(next.literal)
                                   : !after.empty() && !after.starts_with('\n') && !after.starts_with("\r\n")) {
      return Match::No;
    }
    text = rest_.substr(0, size);
    rest_ = after;
    afterLine_.reset();
    return Match::Yes;
  }

  Match takeValue(const PatternToken& token, const PatternToken& next) {
    std::string_view text;
    if (token.spelling == Spelling::Raw && record_.valueBytes.value_or(0) > 0 &&
        *record_.valueBytes < limits::kDumpRecordBytes / 2) {
      if (const Match sized = takeSized(*record_.valueBytes, next, text); sized != Match::No) {
        return sized;
      }
    }
    const std::size_t size = takeUpTo(next).size();
    const std::size_t decoded = token.spelling == Spelling::Hex ? size / 2 : size / 4 * 3;
    record_.valueBytes =
        record_.valueBytes.value_or(static_cast<std::uint32_t>(token.spelling == Spelling::Raw ? size : decoded));
    return Match::Yes;
  }

  Match takeKey(const PatternToken& token, const PatternToken& next) {
    if (token.spelling != Spelling::Raw) {
      return takeSpelledKey(token.spelling, takeUpTo(next));
    }
    if (!keySize_) {
      const std::string_view text = takeUpTo(next);
      doubtfulNull_ = text.empty() || text == "NULL" || text == "null";
      record_.key = doubtfulNull_ ? Key() : text;
      record_.keyLost = hasReplacementCharacter(text);
      return Match::Yes;
    }
    std::string_view text;
    if (*keySize_ > 0) {
      if (const Match sized = takeSized(static_cast<std::size_t>(*keySize_), next, text); sized != Match::No) {
        record_.key = text;
        return sized;
      }
    }
    text = takeUpTo(next);
    if (*keySize_ <= 0 && (text.empty() || text == "NULL")) {
      record_.key = *keySize_ == 0 ? Key("") : Key();
      return Match::Yes;
    }
    // Re-encoding a file changes the length of every key that is not ASCII.
    record_.key = text;
    record_.keyLost = std::ranges::any_of(text, [](char byte) { return static_cast<unsigned char>(byte) > 0x7f; });
    return record_.keyLost ? Match::Yes : refuseLength(text.size());
  }

  Match takeSpelledKey(Spelling spelling, std::string_view text) {
    if (text.empty() && keySize_.value_or(0) <= 0) {
      doubtfulNull_ = keySize_ != -1;
      return Match::Yes;
    }
    Result<std::string> bytes = spelling == Spelling::Hex ? fromHex(text) : fromBase64(text);
    if (!bytes) {
      return refuse("the key does not decode: " + bytes.error().message);
    }
    // rpk can give the length of either the bytes or their spelling.
    if (keySize_ && std::cmp_not_equal(*keySize_, bytes->size()) && std::cmp_not_equal(*keySize_, text.size())) {
      return refuseLength(bytes->size());
    }
    record_.key = output_.keep(std::move(*bytes));
    return Match::Yes;
  }

  Match refuseLength(std::size_t found) {
    return refuse(fmt::format("the key has {} where its length says {}", counted(found, "byte"), keySize_.value_or(0)));
  }

  std::string_view rest_;
  bool atEnd_;
  Record& record_;
  Output& output_;
  std::optional<std::string_view> afterLine_;
  std::size_t tailBytes_ = 0;  ///< From the current line's end to the end of the text.
  std::optional<std::int64_t> keySize_;
  bool doubtfulNull_ = false;
  std::string why_;
};

class PatternParser final : public Parser {
 public:
  PatternParser(Output& output, std::vector<PatternToken> tokens)
      : Parser(output), tokens_(std::move(tokens)), isCapture_(compilePattern(kCapturePattern) == tokens_) {}

 private:
  void takePlainRows(std::string_view& text) override {
    Output& out = output();
    std::string_view rest = text;
    std::uint64_t row = line();
    while (const std::size_t size = isCapture_ ? capture::readRow(rest, out.start(row)) : 0) {
      out.commit();
      rest.remove_prefix(size);
      ++row;
    }
    passLines(row - line());
    text = rest;
  }

  bool takeRow(std::string_view& text, bool atEnd) override {
    std::string_view afterFirstLine = text;
    const auto firstLine = takeWholeLine(afterFirstLine, atEnd);
    if (!firstLine) {
      return false;
    }
    if (!withoutReturn(*firstLine).empty() && !isToolMessage(*firstLine)) {
      PatternRow row(text, atEnd, output().start(line()), output());
      const PatternRow::Match match = row.match(tokens_);
      if (match == PatternRow::Match::NeedsMore) {
        return false;
      }
      if (match == PatternRow::Match::Yes) {
        output().commit(row.doubtfulNull());
        text = row.rest();
        return true;
      }
      output().reject(line(), *firstLine, row.why());
    }
    text = afterFirstLine;
    return true;
  }

  std::vector<PatternToken> tokens_;
  bool isCapture_;
};

}  // namespace

Result<std::unique_ptr<Parser>> makePatternParser(Output& output, std::string_view pattern) {
  output.summary().source =
      fmt::format("{} -f '{}'", pattern.find('{') == std::string_view::npos ? "kcat" : "rpk", printable(pattern));
  return compilePattern(pattern).map([&](std::vector<PatternToken> tokens) -> std::unique_ptr<Parser> {
    return std::make_unique<PatternParser>(output, std::move(tokens));
  });
}

}  // namespace keyroute::dump::detail
