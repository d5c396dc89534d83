#include <keyroute/evidence/audit/detail/saved_fields.hpp>

#include <limits>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/limits.hpp>

namespace keyroute::audit::detail {

SavedFields::SavedFields(json::Reader& reader, json::Node node) : reader_(&reader), node_(node) { reader.map(node); }

SavedFields SavedFields::object(std::string_view name) const { return {*reader_, need(name)}; }

std::vector<json::Node> SavedFields::list(std::string_view name) const {
  std::vector<json::Node> elements;
  if (const json::Node array = need(name); reader_->array(array)) {
    for (const json::Node element : array) {
      expect(element.isSet(), name, "must hold no null");
      elements.push_back(element);
    }
  }
  // After a problem nothing is kept, so a long list of empty entries takes no memory.
  return failed() ? std::vector<json::Node>() : elements;
}

std::vector<SavedFields> SavedFields::objects(std::string_view name) const {
  std::vector<SavedFields> objects;
  for (const json::Node element : list(name)) {
    objects.emplace_back(*reader_, element);
  }
  return objects;
}

bool SavedFields::flag(std::string_view name) const { return reader_->boolean(need(name)).value_or(false); }

std::uint64_t SavedFields::count(std::string_view name) const {
  return static_cast<std::uint64_t>(reader_->integer(need(name), 0, kLargestCount).value_or(0));
}

std::uint32_t SavedFields::partition(std::string_view name) const {
  return reader_->count(need(name), 0, limits::kPartitions).value_or(0);
}

double SavedFields::amount(std::string_view name, double most) const {
  const double value = reader_->number(need(name)).value_or(0);
  expect(value >= 0 && value <= most, name, "is out of range");
  return value;
}

std::int64_t SavedFields::time(std::string_view name) const {
  using Limits = std::numeric_limits<std::int64_t>;
  return reader_->integer(need(name), Limits::min(), Limits::max()).value_or(0);
}

std::optional<std::int64_t> SavedFields::timeIfAny(std::string_view name) const {
  return has(name) ? std::optional(time(name)) : std::nullopt;
}

std::string SavedFields::text(std::string_view name) const {
  return std::string(reader_->string(need(name)).value_or(""));
}

std::string SavedFields::hexBytes(std::string_view name) const {
  const std::string digits = text(name);
  const Result<std::string> bytes = digits.empty() ? std::string() : fromHex(digits);
  expect(bytes.has_value(), name, "must be hex digits");
  return bytes.value_or("");
}

std::vector<std::string> SavedFields::texts(std::string_view name) const {
  std::vector<std::string> texts;
  for (const json::Node element : list(name)) {
    texts.emplace_back(reader_->string(element).value_or(""));
  }
  return texts;
}

std::vector<std::uint64_t> SavedFields::counts(std::string_view name) const { return countsIn(need(name)); }

std::vector<std::uint64_t> SavedFields::countsIn(json::Node array) const {
  std::vector<std::uint64_t> counts;
  for (const json::Node element : reader_->array(array) ? array : json::Node()) {
    counts.push_back(static_cast<std::uint64_t>(reader_->integer(element, 0, kLargestCount).value_or(0)));
  }
  return counts;
}

std::vector<std::uint32_t> SavedFields::partitions(std::string_view name) const {
  std::vector<std::uint32_t> partitions;
  for (const json::Node element : list(name)) {
    partitions.push_back(reader_->count(element, 0, limits::kPartitions).value_or(0));
  }
  return partitions;
}

void SavedFields::expect(bool holds, std::string_view name, std::string_view what) const {
  // One wrong member makes many others disagree with it.
  if (!holds && !failed()) {
    reader_->error(node_[name].exists() ? node_[name] : node_, "audit-altered", fmt::format("\"{}\" {}", name, what),
                   "open the file as `keyroute audit --json` wrote it");
  }
}

}  // namespace keyroute::audit::detail
