#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <keyroute/base/result.hpp>
#include <keyroute/evidence/tables/snapshot.hpp>

#include "gui/app/document.hpp"
#include "gui/app/dump_source.hpp"

namespace keyroute::gui {

class Dataset;

/// `payments` for `dumps/payments.kcat.tsv.gz`.
inline std::string topicOfFile(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return std::string(path.substr(0, path.find('.')));
}

/// The id of the Consumers view. Links of release 0.1 mean the routing file's subscription groups by `consumers`.
inline constexpr std::string_view kConsumersView = "assignment";

/// The tables and dumps that the Consumers view is about. The tables' names outlast them, as a dump's does.
class ShownGroup {
 public:
  struct TableFile {
    Document::Source source;
    tables::Snapshot alone;  ///< What it says without the others.
  };
  struct Keys {
    std::shared_ptr<Dataset> dataset;
    DumpReading reading;
    bool isAssumed = false;  ///< Nothing but the lack of another topic says that they are this one's.
  };

  /// Adds to the open tables, or takes the place of those that it outdates, whose names it returns.
  [[nodiscard]] Result<std::vector<std::string>> addTable(Document::Source source);
  /// Keeps a dump if it is of a topic in the tables. With `mayAssume`, one that names no topic is taken
  /// for that of tables that have only one.
  bool offerDump(const std::shared_ptr<Dataset>& dataset, const DumpReading& reading, bool mayAssume);
  void closeTable(std::size_t index);
  void closeDump(const std::string& topic);
  /// Goes back to the example.
  void clear();
  void saveNames(Settings::Values& values) const;
  /// Closes what is open if the link is about this view: a name does not show that it is what the link was made on.
  void awaitNames(const Settings::Values& values);

  [[nodiscard]] const std::vector<TableFile>& files() const { return files_; }
  [[nodiscard]] const tables::ByName<Keys>& dumps() const { return dumps_; }
  [[nodiscard]] const tables::Snapshot& snapshot() const { return snapshot_; }
  /// The tables that a link or a reload named, and that have not been opened since.
  [[nodiscard]] const std::vector<std::string>& awaited() const { return awaited_; }
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  /// Set when another group takes the place of the one that the view's controls were set for. The view takes it back.
  bool outdatesControls = false;

 private:
  [[nodiscard]] std::string unusedName(const std::string& name) const;
  void reread();

  std::vector<TableFile> files_;
  tables::ByName<Keys> dumps_;
  std::vector<std::string> awaited_;
  tables::Snapshot snapshot_;
  std::uint64_t revision_ = 0;
};

}  // namespace keyroute::gui
