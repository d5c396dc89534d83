#pragma once

#include <string>
#include <string_view>

namespace keyroute {

/// A number as people type it and charts print it, in plain decimal digits: `3,000`, `3_000` and `3k` give `3000`, and
/// `1.5M` gives `1500000`. Other text comes back as it is, for the parser to refuse. That includes `1,5`, whose comma
/// may be a decimal one, and `10m`, which may be minutes.
[[nodiscard]] std::string plainNumber(std::string_view typed);

}  // namespace keyroute
