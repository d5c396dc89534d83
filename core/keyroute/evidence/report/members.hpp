#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/json/reader.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/partition/partitioner.hpp>
#include <keyroute/evidence/analysis/report.hpp>

namespace keyroute::audit::detail {

/// A JSON object that is being written or read, so that a type lists its members once for both. When reading, a member
/// that is missing or wrong is reported and leaves its value as it was. Like `write.hpp`, it is for .cpp files only.
class Members {
 public:
  explicit Members(Json& written) : written_(&written) { written = Json::object(); }
  Members(json::Reader& reader, json::Node node) : reader_(&reader), node_(node) { reader.map(node); }

  [[nodiscard]] bool isReading() const { return reader_ != nullptr; }
  [[nodiscard]] bool failed() const { return isReading() && reader_->failed(); }
  /// When writing, whether the caller wants it written.
  [[nodiscard]] bool has(std::string_view name, bool isWanted = true) const {
    return isReading() ? node_[name].isSet() : isWanted;
  }

  /// A number, flag, text or partitioner, or an optional or a list of those.
  template <typename T>
  void operator()(std::string_view name, T& value) {
    isReading() ? read(name, need(name), value) : void(at(name) = toJson(value));
  }
  template <typename T>
  void operator()(std::string_view name, std::optional<T>& value) {
    isReading() ? read(name, node_[name], value) : void(at(name) = toJson(value));
  }
  /// One that an earlier release did not write.
  template <typename T>
  void added(std::string_view name, T& value) {
    if (has(name)) {
      (*this)(name, value);
    }
  }
  /// Null stands for the empty text or for zero.
  template <typename T>
  void orNull(std::string_view name, T& value) {
    std::optional<T> set = value != T() ? std::optional(value) : std::nullopt;
    (*this)(name, set);
    keep(value, set.value_or(T()));
  }
  /// One that follows from the others, and is not read.
  void shown(std::string_view name, const auto& make) {
    if (!isReading()) {
      at(name) = make();
    }
  }

  void hex(std::string_view name, std::string& bytes) {
    std::string digits = toHex(bytes);
    (*this)(name, digits);
    const Result<std::string> read = !isReading() || digits.empty() ? bytes : fromHex(digits);
    expect(read.has_value(), name, "must be hex digits");
    keep(bytes, read.value_or(""));
  }

  /// One of the enumerators up to `last`.
  template <typename Enum>
  void named(std::string_view name, Enum& value, Enum last, std::string_view (*nameOf)(Enum)) {
    if (!isReading()) {
      at(name) = nameOf(value);
      return;
    }
    std::vector<std::string_view> names;
    for (int each = 0; each <= static_cast<int>(last); ++each) {
      names.push_back(nameOf(static_cast<Enum>(each)));
    }
    value = static_cast<Enum>(reader_->choice(need(name), names).value_or(0));
  }

  /// Valid until another member is added to this one.
  [[nodiscard]] Members object(std::string_view name) {
    return isReading() ? Members(*reader_, need(name)) : Members(at(name));
  }

  template <typename T>
  void object(std::string_view name, std::optional<T>& value, const auto& members) {
    if (has(name, value.has_value())) {
      members(object(name), value ? *value : value.emplace());
    } else if (!isReading()) {
      at(name) = nullptr;
    }
  }

  template <typename T>
  void list(std::string_view name, std::vector<T>& values, const auto& members) {
    if (!isReading()) {
      Json& array = at(name) = Json::array();
      for (T& value : values) {
        members(Members(array.emplace_back()), value);
      }
    } else if (const json::Node array = need(name); reader_->array(array)) {
      std::size_t index = 0;
      // After a problem nothing is kept, so a long list of empty entries takes no memory.
      for (auto element = array.begin(); element != array.end() && !failed(); ++element, ++index) {
        expect((*element).isSet(), name, "must hold no null");
        members(Members(*reader_, *element), index < values.size() ? values[index] : values.emplace_back());
      }
    }
  }

  /// More of each entry of a list that has been read already. It is left out if there are none.
  template <typename T>
  void listAgain(std::string_view name, std::vector<T>& values, const auto& members) {
    expect(node_[name].size() == values.size(), name, "has lost or gained an entry");
    if (!values.empty() && !failed()) {
      list(name, values, members);
    }
  }

