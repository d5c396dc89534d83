#include <keyroute/base/json/write.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/unicode.hpp>

namespace keyroute::json {
namespace {

std::string dumpSafely(const Json& value, int indent) {
  std::string dumped = value.dump(indent, ' ', false, Json::error_handler_t::replace);
  if (std::ranges::all_of(dumped, [](char byte) { return static_cast<unsigned char>(byte) < 0x7f; })) {
    return dumped;
  }
  // nlohmann escapes only what JSON demands, which leaves DEL, the C1 controls and direction marks.
  std::string text;
  for (std::string_view rest = dumped; !rest.empty();) {
    const char32_t codePoint = takeCodePoint(rest).value_or(0xfffd);
    if (codePoint != '\n' && isUnsafeToShow(codePoint)) {
      text += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(codePoint));
    } else {
      appendUtf8(text, codePoint);
    }
  }
  return text;
}

}  // namespace

std::string compact(const Json& value) { return dumpSafely(value, -1); }

std::string pretty(const Json& value) { return dumpSafely(value, 2); }

Json toJson(const Finding& finding) {
  const auto known = []<typename T>(const T& value) { return value == T{} ? Json(nullptr) : Json(value); };
  return {{"severity", severityName(finding.severity)},
          {"code", finding.code},
          {"message", finding.message},
          {"fix", known(finding.fix)},
          {"line", known(finding.place.line)},
          {"column", known(finding.place.column)},
          {"path", known(finding.place.path)}};
}

}  // namespace keyroute::json
