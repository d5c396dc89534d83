#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace keyroute::tables::detail {

/// Split at spaces and tabs. `[1 2 3]`, `a(0), b(1)` and `host:9092 (1)` are one word each.
[[nodiscard]] std::vector<std::string_view> wordsOf(std::string_view line);

/// A padded table's header, which cuts its rows into cells. It points into the header's text.
class Columns {
 public:
  Columns() = default;
  explicit Columns(std::string_view header);

  [[nodiscard]] bool has(std::string_view name) const { return indexOf(name).has_value(); }

  /// Cuts the line under the headings, or else at its spaces, as a paste that lost its padding needs. A row that
  /// stops early has blank cells. False if it has too many.
  [[nodiscard]] bool take(std::string_view line);
  /// A cell of the row last taken. Empty if it is blank or there is no such column.
  [[nodiscard]] std::string_view operator[](std::string_view name) const;

 private:
  [[nodiscard]] std::optional<std::size_t> indexOf(std::string_view name) const;
  [[nodiscard]] bool takeAligned(std::string_view line);

  std::vector<std::string_view> names_;
  std::vector<std::size_t> starts_;
  std::vector<std::string_view> cells_;
};

}  // namespace keyroute::tables::detail
