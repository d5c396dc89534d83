#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace keyroute {

/// One entry of a Java properties file, with its backslash escapes as written.
struct PropertyLine {
  std::string name;
  std::string value;
  std::uint32_t line = 0;  ///< Where it starts, from 1.
};

/// Walks a text, which must outlive it, as `java.util.Properties` does: comments are passed over, continued lines are
/// joined, and a line may end in LF, CRLF or CR.
class PropertyLines {
 public:
  explicit PropertyLines(std::string_view text) : text_(text) {}

  /// Nothing at the end.
  [[nodiscard]] std::optional<PropertyLine> next();

 private:
  std::string_view takePhysicalLine();

  std::string_view text_;
  std::uint32_t line_ = 0;
};

}  // namespace keyroute
