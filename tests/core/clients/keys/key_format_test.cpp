#include <doctest/doctest.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/clients/keys/key_format.hpp>

using namespace keyroute;

namespace {

std::string hexOfKey(std::string_view format, std::string_view text, std::optional<keys::Framing> framing = {}) {
  const Result<std::string> bytes = keys::encodeKey(text, *keys::findKeyFormat(format).value(), framing);
  return bytes ? toHex(*bytes) : "refused";
}

}  // namespace

TEST_CASE("integer keys") {
  CHECK(hexOfKey("int32", "42") == "0000002a");
  CHECK(hexOfKey("int64-be", "-2") == "fffffffffffffffe");
  CHECK(hexOfKey("int32le", "4294967295") == "ffffffff");
  CHECK(hexOfKey("int16", "-32768") == "8000");
  CHECK(hexOfKey("int16", "-0") == "0000");
  CHECK(hexOfKey("int128le", "18446744073709551617") == "01000000000000000100000000000000");
  for (const char* bad : {"65536", "-32769", "", "-", " 1", "1.0", "0x1"}) {
    CHECK(hexOfKey("int16", bad) == "refused");
  }
}

TEST_CASE("UUID keys") {
  constexpr std::string_view kUuid = "00112233-4455-6677-8899-AABBCCDDEEFF";
  CHECK(hexOfKey("uuid", kUuid) == toHex("00112233-4455-6677-8899-aabbccddeeff"));
  CHECK(hexOfKey("uuid-bytes", kUuid) == "00112233445566778899aabbccddeeff");
  CHECK(hexOfKey("uuid-dotnet", kUuid) == "33221100554477668899aabbccddeeff");
  CHECK(hexOfKey("uuid", kUuid.substr(1)) == "refused");
}

TEST_CASE("text is never trimmed, and JSON keeps its quotes") {
  CHECK(hexOfKey("text", " a\r") == "20610d");
  CHECK(hexOfKey("json", R"("abc")") == toHex(R"("abc")"));
  CHECK(hexOfKey("json", R"({ "b": [1, 2], "a": "\u0041" })") == toHex(R"({"b":[1,2],"a":"A"})"));
  CHECK(hexOfKey("json", "abc") == "refused");
  for (const char* unsettled : {"1.50", "[1e3]", "-0", R"({"a":1,"a":2})", "\"\U0001F600\"", "9223372036854775808"}) {
    CHECK(hexOfKey("json", unsettled) == "refused");
  }
  CHECK(hexOfKey("json", R"("\u001b")") == "refused");
}

TEST_CASE("schema-registry framing comes before the payload") {
  CHECK(hexOfKey("avro-string", "ab", keys::Framing{258, false}) == "0000000102046162");
  CHECK(hexOfKey("avro-long", "-65", keys::Framing{1, false}) == "00000000018101");
  CHECK(hexOfKey("hex", "0a01", keys::Framing{7, true}) == "0000000007000a01");
}
