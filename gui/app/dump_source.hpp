#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/dump/reader.hpp>

#include "gui/app/settings.hpp"
#include "gui/app/shown_audit.hpp"

namespace keyroute::gui {

/// How to read a dump, as the options of `keyroute analyze` say it. What is empty is left to the reader.
struct DumpReading {
  std::string topic;
  std::string format;
  const keys::KeyFormat* keyFormat = keys::allKeyFormats().data();
  std::string schemaId;
  int protobuf = 0;

  void settings(Settings& settings);
  [[nodiscard]] Result<dump::ReadOptions> readOptions() const;
  /// Each after a space. The topic is left out, since commands name that option differently.
  [[nodiscard]] std::string commandOptions() const;

  friend bool operator==(const DumpReading&, const DumpReading&) = default;
};

/// The dump that the views are about. It outlasts the dump's records: over a reload, in a link, and while they are read
/// again in another way.
struct DumpSource {
  std::string name;  ///< Without its folder. Empty until the user has opened one.
  DumpReading reading;
  std::vector<std::string> topics;
  /// Has the same file read again. Unset for a pipe, and after a reload.
  std::function<void()> reopen;
  bool wantsReopening = false;
  bool isExample = false;
  /// Set when the figures are of one of its topics.
  std::optional<ShownAudit> audit;
  bool isFile = true;  ///< False if `name` only says where the audit came from.

  /// What follows `keyroute analyze`, without the reading. `path` is the dump's, if it is known.
  [[nodiscard]] std::string input(std::string_view path) const;
  /// The figures came in a link.
  [[nodiscard]] bool isSnapshot() const { return audit && audit->origin == ShownAudit::Origin::Snapshot; }
};

}  // namespace keyroute::gui
