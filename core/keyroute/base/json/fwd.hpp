#pragma once

#include <nlohmann/json_fwd.hpp>

namespace keyroute {

/// JSON that we write. Fields keep the order in which they are set. Input is read with `json::Document`.
using Json = nlohmann::ordered_json;

}  // namespace keyroute
