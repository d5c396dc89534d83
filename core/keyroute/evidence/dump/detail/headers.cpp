#include <keyroute/evidence/dump/detail/headers.hpp>

#include <algorithm>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>

namespace keyroute::dump::detail {
namespace {

/// A header's value may be null, a string, or Redpanda Console's object around its `payload`.
std::string_view headerText(const JsonValue& value, Output& output) {
  const JsonValue inner = value.kind == JsonValue::Kind::Object ? memberOf(value, "payload") : value;
  return inner.isSet() ? output.textOf(inner) : "";
}

void addHeaderObject(const JsonValue& object, Record& record, Output& output) {
  if (const JsonValue name = memberOf(object, "key"); name.isSet()) {
    output.addHeader(record, output.textOf(name), headerText(memberOf(object, "value"), output));
    return;
  }
  // kaf marshals Sarama's struct, whose byte slices come out as base64.
  Result<std::string> name = fromBase64(memberOf(object, "Key").text);
  if (name && !name->empty()) {
    output.addHeader(record, output.keep(std::move(*name)),
                     output.keep(fromBase64(headerText(memberOf(object, "Value"), output)).value_or("")));
  }
}

}  // namespace

void addListedHeaders(std::string_view list, HeaderStyle style, Record& record, Output& output) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(style.between));
    list.remove_prefix(std::min(list.size(), item.size() + style.between.size()));
    const std::size_t nameEnd = style.afterName.empty() ? item.find_first_of("=:") : item.find(style.afterName);
    if (nameEnd == std::string_view::npos) {
      continue;
    }
    std::string_view value = trim(item.substr(nameEnd + std::max<std::size_t>(style.afterName.size(), 1)));
    if (takePrefix(value, "\"") && value.ends_with('"')) {
      value.remove_suffix(1);
    }
    output.addHeader(record, trim(item.substr(0, nameEnd)), value);
  }
}

void addJsonHeaders(const JsonValue& headers, Record& record, Output& output) {
  JsonCursor cursor(headers.text);
  if (headers.kind == JsonValue::Kind::Object) {
    while (const auto member = cursor.next()) {
      output.addHeader(record, member->name, headerText(member->value, output));
    }
  } else if (headers.kind == JsonValue::Kind::Array) {
    while (const auto element = cursor.nextElement()) {
      if (element->kind == JsonValue::Kind::Object) {
        addHeaderObject(*element, record, output);
      } else {
        const JsonValue value = cursor.nextElement().value_or(JsonValue{});
        output.addHeader(record, output.textOf(*element), headerText(value, output));
      }
    }
  }
}

}  // namespace keyroute::dump::detail