  /// One member of each entry, as a list. The first column that is read makes the entries.
  template <typename T, typename Value>
  void column(std::string_view name, std::vector<T>& entries, Value T::* member, bool isFirst = false) {
    std::vector<Value> values = collect(isReading() ? std::span<const T>() : entries, member);
    (*this)(name, values);
    expect(isFirst || values.size() == entries.size(), name, "has lost or gained an entry");
    for (std::size_t i = 0; isReading() && i < values.size(); ++i) {
      T& entry = i < entries.size() ? entries[i] : entries.emplace_back();
      entry.*member = values[i];
    }
  }

  /// For a member that passes through another form. Writing changes nothing.
  template <typename T>
  void keep(T& value, T read) const {
    if (isReading()) {
      value = std::move(read);
    }
  }

  /// When reading, reports that the member contradicts the rest unless it `holds`.
  void expect(bool holds, std::string_view name, std::string_view what) const {
    // One wrong member makes many others disagree with it.
    if (isReading() && !holds && !failed()) {
      reader_->error(node_[name].exists() ? node_[name] : node_, "audit-altered", fmt::format("\"{}\" {}", name, what),
                     "open the file as `keyroute audit --json` wrote it");
    }
  }

 private:
  /// Past this, a tool that passes JSON on may have rounded the number.
  static constexpr std::int64_t kLargestCount = std::int64_t{1} << 53;

  [[nodiscard]] Json& at(std::string_view name) const { return (*written_)[std::string(name)]; }
  [[nodiscard]] json::Node need(std::string_view name) const { return reader_->required(node_, name); }

  static Json toJson(const partition::Partitioner* value) { return value->name; }
  template <typename T>
  static Json toJson(const T& value) {
    return Json(value);
  }
  template <typename T>
  static Json toJson(const std::optional<T>& value) {
    return value ? toJson(*value) : Json();
  }
  template <typename T>
  static Json toJson(const std::vector<T>& values) {
    return collect(values, [](const T& value) { return toJson(value); });
  }

  template <typename T>
  void read(std::string_view name, json::Node node, T& value) const {
    using Limits = std::numeric_limits<std::int64_t>;
    if constexpr (std::same_as<T, bool>) {
      value = reader_->boolean(node).value_or(false);
    } else if constexpr (std::same_as<T, std::int64_t>) {
      value = reader_->integer(node, Limits::min(), Limits::max()).value_or(0);
    } else if constexpr (std::unsigned_integral<T>) {
      const std::int64_t most = sizeof(T) < sizeof(std::uint64_t) ? limits::kPartitions : kLargestCount;
      value = static_cast<T>(reader_->integer(node, 0, most).value_or(0));
    } else if constexpr (std::same_as<T, double>) {
      value = reader_->number(node).value_or(0);
      expect(value >= 0 && value <= limits::kPartitions, name, "is out of range");
    } else if constexpr (std::same_as<T, std::string>) {
      value = reader_->string(node).value_or("");
    } else {
      const Result<const partition::Partitioner*> found =
          partition::findPartitioner(reader_->string(node).value_or(""));
      expect(found.has_value(), name, "names a partitioner that this version does not know");
      value = found.value_or(&partition::defaultPartitioner());
    }
  }
  template <typename T>
  void read(std::string_view name, json::Node node, std::optional<T>& value) const {
    node.isSet() ? read(name, node, value.emplace()) : value.reset();
  }
  template <typename T>
  void read(std::string_view name, json::Node node, std::vector<T>& values) const {
    values.clear();
    for (const json::Node element : reader_->elements(node)) {
      expect(element.isSet(), name, "must hold no null");
      read(name, element, values.emplace_back());
    }
  }

  Json* written_ = nullptr;
  json::Reader* reader_ = nullptr;
  json::Node node_;
};

/// The one list of a report's members, for JSON in both directions. What is read is safe to word and to draw.

/// Those of `analyze --json`, up to its what-if.
void analysisMembers(Members& topic, analysis::Report& report);

/// After those, what else the app needs to draw the topic.
void drawingMembers(Members& drawing, analysis::Report& report);

void schemeMembers(Members in, analysis::Scheme& scheme);

}  // namespace keyroute::audit::detail
