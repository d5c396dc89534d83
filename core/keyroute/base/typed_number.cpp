#include <keyroute/base/typed_number.hpp>

#include <algorithm>
#include <vector>

#include <keyroute/base/text.hpp>

namespace keyroute {
namespace {

bool isRunOfDigits(std::string_view text) { return text.find_first_not_of("0123456789") == std::string_view::npos; }

bool commasMarkThousands(std::string_view whole) {
  const std::vector<std::string_view> groups = split(whole, ',');
  return groups.size() == 1 ||
         (!groups.front().empty() && groups.front().size() <= 3 && groups.front().front() != '0' &&
          std::all_of(groups.begin() + 1, groups.end(), [](std::string_view group) { return group.size() == 3; }));
}

}  // namespace

std::string plainNumber(std::string_view typed) {
  typed = trim(typed);
  const std::string sign = typed.starts_with('-') ? "-" : "";
  std::string_view rest = typed.substr(sign.size());
  std::size_t zeros = 0;
  if (const std::size_t scale = rest.empty() ? std::string_view::npos : std::string_view("KkMGT").find(rest.back());
      scale != std::string_view::npos) {
    zeros = 3 * std::max<std::size_t>(scale, 1);
    rest = trim(rest.substr(0, rest.size() - 1));
  }
  const auto [whole, decimals] = splitOnce(rest, '.');
  std::string digits(whole);
  std::erase_if(digits, [](char character) { return character == ',' || character == '_'; });
  if (digits.empty() || !isRunOfDigits(digits) || !isRunOfDigits(decimals) || !commasMarkThousands(whole)) {
    return std::string(typed);
  }
  // The point is moved in the text, since a multiplication would round.
  const std::size_t moved = std::min(zeros, decimals.size());
  digits.append(decimals.substr(0, moved)).append(zeros - moved, '0');
  return sign + digits + (moved < decimals.size() ? "." : "") + std::string(decimals.substr(moved));
}

}  // namespace keyroute
