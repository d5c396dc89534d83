#include <doctest/doctest.h>

#include <keyroute/changes/check/report.hpp>

using namespace keyroute;

TEST_CASE("an annotation stays one command, whatever its finding and file name hold") {
  const Finding finding{Severity::Breaking, "keys-moved", "50%0A\n::error::x", "do\rthis", {3, 7, {}}};
  CHECK(
      check::githubAnnotation(finding, "a,b:c\n.json") ==
      R"(::error file=a%2Cb%3Ac\n.json,line=3,col=7,title=keys-moved (breaking)::50%250A\n::error::x%0Afix: do\rthis)");
  CHECK(check::githubAnnotation({Severity::Note, "c", "m", {}, {}}, "f") == "::notice file=f,title=c (note)::m");
}

TEST_CASE("a summary counts the gravest findings first") {
  const Finding warning{Severity::Warning, {}, {}, {}, {}};
  CHECK(check::summarise({warning, Finding(), warning}, 1) == "1 error and 2 warnings; ran 1 test.");
  CHECK(check::summarise({}, 0) == "No problems found.");
}
