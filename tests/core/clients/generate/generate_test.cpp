#include <cmath>
#include <set>
#include <vector>

#include <doctest/doctest.h>

#include <keyroute/clients/generate/key_generator.hpp>
#include <keyroute/clients/hash/hashes.hpp>

namespace {

using namespace keyroute;
using namespace keyroute::generate;
using Texts = std::vector<std::string>;

Texts generated(std::string_view text, std::size_t count) {
  const Result<KeySpec> spec = parseKeySpec(text);
  REQUIRE(spec.has_value());
  Result<KeyGenerator> generator = KeyGenerator::create(*spec);
  REQUIRE(generator.has_value());
  Texts keys;
  while (keys.size() < count) {
    keys.emplace_back(generator->next());
  }
  return keys;
}

std::string refusal(std::string_view text) {
  const Result<KeySpec> spec = parseKeySpec(text);
  return spec ? "accepted" : spec.error().message;
}

std::uint32_t fingerprint(std::string_view text) {
  std::string all;
  for (const std::string& key : generated(text, 20'000)) {
    all += key;
  }
  return hash::crc32Ieee(all);
}

}  // namespace

TEST_CASE("generate: sequential keys count up and start over") {
  CHECK(generated("sequential", 2) == Texts{"key-0", "key-1"});
  CHECK(generated("sequential:keys=3,prefix= a ", 4) == Texts{" a 0", " a 1", " a 2", " a 0"});
  CHECK(generated("Sequential:prefix=", 11).back() == "10");
}

TEST_CASE("generate: UUIDs are distinct and of version 4, and start over") {
  const Texts keys = generated("uuid:keys=500", 502);
  CHECK(std::set(keys.begin(), keys.end()).size() == 500);
  CHECK(keys[501] == keys[1]);
  CHECK(generated("uuid:seed=2", 1).front() != keys.front());
  for (const std::string& key : keys) {
    REQUIRE(key.size() == 36);
    CHECK(std::string{key[8], key[13], key[14], key[18], key[23]} == "--4--");
    CHECK(std::string_view("89ab").find(key[19]) != std::string_view::npos);
    CHECK(key.find_first_not_of("0123456789abcdef-") == std::string::npos);
  }
}

TEST_CASE("generate: Zipf ranks follow the law") {
  constexpr std::size_t kRanks = 20;
  constexpr int kDraws = 40'000;
  for (const double exponent : {0.0, 0.5, 1.0, 1.000001, 1.2, 2.5}) {
    CAPTURE(exponent);
    const Zipf zipf(kRanks, exponent);
    Random random(1);
    std::vector<double> seen(kRanks);
    for (int draw = 0; draw < kDraws; ++draw) {
      ++seen.at(static_cast<std::size_t>(zipf.draw(random) - 1));
    }
    double total = 0;
    for (std::size_t rank = 1; rank <= kRanks; ++rank) {
      total += std::pow(rank, -exponent);
    }
    double chiSquare = 0;
    for (std::size_t rank = 1; rank <= kRanks; ++rank) {
      const double expected = kDraws * std::pow(rank, -exponent) / total;
      chiSquare += std::pow(seen[rank - 1] - expected, 2) / expected;
    }
    CHECK(chiSquare < 43.8);  // Chance exceeds this once in a thousand, at 19 degrees of freedom.
  }
}

TEST_CASE("generate: Zipf holds at the ends of its ranges") {
  CHECK(generated("zipf:keys=1", 3) == Texts(3, "key-1"));
  CHECK(generated("zipf:keys=1000000000,exponent=10", 3) == Texts(3, "key-1"));
  const Texts flat = generated("zipf:keys=1000000000,exponent=0", 200);
  CHECK(std::set(flat.begin(), flat.end()).size() == 200);
}

// Recorded natively. The same test runs as WebAssembly.
TEST_CASE("generate: the sequences are the same on every platform") {
  CHECK(fingerprint("uuid") == 4194561982U);
  CHECK(fingerprint("zipf") == 463691820U);
  CHECK(fingerprint("zipf:keys=1000000000,exponent=0.3,seed=9") == 2664605540U);
  CHECK(fingerprint("zipf:keys=5000,exponent=1.7") == 3154469012U);
}

TEST_CASE("generate: a bad spec is refused with its cause") {
  CHECK(refusal("zipff") == R"(unknown key generator "zipff"; did you mean "zipf"?)");
  CHECK(refusal("zipf:exponnent=1") == R"(zipf keys have no setting "exponnent"; did you mean "exponent"?)");
  CHECK(refusal("uuid:prefix=a").starts_with(R"(uuid keys have no setting "prefix")"));
  CHECK(refusal("zipf:keys") == R"(expected NAME=VALUE, not "keys")");
  CHECK(refusal("zipf:keys=-1") == R"(keys must be a whole number, not "-1")");
  CHECK(refusal("zipf:keys=0") == "keys must be from 1 to 1,000,000,000");
  CHECK(refusal("zipf:exponent=nan") == R"(exponent must be a number, not "nan")");
  CHECK(refusal("zipf:exponent=-0.1") == "exponent must be from 0 to 10");
  CHECK(refusal("zipf:prefix=" + std::string(256, 'a')) == "prefix must be at most 255 bytes");
  CHECK_FALSE(KeyGenerator::create({.exponent = std::nan("")}).has_value());
}

TEST_CASE("generate: any spec that parses can generate") {
  const Texts pieces{":", ",", "=", "keys=", "seed=", "exponent=", "prefix=", "0", "1", "9", ".", "-", "e", "\xff"};
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = "zipf:";
    for (std::uint64_t count = random.below(6); count > 0; --count) {
      text += pieces[static_cast<std::size_t>(random.below(pieces.size()))];
    }
    if (parseKeySpec(text)) {
      CHECK_FALSE(generated(text, 2).back().empty());
      ++accepted;
    }
  }
  CHECK(accepted > 50);
}
