#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <keyroute/autoscale/segments/state_file.hpp>
#include <keyroute/routing/table.hpp>

namespace keyroute::admin {

enum class FileKind : std::uint8_t { Routing, State };

/// The bytes of a routing file and of the state file beside it, as they stood at one moment.
struct Files {
  std::string routing;
  std::optional<std::string> state;

  friend bool operator==(const Files&, const Files&) = default;
};

struct FileProblem {
  FileKind file = FileKind::Routing;
  Findings findings;

  [[nodiscard]] std::string describe() const;
};

/// A pair of files that loaded, with what is served from them. Immutable.
struct Deployment {
  using Loaded = tl::expected<std::shared_ptr<const Deployment>, FileProblem>;

  /// A file whose bytes are those in `previous` is not parsed again.
  [[nodiscard]] static Loaded load(Files files, const Deployment* previous = nullptr);

  [[nodiscard]] const config::RoutingFile& file() const { return table.file(); }

  Files files;
  routing::Table table;
  std::shared_ptr<const segments::State> state;
  std::string published;
  std::string entityTag;
};

}  // namespace keyroute::admin
