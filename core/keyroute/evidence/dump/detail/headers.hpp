#pragma once

#include <string_view>

#include <keyroute/evidence/dump/detail/json_cursor.hpp>
#include <keyroute/evidence/dump/detail/output.hpp>

namespace keyroute::dump::detail {

/// How a tool lists headers as text.
struct HeaderStyle {
  std::string_view between = ",";
  std::string_view afterName;  ///< If empty, the first `=` or `:`.
};

/// Adds the headers of a list such as `a=1,b=2`. An item without a name is the rest of a value, and is passed over.
void addListedHeaders(std::string_view list, HeaderStyle style, Record& record, Output& output);

/// Adds those of `{"a":"1"}`, of kcat's `["a","1"]`, or of `[{"key":"a","value":"1"}]`.
void addJsonHeaders(const JsonValue& headers, Record& record, Output& output);

}  // namespace keyroute::dump::detail
