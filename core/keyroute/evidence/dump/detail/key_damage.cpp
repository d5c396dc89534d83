#include <keyroute/evidence/dump/detail/key_damage.hpp>

#include <algorithm>

#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/base/words.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>

namespace keyroute::dump::detail {
namespace {

constexpr std::size_t kSpreadsheetDigits = 15;

/// `4.00012E+11`, `4,00012E+11` or `4e+11`.
bool isScientific(std::string_view key) {
  if (key.size() < 4 || !isDigit(key.front()) || isDigit(key[1])) {
    return false;
  }
  takeRun(key, "0123456789.,");
  return (takePrefix(key, "E+") || takePrefix(key, "e+")) && !takeRun(key, kDecimalDigits).empty() && key.empty();
}

/// Such as `Ã¼` for `ü`: the two bytes of a Latin letter, each encoded once more.
bool isEncodedTwice(std::string_view key) { return holds(key, "\xc3\x83\xc2") || holds(key, "\xc3\xa2\xe2\x82\xac"); }

}  // namespace

bool hasReplacementCharacter(std::string_view text) { return holds(text, "\xef\xbf\xbd"); }

bool hasControlByte(std::string_view key) {
  return std::ranges::any_of(key, [](char byte) { return static_cast<unsigned char>(byte) < '\t'; });
}

std::string_view likelyDamage(std::string_view key) {
  if (isAscii(key)) {
    return isScientific(key) ? cause::kRounded : "";
  }
  if (hasReplacementCharacter(key)) {
    return cause::kReplaced;
  }
  if (!isValidUtf8(key)) {
    return hasControlByte(key) ? "" : cause::kNotUtf8;
  }
  return isEncodedTwice(key) ? cause::kMisdecoded : "";
}

bool isLongNumber(std::string_view key) { return key.size() > kSpreadsheetDigits && leadingDigits(key) == key.size(); }

bool isZeroFilled(std::string_view key) {
  return isLongNumber(key) && key.front() != '0' && key.find_last_not_of('0') < kSpreadsheetDigits;
}

}  // namespace keyroute::dump::detail
