#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/syntaxes.hpp>

namespace keyroute::dump::detail {
namespace {

class KeysParser final : public Parser {
 public:
  KeysParser(Output& output, KeyListOptions options) : Parser(output), options_(options) {
    output.summary().source = "a list of keys";
  }

 private:
  bool takeRow(std::string_view& text, bool atEnd) override {
    const auto row = takeWholeLine(text, atEnd);
    const std::string_view key = withoutReturn(row.value_or(""));
    if (!row || (!options_.blankLineIsKey && (isBlank(key) || isToolMessage(key)))) {
      return row.has_value();
    }
    if (line() <= options_.titleLines) {
      output().passTitle(line());
      return true;
    }
    Record& record = output().start(line());
    record.key = key;
    if (options_.mayBeDamaged) {
      output().setShownKey(record, key);
    }
    output().commit();
    return true;
  }

  KeyListOptions options_;
};

}  // namespace

Reading readingOfKeys(KeyListOptions options) {
  return {.open = [options](Output& output) { return std::make_unique<KeysParser>(output, options); },
          .isKeyList = true};
}

}  // namespace keyroute::dump::detail
