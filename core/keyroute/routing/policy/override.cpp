#include <keyroute/routing/policy/override.hpp>

#include <algorithm>

#include <keyroute/base/numbers.hpp>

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

/// Like Pulsar, this drops the fraction of what should be a whole number.
Value laterValue(Field field, std::string_view text) {
  if (const auto exact = parseValue(field, text)) {
    return *exact;
  }
  constexpr double kWithinInt64 = 9e18;
  const double number = parseNumber(text).value_or(0);
  return infoOf(field).type == FieldType::Double
             ? Value(number)
             : Value(static_cast<std::int64_t>(std::clamp(number, -kWithinInt64, kWithinInt64)));
}

}  // namespace

std::optional<Value> Override::get(Field field) const {
  if (isLater(field)) {
    const auto found = std::ranges::find(later_, infoOf(field).name, &LaterSetting::name);
    return found == later_.end() ? std::nullopt : std::optional(laterValue(field, found->valueText));
  }
  const auto found = std::ranges::find(settings_, field, &Setting::field);
  return found == settings_.end() ? std::nullopt : std::optional(found->value);
}

std::vector<Override::Setting> Override::allSettings() const {
  std::vector<Setting> all = settings_;
  for (const FieldInfo& info : fieldsOf(Rules::Pulsar5).subspan(kFieldCount)) {
    if (const auto value = get(info.field)) {
      all.push_back({info.field, *value});
    }
  }
  return all;
}

void Override::set(Field field, std::optional<Value> value) {
  if (isLater(field)) {
    const std::string_view name = infoOf(field).name;
    std::erase_if(later_, [&](const LaterSetting& setting) { return setting.name == name; });
    if (value) {
      keepLater({std::string(name), formatValue(*value)});
    }
    return;
  }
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
