#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include <keyroute/changes/importer/in_place.hpp>

#include "gui/views/view.hpp"

namespace keyroute::gui {

/// Asks for a waiting Logback file's profiles and variables, and shows what importing it would find.
class ImportForm {
 public:
  /// Nothing while no file waits.
  std::optional<Summary> draw(Workspace& workspace);

 private:
  void drawChoices(Workspace& workspace);
  [[nodiscard]] Result<importer::Options> options(const Workspace& workspace) const;
  [[nodiscard]] std::string command(const Workspace& workspace) const;

  std::string profiles_;
  std::string appender_;
  /// `NAME=VALUE` lines. They may hold secrets, and so are in no link or session.
  std::string variables_;
  using Input = std::shared_ptr<const PendingImport>;
  Input shown_;
  Memo<Input, importer::LogbackChoices> choices_;
  Memo<std::tuple<Input, std::uint64_t, std::string, std::string, importer::Properties>, importer::Imported> result_;
};

}  // namespace keyroute::gui
