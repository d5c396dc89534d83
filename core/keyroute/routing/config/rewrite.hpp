#pragma once

#include <string>

#include <keyroute/base/json/edit.hpp>
#include <keyroute/routing/config/routing_file.hpp>

namespace keyroute::config {

/// Writes out every id that is implied by a position. Call it before adding or removing a namespace or topic,
/// so that the others keep their group ids.
void writeImpliedIds(const RoutingFile& file, json::Edit& edit);

/// Replaces each secret setting with the placeholder, wherever it stands. The document need not load.
/// Use it on everything that leaves: share links, browser storage, exports and the published table.
void redactSecrets(json::Node node, json::Edit& edit);

/// The document's text with `redactSecrets` applied.
[[nodiscard]] std::string withoutSecrets(const json::Document& document);

}  // namespace keyroute::config
