#include <keyroute/routing/groupid/pasted.hpp>

#include <algorithm>
#include <string>

#include <keyroute/base/text.hpp>
#include <keyroute/base/typed_number.hpp>

namespace keyroute::groupid {
namespace {

constexpr std::string_view kAroundId = " \t\r\n\"'`()[]{}<>,;:=.";
constexpr std::size_t kFullHexLength = 18;

Result<GroupId> parseAmidPunctuation(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kAroundId), text.size()));
  text = text.substr(0, text.find_last_not_of(kAroundId) + 1);
  return parseGroupId(text.find(',') != std::string_view::npos ? plainNumber(text) : std::string(text));
}

}  // namespace

Result<PastedId> findGroupId(std::string_view text) {
  const std::string lower = lowerCase(trim(text));
  const Result<GroupId> whole = parseAmidPunctuation(lower);
  if (whole) {
    return PastedId{*whole, lower.starts_with("0x") && lower.size() == kFullHexLength};
  }
  // Iggy's logs call the packed id a namespace.
  for (const std::string_view label : {"group_id", "groupid", "group id", "group-id", "group", "namespace"}) {
    const std::size_t at = lower.find(label);
    const std::size_t start = at == std::string::npos ? at : lower.find_first_not_of(kAroundId, at + label.size());
    if (start == std::string::npos || start == at + label.size()) {
      continue;
    }
    const std::string_view rest = std::string_view(lower).substr(start);
    if (const Result<GroupId> id = parseAmidPunctuation(rest.substr(0, rest.find_first_of(" \t\"')]};")))) {
      return PastedId{*id, label.ends_with("id")};
    }
  }
  return fail(whole.error().message);
}

}  // namespace keyroute::groupid
