#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/json/reader.hpp>
#include <keyroute/evidence/audit/report.hpp>

namespace keyroute::audit::detail {

/// An object of a saved audit. A member that is missing or wrong is reported, and reads as zero or empty.
class SavedFields {
 public:
  /// Past this, a tool that passes JSON on may have rounded the number.
  static constexpr std::int64_t kLargestCount = std::int64_t{1} << 53;

  SavedFields(json::Reader& reader, json::Node node);

  [[nodiscard]] bool has(std::string_view name) const { return node_[name].isSet(); }
  [[nodiscard]] SavedFields object(std::string_view name) const;
  [[nodiscard]] std::vector<SavedFields> objects(std::string_view name) const;
  /// The elements of an array.
  [[nodiscard]] std::vector<json::Node> list(std::string_view name) const;

  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] std::uint64_t count(std::string_view name) const;
  /// A partition's number, or how many there are.
  [[nodiscard]] std::uint32_t partition(std::string_view name) const;
  [[nodiscard]] double amount(std::string_view name, double most) const;
  [[nodiscard]] std::int64_t time(std::string_view name) const;
  [[nodiscard]] std::optional<std::int64_t> timeIfAny(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::string hexBytes(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  [[nodiscard]] std::vector<std::uint64_t> counts(std::string_view name) const;
  [[nodiscard]] std::vector<std::uint64_t> countsIn(json::Node array) const;
  [[nodiscard]] std::vector<std::uint32_t> partitions(std::string_view name) const;

  /// The enumerator up to `last` that has this name.
  template <typename Enum>
  [[nodiscard]] Enum named(std::string_view name, Enum last, std::string_view (*nameOf)(Enum)) const {
    std::vector<std::string_view> names;
    for (int value = 0; value <= static_cast<int>(last); ++value) {
      names.push_back(nameOf(static_cast<Enum>(value)));
    }
    return static_cast<Enum>(reader_->choice(need(name), names).value_or(0));
  }

  /// Reports that the member contradicts the rest, unless it `holds`.
  void expect(bool holds, std::string_view name, std::string_view what) const;
  [[nodiscard]] bool failed() const { return reader_->failed(); }

 private:
  [[nodiscard]] json::Node need(std::string_view name) const { return reader_->required(node_, name); }

  json::Reader* reader_;
  json::Node node_;
};

/// The members of a topic that `analyze --json` has too, and its `drawing`.
[[nodiscard]] analysis::Report readAnalysis(const SavedFields& topic);

}  // namespace keyroute::audit::detail
