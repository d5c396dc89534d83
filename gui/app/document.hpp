#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include <keyroute/autoscale/segments/state_file.hpp>
#include <keyroute/routing/table.hpp>

#include "gui/app/memo.hpp"

namespace keyroute::gui {

/// The one routing file that every view shows and edits. Its text may be half typed: `table` is then the last version
/// that loaded. Opening another file is a step that can be undone, so nothing is ever lost by it.
class Document {
 public:
  struct Source {
    std::string name;
    std::string path;  ///< Empty unless it can be saved there.
    std::string bytes;
  };

  Document();

  /// Leaves the document as it was unless the file loads.
  tl::expected<void, Findings> open(Source source);
  /// Opens `source` if it loads, or else an empty file of its name, and puts `text` over it as an unsaved change.
  void openEdited(Source source, std::string text);
  /// Takes any text. Changes in quick succession with one `gesture` are one step to undo.
  void setText(std::string text, std::string_view gesture = {});
  /// Takes only a file that loads, and only while the present text does.
  Result<void> change(std::string bytes, std::string_view gesture = {});
  /// The live segments of a state file, for the file that is open.
  Result<void> setState(segments::State state);
  void markSaved(std::string name, std::string path);
  void forgetHistory() { undo_.clear(); }

  [[nodiscard]] bool canUndo() const { return !undo_.empty(); }
  [[nodiscard]] bool canRedo() const { return !redo_.empty(); }
  void undo() { travel(undo_, redo_); }
  void redo() { travel(redo_, undo_); }

  [[nodiscard]] const std::string& name() const { return current_.file->name; }
  [[nodiscard]] const std::string& path() const { return current_.file->path; }
  [[nodiscard]] const std::string& text() const { return *current_.text; }
  /// In the encoding that it came in.
  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] bool unsaved() const { return unsaved_; }
  /// True if undoing or redoing would reach unsaved changes to another file.
  [[nodiscard]] bool unsavedInHistory() const;
  /// True for a file that came with the program.
  [[nodiscard]] bool isExample() const;
  /// Too large to load again at every keystroke.
  [[nodiscard]] bool large() const;
  /// Rises with every change.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  [[nodiscard]] bool loads() const { return problems_.empty(); }
  [[nodiscard]] const routing::Table& table() const { return *table_; }
  [[nodiscard]] const config::RoutingFile& file() const { return table_->file(); }
  [[nodiscard]] const routing::Table& opened() const { return current_.file->opened; }
  [[nodiscard]] const segments::State& state() const { return current_.file->state; }
  /// What `keyroute check` says of the text.
  [[nodiscard]] const Findings& findings() const;
  /// What `keyroute diff` says of the last version that loaded, against the one that was opened.
  [[nodiscard]] const Findings& changes() const;

 private:
  using Text = std::shared_ptr<const std::string>;
  /// What all versions of one file share.
  struct OpenFile {
    std::string name;
    std::string path;
    routing::Table opened;
    segments::State state;
    Text saved;
    Text latest;
  };
  struct Version {
    std::shared_ptr<OpenFile> file;
    Text text;
    Text loadable;
  };

  void remember(std::string_view gesture);
  void travel(std::deque<Version>& from, std::deque<Version>& to);
  void load();
  void changed();

  Version current_;
  std::deque<Version> undo_;
  std::deque<Version> redo_;
  std::optional<routing::Table> table_;
  Findings problems_;
  bool unsaved_ = false;
  std::uint64_t revision_ = 0;
  std::string gesture_;
  double gestureTime_ = 0;
  mutable Memo<std::uint64_t, Findings> findings_;
  mutable Memo<std::uint64_t, Findings> changes_;
};

}  // namespace keyroute::gui
