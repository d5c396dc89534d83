#include <keyroute/hosts/proxy/detail/key_bytes.hpp>

#include <utility>

#include <keyroute/base/encoding.hpp>
#include <keyroute/clients/keys/json_key.hpp>

namespace keyroute::proxy::detail {
namespace {

KeyBytes unknowable(std::string_view why) { return tl::unexpected(why); }

}  // namespace

KeyBytes keyBytes(json::Node key, EmbeddedFormat format, Ingress ingress) {
  // Confluent alone reads null as no key. To the others it is a JSON value like any other.
  if (!key.exists() || (!key.isSet() && ingress == Ingress::Confluent)) {
    return std::nullopt;
  }
  switch (format) {
    case EmbeddedFormat::Json:
      // Each ingress parses a JSON key and writes it again.
      return keys::rewriteJson(
          key, ingress == Ingress::Redpanda ? keys::JsonLibrary::RapidJson : keys::JsonLibrary::Jackson);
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
