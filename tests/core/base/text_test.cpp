#include <array>

#include <doctest/doctest.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/name_index.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/random.hpp>
#include <keyroute/base/secrets.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>

using namespace keyroute;
using namespace std::string_literals;

TEST_CASE("printable text cannot steer a terminal") {
  CHECK(printable("plain é 日本") == "plain é 日本");
  CHECK(printable("\x1b[2J\r\n\t\0\x7f"s) == R"(\x1b[2J\r\n\t\x00\x7f)");
  CHECK(printable("\xc2\x9b\xe2\x80\x8f") == R"(\u009b\u200f)");
  CHECK(printable("\xc8\xc0\xaf\xed\xa0\x80") == R"(\xc8\xc0\xaf\xed\xa0\x80)");
  CHECK(inQuotes("ééé", 3) == "\"éé…\"");
}

TEST_CASE("a shell word stands for exactly its bytes") {
  CHECK(shellWord("shop/prod.json") == "shop/prod.json");
  CHECK(shellWord("") == "''");
  CHECK(shellWord("it's $(x)") == R"('it'\''s $(x)')");
  CHECK(shellWord("a\nb'") == R"($'a\x0ab\x27')");
}

TEST_CASE("hex and base64 read back every byte string") {
  Random random(1);
  for (std::size_t size = 0; size < 70; ++size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) {
      byte = static_cast<char>(random.next());
    }
    CHECK(fromHex(toHex(bytes, " ")) == bytes);
    CHECK(fromBase64(toBase64(bytes)) == bytes);
    CHECK(fromBase64(toBase64(bytes, Base64Style::UrlSafe)) == bytes);
    CHECK(isPrintable(printable(bytes)));
  }
  CHECK(toBase64("hello") == "aGVsbG8=");
  for (const char* bad : {"abc", "0xzz", "a bc", "-1"}) {
    CHECK_FALSE(fromHex(bad).has_value());
  }
  for (const char* bad : {"a", "aGVsbG8==", "aG=s", "====", "a b="}) {
    CHECK_FALSE(fromBase64(bad).has_value());
  }
}

TEST_CASE("text is saved in the encoding that it came in") {
  const std::string text = "a é 日 \U0001F600\r\n";
  for (const TextEncoding encoding : {TextEncoding::Utf8, TextEncoding::Utf8WithMark, TextEncoding::Utf16LittleEndian,
                                      TextEncoding::Utf16BigEndian}) {
    const auto decoded = decodeText(encodeText(text, encoding));
    REQUIRE(decoded.has_value());
    CHECK(decoded->text == text);
    CHECK(decoded->encoding == encoding);
  }
  CHECK(encodeText("\U0001F600", TextEncoding::Utf16BigEndian) == "\xfe\xff\xd8\x3d\xde\x00"s);
  CHECK_FALSE(decodeText("\xff\xfe{").has_value());
  CHECK_FALSE(decodeText("\xfe\xff\xdc\x00\x00x"s).has_value());
  CHECK(decodeStart("\xfe\xff\x00x\xd8\x3d\xde"s) == "x");
}

TEST_CASE("numbers are read strictly and written for people") {
  CHECK(parseNumber("-1.5e3") == -1500);
  for (const char* bad : {"", " 1", "1,5", "nan", "inf", "0x10", "1e999", "1e"}) {
    CHECK_FALSE(parseNumber(bad).has_value());
  }
  CHECK_FALSE(parseInteger<std::uint8_t>("256").has_value());
  CHECK(counted(1050, "key") == "1,050 keys");
  CHECK(counted(1, "key") == "1 key");
  CHECK(percent(0.99999) == ">99.9%");
  CHECK(percent(0.00001) == "<0.1%");
  CHECK(byteSize(1536) == "1.5 KiB");
}

TEST_CASE("a misspelt name gets the nearest choice, and a far one gets the list") {
  constexpr std::array<std::string_view, 3> kChoices{"partitions", "partitioner", "splitCooldownSeconds"};
  CHECK(suggestChoice("partitons", kChoices) == R"(did you mean "partitions"?)");
  CHECK(suggestChoice("Partitioner", kChoices) == R"(did you mean "partitioner"?)");
  CHECK(suggestChoice("split_cooldown", kChoices) == R"(did you mean "splitCooldownSeconds"?)");
  CHECK(suggestChoice("zebra", kChoices) == "use partitions, partitioner or splitCooldownSeconds");
}

TEST_CASE("secret settings are told from their harmless neighbours") {
  for (const char* name : {"sasl.password", "sasl.jaas.config", "ssl.key.pem", "ssl.keystore.key", "ssl.key.password",
                           "sasl.oauthbearer.client.secret", "basic.auth.user.info", "bearer.auth.token", "API_KEY"}) {
    CHECK_MESSAGE(isSecretSetting(name), name);
  }
  for (const char* name : {"key", "key.serializer", "sasl.username", "ssl.key.location", "partitioner.ignore.keys",
                           "sasl.oauthbearer.token.endpoint.url", "basic.auth.credentials.source"}) {
    CHECK_MESSAGE(!isSecretSetting(name), name);
  }
  CHECK(isSecret("schema.registry.url", "https://app:hunter2@registry:8081/x"));
  CHECK_FALSE(isSecret("schema.registry.url", "https://registry:8081/a@b"));
}

TEST_CASE("a name index finds every name after growing") {
  NameIndex index;
  CHECK(index.find("") == nullptr);
  for (std::uint32_t i = 0; i < 1000; ++i) {
    CHECK(index.insert(std::to_string(i), i).isNew);
  }
  CHECK(index.insert("7", 0).value == 7);
  for (std::uint32_t i = 0; i < 1000; ++i) {
    const std::uint32_t* const value = index.find(std::to_string(i));
    CHECK((value != nullptr && *value == i));
  }
  CHECK(index.find("1000") == nullptr);
}

TEST_CASE("a name index tells apart names that differ in any one byte, at every length") {
  std::vector<std::string> names;
  for (std::size_t size = 0; size < 40; ++size) {
    names.emplace_back(size, '\0');
    for (std::size_t at = 0; at < size; ++at) {
      names.emplace_back(size, '\0')[at] = 'x';
    }
  }
  NameIndex index;
  for (std::uint32_t i = 0; i < names.size(); ++i) {
    CHECK(index.insert(names[i], i).isNew);
  }
  for (std::uint32_t i = 0; i < names.size(); ++i) {
    CHECK(index.insert(names[i], 0).value == i);
  }
}

TEST_CASE("the generator gives SplitMix64's published sequence") {
  Random random(0);
  CHECK(random.next() == 0xe220a8397b1dcdafU);
  CHECK(random.next() == 0x6e789e6aa1b965f4U);
}
