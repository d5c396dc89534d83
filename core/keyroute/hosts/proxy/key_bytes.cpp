#include <keyroute/hosts/proxy/detail/key_bytes.hpp>

#include <utility>

#include <keyroute/base/encoding.hpp>
#include <keyroute/clients/keys/json_key.hpp>

namespace keyroute::proxy::detail {
namespace {

KeyBytes unknowable(std::string_view why) { return tl::unexpected(why); }

keys::JsonLibrary jsonLibraryOf(Ingress ingress) {
  if (ingress == Ingress::Karapace) {
    return keys::JsonLibrary::Python;
  }
  return ingress == Ingress::Redpanda ? keys::JsonLibrary::RapidJson : keys::JsonLibrary::Jackson;
}

bool isFalseInPython(json::Node value) {
  const bool isEmpty = (value.isArray() || value.isObject()) && value.size() == 0;
  return isEmpty || value.number() == 0.0 || !value.boolean().value_or(true) || value.source() == R"("")";
}

}  // namespace

KeyBytes keyBytes(json::Node key, EmbeddedFormat format, Ingress ingress) {
  // To the others, null is a JSON value like any other.
  const bool nullIsNoKey = ingress == Ingress::Confluent || ingress == Ingress::Karapace;
  if (!key.exists() || (!key.isSet() && nullIsNoKey)) {
    return std::nullopt;
  }
  if (ingress == Ingress::Karapace && isFalseInPython(key)) {
    return std::string();  // In every format.
  }
  switch (format) {
    case EmbeddedFormat::Json:
      // Each ingress parses a JSON key and writes it again.
      return keys::rewriteJson(key, jsonLibraryOf(ingress));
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
