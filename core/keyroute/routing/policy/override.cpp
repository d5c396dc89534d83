#include <keyroute/routing/policy/override.hpp>

#include <algorithm>

namespace keyroute::policy {
namespace {

std::optional<Value> readValue(json::Reader& reader, json::Node node, FieldType type) {
  if (type == FieldType::Boolean) {
    return reader.boolean(node);
  }
  if (type == FieldType::Double) {
    return reader.number(node);
  }
  const auto [least, most] = boundsOf(type);
  return reader.integer(node, least, most);
}

}  // namespace

std::optional<Value> Override::get(Field field) const {
  const auto found = std::ranges::find(settings_, field, &Setting::field);
  return found == settings_.end() ? std::nullopt : std::optional(found->value);
}

void Override::set(Field field, std::optional<Value> value) {
  std::erase_if(settings_, [&](const Setting& setting) { return setting.field == field; });
  if (value) {
    settings_.insert(std::ranges::lower_bound(settings_, field, {}, &Setting::field), {field, *value});
  }
}

Override readOverride(json::Reader& reader, json::Node node, UnknownFields unknown) {
  Override layer;
  if (!reader.map(node)) {
    return layer;
  }
  for (const json::Node member : node) {
    if (const FieldInfo* const info = findField(member.name())) {
      layer.set(info->field, readValue(reader, member, info->type));
    } else if (std::ranges::find(kLaterFields, member.name()) != kLaterFields.end()) {
      if (reader.number(member)) {
        layer.keepLater({std::string(member.name()), std::string(member.source())});
      }
    } else if (unknown == UnknownFields::Refuse && !reader.full()) {
      reader.unknownField(member, suggestField(member.name()));
    }
  }
  return layer;
}

}  // namespace keyroute::policy
