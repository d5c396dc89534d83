#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <keyroute/evidence/dump/detail/layouts.hpp>
#include <keyroute/evidence/dump/detail/pattern.hpp>

namespace keyroute::dump::detail {

/// Matches one row against a pattern, token by token.
class PatternRow {
 public:
  enum class Match : std::uint8_t { Yes, No, NeedsMore };

  PatternRow(std::string_view text, bool atEnd, const Layout& layout, Record& record, Output& output)
      : rest_(text), atEnd_(atEnd), layout_(layout), record_(record), output_(output) {}

  Match match(std::span<const PatternToken> tokens);
  /// Hands on the record of a row that matched.
  void commit();

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] const std::string& why() const { return why_; }
  /// False if not even the first line opens as the pattern does.
  [[nodiscard]] bool started() const { return started_; }
  /// After a failure: the text from the first line that may belong to another record.
  [[nodiscard]] std::string_view nextChance() const { return nextChance_; }

 private:
  using Kind = PatternToken::Kind;
  using Spelling = PatternToken::Spelling;

  Match refuse(std::string why);
  Match refuseLength(std::size_t found);
  /// Finds the end of the current line, once. False if it has not arrived.
  bool seeLine();
  [[nodiscard]] std::string_view restOfLine() const { return rest_.substr(0, rest_.size() - tailBytes_); }
  /// The length of `literal` as it stands at the front of `text`.
  [[nodiscard]] std::optional<std::size_t> literalAt(std::string_view text, std::string_view literal) const;
  [[nodiscard]] std::size_t findLiteral(std::string_view text, std::string_view literal) const;

  Match takeLineOf(std::span<const PatternToken> line);
  Match take(const PatternToken& token, const PatternToken& next);
  std::string_view takeUpTo(const PatternToken& next);
  Match takeLiteral(std::string_view literal);
  Match takeLineEnd();
  Match takeNumber(Kind kind, std::string_view text);
  /// Takes exactly `size` bytes, line ends among them, if `next` follows.
  Match takeSized(std::size_t size, const PatternToken& next, std::string_view& text);
  Match takeValue(const PatternToken& token, const PatternToken& next);
  Match takeKey(const PatternToken& token, const PatternToken& next);
  void takeShownKey(std::string_view text);
  Match takeSpelledKey(Spelling spelling, std::string_view text);

  std::string_view rest_;
  bool atEnd_;
  const Layout& layout_;
  Record& record_;
  Output& output_;
  std::optional<std::string_view> afterLine_;
  std::size_t tailBytes_ = 0;  ///< From the current line's end to the end of the text.
  std::optional<std::int64_t> keySize_;
  std::string_view time_;
  bool doubtfulNull_ = true;
  bool started_ = false;
  std::string_view nextChance_;
  std::string why_;
};

}  // namespace keyroute::dump::detail
