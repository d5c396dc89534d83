#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/parser.hpp>

namespace keyroute::dump::detail {
namespace {

class KeysParser final : public Parser {
 public:
  KeysParser(Output& output, bool blankLineIsKey) : Parser(output), everyLineIsKey_(blankLineIsKey) {
    output.summary().source = "a list of keys";
  }

 private:
  bool takeRow(std::string_view& text, bool atEnd) override {
    const auto row = takeWholeLine(text, atEnd);
    if (row && (everyLineIsKey_ || (!isBlank(*row) && !isToolMessage(withoutReturn(*row))))) {
      output().start(line()).key = withoutReturn(*row);
      output().commit();
    }
    return row.has_value();
  }

  bool everyLineIsKey_;
};

}  // namespace

std::unique_ptr<Parser> makeKeysParser(Output& output, bool blankLineIsKey) {
  return std::make_unique<KeysParser>(output, blankLineIsKey);
}

}  // namespace keyroute::dump::detail
