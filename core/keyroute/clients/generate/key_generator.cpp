#include <keyroute/clients/generate/key_generator.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::generate {
namespace {

constexpr std::array<std::string_view, 3> kKindNames{"sequential", "uuid", "zipf"};

std::span<const std::string_view> settingsOf(KeyKind kind) {
  static constexpr std::array<std::string_view, 4> kSettings{"prefix", "keys", "seed", "exponent"};
  const std::span<const std::string_view> all = kSettings;
  return kind == KeyKind::Zipf ? all : all.subspan(kind == KeyKind::Sequential ? 0 : 1, 2);
}

Result<void> applySetting(KeySpec& spec, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) {
    return fail(fmt::format("expected NAME=VALUE, not {}", inQuotes(setting)));
  }
  const std::string_view name = trim(setting.substr(0, equals));
  const std::string_view value = setting.substr(equals + 1);
  const std::span<const std::string_view> known = settingsOf(spec.kind);
  if (std::ranges::find(known, name) == known.end()) {
    return fail(
        fmt::format("{} keys have no setting {}; {}", kindName(spec.kind), inQuotes(name), suggestChoice(name, known)));
  }
  const std::optional<double> number = parseNumber(trim(value));
  const std::optional<std::uint64_t> whole = parseInteger<std::uint64_t>(trim(value));
  if (name == "prefix") {
    spec.prefix = value;
  } else if (name == "exponent" && number) {
    spec.exponent = *number;
  } else if (name != "exponent" && whole) {
    (name == "keys" ? spec.keys : spec.seed) = *whole;
  } else {
    return fail(
        fmt::format("{} must be a {}number, not {}", name, name == "exponent" ? "" : "whole ", inQuotes(value)));
  }
  return {};
}

Result<void> checkSpec(const KeySpec& spec) {
  if (spec.keys < 1 || spec.keys > limits::kGeneratedKeys) {
    return fail(fmt::format("keys must be from 1 to {}", withCommas(limits::kGeneratedKeys)));
  }
  if (std::isnan(spec.exponent) || spec.exponent < 0 || spec.exponent > limits::kZipfExponent) {
    return fail(fmt::format("exponent must be from 0 to {}", limits::kZipfExponent));
  }
  if (spec.prefix.size() > limits::kNameBytes) {
    return fail(fmt::format("prefix must be at most {} bytes", limits::kNameBytes));
  }
  return {};
}

}  // namespace

std::string_view kindName(KeyKind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }

Result<KeySpec> parseKeySpec(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string kind = lowerCase(trim(text.substr(0, colon)));
  const auto* const found = std::ranges::find(kKindNames, kind);
  if (found == kKindNames.end()) {
    return fail(fmt::format("unknown key generator {}; {}", inQuotes(kind), suggestChoice(kind, kKindNames)));
  }
  KeySpec spec{.kind = static_cast<KeyKind>(found - kKindNames.begin())};
  if (colon != std::string_view::npos) {
    for (const std::string_view setting : split(text.substr(colon + 1), ',')) {
      KEYROUTE_RETURN_IF_ERROR(applySetting(spec, setting));
    }
  }
  return checkSpec(spec).map([&] { return spec; });
}

Result<KeyGenerator> KeyGenerator::create(const KeySpec& spec) {
  return checkSpec(spec).map([&] { return KeyGenerator(spec); });
}

KeyGenerator::KeyGenerator(const KeySpec& spec)
    : spec_(spec), random_(spec.seed), zipf_(spec.keys, spec.exponent), key_(spec.prefix) {}

std::string_view KeyGenerator::next() {
  if (spec_.kind != KeyKind::Zipf && position_ == spec_.keys) {
    position_ = 0;
    random_ = Random(spec_.seed);
  }
  const std::uint64_t position = position_++;
  if (spec_.kind != KeyKind::Uuid) {
    const fmt::format_int digits(spec_.kind == KeyKind::Zipf ? zipf_.draw(random_) : position);
    key_.resize(spec_.prefix.size());
    return key_.append(digits.data(), digits.size());
  }
  // RFC 9562: four bits say version 4, and two say which variant.
  const std::uint64_t high = (random_.next() & ~std::uint64_t{0xf000}) | 0x4000U;
  const std::uint64_t low = (random_.next() >> 2U) | (std::uint64_t{1} << 63U);
  key_.clear();
  fmt::format_to(std::back_inserter(key_), "{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32U, (high >> 16U) & 0xffffU,
                 high & 0xffffU, low >> 48U, low & 0xffffffffffffU);
  return key_;
}

}  // namespace keyroute::generate
