#include <keyroute/hosts/proxy/detail/key_bytes.hpp>

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/hosts/proxy/detail/batch.hpp>

namespace keyroute::proxy::detail {
namespace {

/// Each ingress parses a JSON key and writes it again: Confluent and Strimzi with Jackson, Redpanda with RapidJSON.
/// This writes what they would, and gives up wherever that depends on the library's version.
class KeyRewriter {
 public:
  explicit KeyRewriter(Ingress ingress) : jackson_(ingress != Ingress::Redpanda) {}

  KeyBytes rewrite(json::Node key) && {
    write(key);
    return doubt_.empty() ? KeyBytes(std::move(text_)) : tl::unexpected(doubt_);
  }

 private:
  void write(json::Node node) {  // NOLINT(misc-no-recursion): a document's depth is bounded.
    if (const auto text = node.string()) {
      writeString(*text);
    } else if (node.isArray() || node.isObject()) {
      writeContainer(node);
    } else {
      if (node.type() == json::Type::Number && !keepsItsDigits(node)) {
        doubt_ = "libraries differ in how they write the key's number";
      }
      text_ += node.source();
    }
  }

  [[nodiscard]] bool keepsItsDigits(json::Node number) const {
    return isPlainInteger(number) && (jackson_ || parseInteger<std::int64_t>(number.source()));
  }

  void writeContainer(json::Node node) {  // NOLINT(misc-no-recursion)
    std::vector<std::string_view> names;
    text_ += node.isObject() ? '{' : '[';
    std::string_view separator;
    for (const json::Node child : node) {
      text_ += std::exchange(separator, ",");
      if (node.isObject()) {
        writeString(names.emplace_back(child.name()));
        text_ += ':';
      }
      write(child);
    }
    text_ += node.isObject() ? '}' : ']';
    std::ranges::sort(names);
    if (std::ranges::adjacent_find(names) != names.end()) {
      doubt_ = "the key has a member twice";
    }
  }

  void writeString(std::string_view text) {
    constexpr std::string_view kShortForms = "\"\\\b\t\n\f\r";
    constexpr std::string_view kLetters = "\"\\btnfr";
    text_ += '"';
    for (const char character : text) {
      const auto byte = static_cast<unsigned char>(character);
      if (const std::size_t form = kShortForms.find(character); form != std::string_view::npos) {
        text_ += {'\\', kLetters[form]};
      } else if (byte < ' ') {
        text_ += fmt::format("\\u{:04X}", byte);
      } else {
        text_ += character;
      }
      // Jackson 2 writes these as two escaped surrogates unless told otherwise, and Jackson 3 as UTF-8.
      if (jackson_ && byte >= 0xf0) {
        doubt_ = "Jackson's versions differ in how they write a character above U+FFFF";
      }
    }
    text_ += '"';
  }

  bool jackson_;
  std::string text_;
  std::string_view doubt_;
};

KeyBytes unknowable(std::string_view why) { return tl::unexpected(why); }

}  // namespace

KeyBytes keyBytes(json::Node key, EmbeddedFormat format, Ingress ingress) {
  // Confluent alone reads null as no key. To the others it is a JSON value like any other.
  if (!key.exists() || (!key.isSet() && ingress == Ingress::Confluent)) {
    return std::nullopt;
  }
  switch (format) {
    case EmbeddedFormat::Json:
      return KeyRewriter(ingress).rewrite(key);
    case EmbeddedFormat::Schema:
      return unknowable("the key's bytes depend on a schema registry");
    case EmbeddedFormat::Unknown:
      return unknowable("the request names no key format that the filter knows");
    case EmbeddedFormat::Binary:
    case EmbeddedFormat::Text:
      break;
  }
  const auto text = key.string();
  if (!text) {
    return unknowable("the key is not a string");
  }
  if (format == EmbeddedFormat::Text) {
    return std::string(*text);
  }
  // Decoders differ on anything else: older Strimzi drops an unfinished group, and skips the URL alphabet's signs.
  const bool isStandard = text->size() % 4 == 0 && text->find_first_of("-_") == std::string_view::npos;
  auto bytes = fromBase64(*text);
  return bytes && isStandard ? KeyBytes(std::move(*bytes)) : unknowable("the key is not standard, padded base64");
}

}  // namespace keyroute::proxy::detail
