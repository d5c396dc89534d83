#include <doctest/doctest.h>

#include <keyroute/base/json/edit.hpp>

#include "tests/support/data.hpp"

using namespace keyroute;
using namespace std::string_literals;

TEST_CASE("a node knows its value, text and place") {
  const json::Document document =
      test::parseJson("{\"é\": 1,\r\n \"a.b\": [true, {\"k\\n\": \"x\\u00e9\"}, -1.0e2, null]}");
  const json::Node list = document.root()["a.b"];
  const std::vector<json::Node> items(list.begin(), list.end());
  REQUIRE(items.size() == 4);
  CHECK(items[0].boolean() == true);
  CHECK(items[1]["k\n"].string() == "xé");
  CHECK(items[2].integer() == -100);
  CHECK(items[2].source() == "-1.0e2");
  CHECK(items[2].place().line == 2);
  CHECK(items[2].place().path == R"(["a.b"][2])");
  CHECK(document.root()["é"].place().column == 7);
  CHECK((items[3].exists() && !items[3].isSet()));
  CHECK_FALSE(document.root()["nothing"]["deeper"].exists());
  CHECK(json::minify(list) == R"([true,{"k\n":"xé"},-1.0e2,null])");
}

TEST_CASE("a whole number is read exactly or not at all") {
  CHECK(test::parseJson("9223372036854775807").root().integer() == 9223372036854775807);
  CHECK_FALSE(test::parseJson("9223372036854775808").root().integer().has_value());
  CHECK_FALSE(test::parseJson("9007199254740995.0").root().integer().has_value());
  CHECK_FALSE(test::parseJson("1.5").root().integer().has_value());
}

TEST_CASE("a syntax error has a place and the likely fix") {
  const auto problemOf = [](const std::string& text) {
    const auto document = json::Document::parse(text);
    return document ? "parsed" : describe(document.error(), "f");
  };
  const auto says = [&](const std::string& text, std::string_view start, std::string_view end) {
    const std::string problem = problemOf(text);
    CHECK_MESSAGE((problem.starts_with(start) && problem.ends_with(end)), problem);
  };
  says("{\"a\": 1,\n}", "f:2:1:", "remove the comma before it");
  says("{\"a\": 1\n \"bcd\": 2}", "f:2:2:", "is missing before it");
  says("{ // note\n}", "f:1:3:", "remove this one");
  says("{'a': 1}", "f:1:2:", "use plain double quotes");
  says("{\"a\": [1", "f:1:9:", "cut short");
  says("{\"a\": \"\xe9t\"}", "f:1:", "save the file as UTF-8");
  says("[1e999]", "f:1:2:", "too large");
  says("{}\0{}"s, "f:1:3:", "remove it");
  says("{\0}\0"s, "f:", "without a byte-order mark; save it as UTF-8");
  says(" \n", "f:", "empty");
  says(std::string(100'000, '['), "f:1:65:", "64 levels");
  CHECK(problemOf("{\"password\": \"hunter2\n\"}").find("hunter2") == std::string::npos);
}

TEST_CASE("an edit leaves all other text as it was") {
  const json::Document document =
      test::parseJson("{\r\n\t\"a\":  1.50,\r\n\t\"b\": {\"x\":1, \"y\":2},\r\n\t\"c\": []\r\n}\r\n");
  const json::Node root = document.root();
  json::Edit edit(document);
  CHECK(edit.text() == document.text());
  SUBCASE("adding follows the neighbours") {
    edit.set(root, "d", "true");
    edit.set(root["b"], "z", "3");
    edit.append(root["c"], "7");
    CHECK(edit.text() ==
          "{\r\n\t\"a\":  1.50,\r\n\t\"b\": {\"x\":1, \"y\":2, \"z\":3},\r\n\t\"c\": [7],\r\n\t\"d\": true\r\n}\r\n");
  }
  SUBCASE("removing takes the right comma") {
    edit.remove(root["b"]["x"]);
    edit.remove(root["c"]);
    edit.set(root, "a", "2");
    CHECK(edit.text() == "{\r\n\t\"a\":  2,\r\n\t\"b\": {\"y\":2}\r\n}\r\n");
  }
  SUBCASE("removing everything leaves an empty object") {
    for (const json::Node member : root) {
      edit.remove(member);
    }
    CHECK(edit.text() == "{}\r\n");
  }
}
