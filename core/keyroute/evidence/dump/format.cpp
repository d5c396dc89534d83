#include <keyroute/evidence/dump/format.hpp>

#include <array>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/decoder.hpp>
#include <keyroute/evidence/dump/detail/detect.hpp>
#include <keyroute/evidence/dump/detail/pattern.hpp>

namespace keyroute::dump {

Result<Format> parseFormat(std::string_view name) {
  constexpr std::array<std::string_view, 6> kNames = {"kcat", "json", "console", "csv", "tsv", "keys"};
  constexpr std::array kSyntaxes = {Syntax::Pattern, Syntax::Json,  Syntax::Console,
                                    Syntax::Table,   Syntax::Table, Syntax::Keys};
  if (name.find('%') != std::string_view::npos) {
    return detail::compilePattern(name).map([&](const auto&) { return Format{Syntax::Pattern, std::string(name)}; });
  }
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (equalsIgnoringCase(name, kNames[i])) {
      return Format{kSyntaxes[i], std::string(kSyntaxes[i] == Syntax::Pattern ? kCapturePattern : "")};
    }
  }
  return fail(fmt::format("{} is neither a dump format nor a format string such as '%p\\t%k\\n'; {}", inQuotes(name),
                          suggestChoice(name, kNames)));
}

std::string captureCommand(std::string_view topic) {
  return fmt::format("kcat -b BROKER -t {} -C -e -f '{}' > dump.tsv", topic.empty() ? "TOPIC" : shellWord(topic),
                     kCapturePattern);
}

Likeness recognise(std::string_view firstBytes) {
  std::string text;
  detail::Decoder decoder([&](std::string_view more) -> Result<void> {
    text.append(more.substr(0, kHeadBytes - text.size()));
    return text.size() < kHeadBytes ? Result<void>{} : fail("enough");
  });
  const bool ended = decoder.feed(firstBytes) && decoder.finish() && !decoder.cutShort();
  const detail::Head head{text, ended && firstBytes.size() < kHeadBytes};
  detail::Output output;
  const Result<Format> format = detail::detectFormat(head, output);
  if (!format || trim(text).empty() || !detail::makeParser(*format, head, false, output)) {
    return Likeness::Other;
  }
  return format->syntax == Syntax::Keys ? Likeness::KeyList : Likeness::Dump;
}

}  // namespace keyroute::dump
