#include <doctest/doctest.h>

#include <keyroute/base/brief.hpp>

namespace keyroute {
namespace {

TEST_CASE("a brief has its subject, findings, facts and command in both forms") {
  const Brief brief{"orders",
                    "Keys are split.",
                    {{Severity::Error, "code", "One strays", "run `keyroute audit --repair-list FILE`, then wait"}},
                    {"2 writers."},
                    "keyroute audit data"};
  CHECK(asText(brief) ==
        "orders: Keys are split.\n\n- error: One strays.\n  Fix: run `keyroute audit --repair-list FILE`, then wait\n"
        "- 2 writers.\n\nkeyroute audit data\n");
  CHECK(asMarkdown(brief) ==
        "**orders**: Keys are split.\n\n- **error**: One strays.\n  - Fix: run `keyroute audit --repair-list FILE`, "
        "then wait\n- 2 writers.\n\n```sh\nkeyroute audit data\n```\n");
}

TEST_CASE("users' text stays text in Markdown") {
  const auto markdownOf = [](const char* text) { return asMarkdown({.headline = text}); };
  CHECK(markdownOf("a <img src=x> ![b](http://c) @all") == "a `<img` `src=x>` `![b](http://c)` `@all`\n");
  CHECK(markdownOf("see WWW.a.b and\n# title") == "see `WWW.a.b` `and\\n#` title\n");
  CHECK(markdownOf("use a_b; or c_d") == "use `a_b`; or `c_d`\n");
  CHECK(markdownOf("1. `a *b*") == "`1.` `` `a `` `*b*`\n");
  CHECK(markdownOf("`a`*b* ``") == "`` `a`*b* `` ``` `` ```\n");
  CHECK(asMarkdown({.command = "a '```'\n"}) == "````sh\na '```'\\n\n````\n");
  CHECK(asText({.headline = "\x1b[2J"}) == "\\x1b[2J\n");
}

}  // namespace
}  // namespace keyroute
