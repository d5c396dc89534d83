
#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/pattern_row.hpp>
#include <keyroute/evidence/dump/detail/plain_row.hpp>

namespace keyroute::dump::detail {
namespace {

std::string sourceOfLayout(const Layout& layout) {
  if (!layout.tool.empty()) {
    return std::string(layout.tool);
  }
  const std::string_view tool = holds(layout.pattern, "%k{") ? "rpk -f" : "kcat -f";
  const bool isOurOwn = layout.passesOtherLines || holds(layout.pattern, "%*");
  return fmt::format("{} '{}'", isOurOwn ? "the format" : tool, printable(layout.pattern));
}

class PatternParser final : public Parser {
 public:
  PatternParser(Output& output, const Layout& layout)
      : Parser(output),
        layout_(layout),
        tokens_(compilePattern(layout.pattern, !layout.tool.empty()).value_or(std::vector<PatternToken>())),
        plainColumns_(plain::columnsOf(tokens_)) {
    output.summary().source = sourceOfLayout(layout);
    layout_.pattern = {};  // It may not outlive this call.
  }

 private:
  void takePlainRows(std::string_view& text) override {
    if (plainColumns_.empty()) {
      return;
    }
    Output& out = output();
    std::string_view rest = text;
    std::uint64_t row = line();
    // `readRow` sets the fields of a plain row, and no row of this pattern sets any but those and the three here,
    // so the record need not be cleared.
    while (const std::size_t size = plain::readRow(rest, plainColumns_, out.current())) {
      Record& record = out.current();
      record.line = row;
      record.keyLost = false;
      record.tombstone = false;
      out.commit();
      rest.remove_prefix(size);
      ++row;
    }
    passLines(row - line());
    text = rest;
  }

  bool takeRow(std::string_view& text, bool atEnd) override {
    std::string_view next = text;
    const auto firstLine = takeWholeLine(next, atEnd);
    if (!firstLine) {
      return false;
    }
    const bool isEmpty = layout_.knowsItsLines() ? isBlank(*firstLine) : withoutReturn(*firstLine).empty();
    if (!isEmpty && !isToolMessage(withoutReturn(*firstLine))) {
      PatternRow row(text, atEnd, layout_, output().start(line()), output());
      const PatternRow::Match match = row.match(tokens_);
      if (match == PatternRow::Match::NeedsMore) {
        return false;
      }
      if (match == PatternRow::Match::Yes) {
        row.commit();
        next = row.rest();
      } else if (!layout_.passesOtherLines) {
        output().reject(line(), *firstLine, row.why());
        next = layout_.knowsItsLines() ? row.nextChance() : next;
      } else if (row.started()) {
        output().broken(line(), row.why());
        next = row.nextChance();
      }
    }
    text = next;
    return true;
  }

  Layout layout_;
  std::vector<PatternToken> tokens_;
  std::vector<plain::Kind> plainColumns_;
};

}  // namespace

std::unique_ptr<Parser> makePatternParser(Output& output, const Layout& layout) {
  return std::make_unique<PatternParser>(output, layout);
}

}  // namespace keyroute::dump::detail
