#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/parser.hpp>

namespace keyroute::dump::detail {
namespace {

class KeysParser final : public Parser {
 public:
  KeysParser(Output& output, bool blankLineIsKey) : Parser(output), everyLineIsKey_(blankLineIsKey) {
    output.summary().source = "a list of keys";
  }

  std::size_t parse(std::string_view text, bool atEnd) override {
    std::string_view rest = text;
    while (const auto row = takeWholeLine(rest, atEnd)) {
      const std::string_view key = withoutReturn(*row);
      if (everyLineIsKey_ || (!isBlank(key) && !isToolMessage(key))) {
        output().start(line()).key = key;
        output().commit();
      }
      passLines(1);
    }
    return text.size() - rest.size();
  }

 private:
  bool everyLineIsKey_;
};

}  // namespace

std::unique_ptr<Parser> makeKeysParser(Output& output, bool blankLineIsKey) {
  return std::make_unique<KeysParser>(output, blankLineIsKey);
}

}  // namespace keyroute::dump::detail
